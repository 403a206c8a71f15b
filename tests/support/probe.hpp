#ifndef TESTS_SUPPORT_PROBE_HPP
#define TESTS_SUPPORT_PROBE_HPP

#include <stable_list/list.hpp>

/// Reaches a ledger's parts, to damage them.
struct Probe {
    template <class List>
    static auto& ledger(List& list) {
        return stable_list::detail::Access::elements(list).ledger;
    }
    template <class List>
    static auto& cache(List& list) {
        return ledger(list).cache;
    }
    template <class List>
    static auto* links(List& list) {
        return writable(ledger(list).pool.links);
    }
    template <class List>
    static auto* generations(List& list) {
        return writable(ledger(list).pool.generations);
    }

private:
    template <class Record>
    static Record* writable(const Record* records) {
        return const_cast<Record*>(records);
    }
};

#endif // TESTS_SUPPORT_PROBE_HPP
