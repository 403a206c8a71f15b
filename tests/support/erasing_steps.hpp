#ifndef TESTS_SUPPORT_ERASING_STEPS_HPP
#define TESTS_SUPPORT_ERASING_STEPS_HPP

#include "model.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <vector>

/// A `Differential`'s steps that erase, and run no callback. Each tells the model first, which
/// then knows the destructors to expect.
template <class Test>
class ErasingSteps {
    using List = typename Test::List;
    using Handle = ModelHandle;
    using Element = typename Test::Element;

public:
    explicit ErasingSteps(Test& test) : test_(test), list_(test.list_), model_(test.model_) {}

    void step() {
        switch (below(16)) {
        case 0:
            return below(12) == 11 ? clear() : take(test_.pick());
        case 1:
            return below(8) == 7 ? remove() : erase_a_range();
        case 2:
            return shrink();
        case 3:
            return erase_under_a_guard();
        case 4:
        case 5:
        case 6:
            return pop(below(2) == 0);
        case 7:
        case 8:
            return test_.compare_copy();
        default:
            return erase(test_.pick());
        }
    }

    void erase(Handle handle) {
        if (!model_.contains(handle)) {
            return test_.expect(!list_.erase(handle), "erase of a stale handle");
        }
        begin_erasing(handle);
        if (below(4) == 3) {
            const Handle after = list_.erase(list_.find(handle)).handle();
            test_.expect(!after || model_.attached(after), "erase's iterator");
        } else {
            test_.expect(list_.erase(handle), "erase");
        }
        test_.end_scope();
    }

    void take(Handle handle) {
        if (!model_.contains(handle)) {
            return test_.expect(!list_.take(handle), "take of a stale handle");
        }
        const typename Test::Silence silence(test_);
        const int value = model_.values[handle];
        begin_erasing(handle);
        const auto taken = list_.take(handle);
        test_.expect(taken && static_cast<const Element&>(*taken).value == value,
                     "the value taken");
        test_.end_scope();
    }

    void pop(bool from_the_front) {
        if (!model_.order.empty()) {
            begin_erasing(from_the_front ? model_.order.front() : model_.order.back(), true);
            from_the_front ? list_.pop_front() : list_.pop_back();
            test_.end_scope();
        }
    }

    void clear() {
        model_.begin(ScopeKind::clear);
        list_.clear();
        test_.end_scope();
    }

private:
    std::size_t below(std::size_t count) { return test_.choices_.below(count); }

    void begin_erasing(Handle handle, bool is_pop = false) {
        model_.begin(ScopeKind::call);
        model_.erase(handle, model_.scopes.back(), is_pop);
        test_.erased_ = handle;
    }
    /// A bulk erase takes all of its elements out before the first destructor runs.
    void begin_erasing(const std::vector<Handle>& doomed) {
        model_.begin(ScopeKind::call);
        for (const Handle handle : doomed) {
            model_.erase(handle, model_.scopes.back());
        }
    }
    std::vector<Handle> handles_between(std::size_t first, std::size_t last) {
        return {model_.at(first), model_.at(last)};
    }

    void erase_a_range() {
        const std::size_t size = model_.order.size();
        const std::size_t first = below(std::min<std::size_t>(size + 1, 256));
        const std::size_t last = std::min(first + below(5), size);
        const Handle stop = list_.handle_at_position(last);
        begin_erasing(handles_between(first, last));
        const Handle after =
            list_.erase(list_.find(list_.handle_at_position(first)), list_.find(stop)).handle();
        test_.end_scope();
        test_.expect(Test::reports ? !after || model_.attached(after) : after == stop,
                     "a range erase's iterator");
    }

    void shrink() {
        const std::size_t size = model_.order.size();
        if (size != 0) {
            const std::size_t kept = size - std::min(size, below(4));
            const auto& unused = stable_list::detail::stored_value(list_, list_.front_handle());
            begin_erasing(handles_between(kept, size));
            list_.resize(kept, unused);
            test_.end_scope();
        }
    }

    /// The value is one of the list's own elements.
    void remove() {
        const Element* const element = list_.get(test_.pick());
        if (element == nullptr) {
            return;
        }
        std::vector<Handle> doomed;
        std::copy_if(
            model_.order.begin(), model_.order.end(), std::back_inserter(doomed),
            [&](Handle handle) { return model_.values[handle] % 3 == element->value % 3; });
        begin_erasing(doomed);
        test_.expect(list_.remove(*element) == doomed.size(), "remove's count");
        test_.end_scope();
    }

    /// A guard that a destructor can open too.
    void erase_under_a_guard() {
        model_.begin(ScopeKind::guard);
        {
            const auto guard = list_.defer_destruction();
            erase(test_.pick());
            step();
            model_.scopes.back().open = false;
        }
        test_.end_scope();
    }

    Test& test_;
    List& list_;
    Model& model_;
};

#endif // TESTS_SUPPORT_ERASING_STEPS_HPP
