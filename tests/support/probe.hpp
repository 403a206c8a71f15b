#ifndef TESTS_SUPPORT_PROBE_HPP
#define TESTS_SUPPORT_PROBE_HPP

#include <stable_list/list.hpp>

/// Reaches a ledger's private parts, to damage them.
struct stable_list::detail::Probe {
    template <class List>
    static auto& pool(List& list) {
        return Access::elements(list).ledger.pool_;
    }
    template <class List>
    static auto& chain(List& list) {
        return Access::elements(list).ledger.chain_;
    }
    template <class List>
    static auto& cache(List& list) {
        return Access::elements(list).ledger.cache_;
    }
    template <class List>
    static auto* links(List& list) {
        return pool(list).links_;
    }
};
using stable_list::detail::Probe;

#endif // TESTS_SUPPORT_PROBE_HPP
