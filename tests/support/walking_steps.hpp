#ifndef TESTS_SUPPORT_WALKING_STEPS_HPP
#define TESTS_SUPPORT_WALKING_STEPS_HPP

#include "deep_edits.hpp"
#include "erasing_steps.hpp"
#include "model.hpp"

#include <stable_list/groups.hpp>

#include <cstddef>
#include <list>

/// A `Differential`'s steps that take more steps inside them: the editing walks, and guards.
template <class Test>
class WalkingSteps {
    using List = typename Test::List;
    using Handle = ModelHandle;
    using Element = typename Test::Element;
    using Walk = stable_list::Walk;

    /// What a callback throws.
    struct Interruption {};

public:
    explicit WalkingSteps(Test& test) : test_(test), list_(test.list_), model_(test.model_) {}

    void step() {
        if (model_.walks.size() >= 3 || model_.scopes.size() >= 6) {
            return;
        }
        if (model_.walks.empty() && one_in(12)) {
            test_.dive_to_ = shallow_walks + 1 + below(8);
            return dive();
        }
        constexpr WalkKind kinds[] = {WalkKind::forward,   WalkKind::forward,   WalkKind::backward,
                                      WalkKind::chase,     WalkKind::remove_if, WalkKind::unique,
                                      WalkKind::unordered, WalkKind::group};
        const std::size_t choice = below(std::size(kinds) + 2);
        calm_ = 2 + below(12);
        const bool threw = choice < std::size(kinds) ? walk(kinds[choice]) : guard();
        if (threw && !model_.scopes.empty() && one_in(2)) {
            throw Interruption{}; // on through the callback or the guard around this one
        }
    }

    /// Ends the innermost walk's callbacks. What a removal has erased is due from then on.
    void end_the_predicates() {
        test_.expect(!model_.take_turn(), "the end of a walk");
        model_.walks.back().ended = true;
        model_.end();
        model_.scopes.back().open = false;
    }

private:
    std::size_t below(std::size_t count) { return test_.choices_.below(count); }
    bool one_in(std::size_t count) { return test_.choices_.one_in(count); }

    /// Starts the next of many nested walks. A chase forbids sorting, so it is rare.
    void dive() {
        constexpr WalkKind kinds[] = {WalkKind::forward, WalkKind::backward, WalkKind::remove_if};
        calm_ = model_.walks.size() < shallow_walks ? 32 : 3;
        walk(one_in(48) ? WalkKind::chase : kinds[below(std::size(kinds))]);
        test_.dive_to_ = 0;
    }

    /// Returns whether an exception ended it.
    bool guard() {
        model_.begin(ScopeKind::guard);
        bool threw = false;
        try {
            const auto guard = list_.defer_destruction();
            const Closer closer{*this};
            for (std::size_t steps = calm_; steps != 0 && test_.failure_.empty(); --steps) {
                one_in(8) ? WalkingSteps(test_).step() : test_.step();
                check_the_waiting();
            }
        } catch (const Interruption&) {
            threw = true;
        }
        test_.end_scope();
        return threw;
    }

    /// Closes the model's innermost scope, also when an exception passes.
    struct Closer {
        ~Closer() { steps.model_.scopes.back().open = false; }
        WalkingSteps& steps;
    };

    /// Returns whether an exception ended it.
    bool walk(WalkKind kind) {
        const bool removes = kind == WalkKind::remove_if || kind == WalkKind::unique;
        model_.begin(removes ? ScopeKind::removal : ScopeKind::call);
        model_.begin(ScopeKind::callback);
        const std::size_t depth = model_.scopes.size();
        auto& modelled = model_.walks.emplace_back();
        modelled.kind = kind;
        modelled.owed.insert(model_.order.begin(), model_.order.end());
        bool threw = false;
        try {
            removes ? remove(kind) : for_each(kind);
        } catch (const Interruption&) {
            threw = true;
        }
        if (model_.scopes.size() == depth) { // otherwise a removed element's destructor did this
            test_.catch_up();
            end_the_predicates();
        }
        model_.walks.pop_back();
        test_.end_scope();
        return threw;
    }

    void for_each(WalkKind kind) {
        const auto callback = [&](Handle handle, Element& element) {
            if (!visit(handle, element) || one_in(100)) {
                model_.walks.back().stopped = true;
                return Walk::stop;
            }
            return Walk::proceed;
        };
        std::list<Handle>& plan = model_.walks.back().plan;
        if (kind == WalkKind::unordered) {
            for (const auto& entry : model_.values) { // by slot
                plan.push_back(entry.first);
            }
            list_.for_each_unordered(callback);
        } else if (kind == WalkKind::group) {
            stable_list::Groups<typename List::handle_type, int> groups;
            for (int members = 0; members < 8; ++members) {
                if (const Handle member = test_.pick(); groups.move_to_back(list_, member, 0)) {
                    plan.remove(member);
                    plan.push_back(member);
                }
            }
            calm_ = 2;
            groups.for_each(list_, 0, callback);
        } else if (kind == WalkKind::backward) {
            list_.for_each_reverse(callback);
        } else {
            list_.for_each(callback, kind == WalkKind::chase ? stable_list::Added::visit
                                                             : stable_list::Added::wait);
        }
    }

    void remove(WalkKind kind) {
        const std::size_t removal = model_.scopes.size() - 2;
        std::size_t expected = 0;
        const auto predicate = [&](Handle handle, const Element& element) {
            const bool is_doomed = visit(handle, element) && one_in(8);
            if (is_doomed && model_.walks.back().current && !model_.walks.back().ended) {
                model_.erase(handle, model_.scopes[removal]);
                ++expected;
            }
            return is_doomed;
        };
        const auto equal = [&](const Element& before, const Element& element) {
            const Handle handle = list_.handle_of(element);
            test_.expect(model_.prev(handle) == list_.handle_of(before), "what unique compares");
            return predicate(handle, element);
        };
        const std::size_t count =
            kind == WalkKind::unique ? list_.unique(equal) : list_.remove_if(predicate);
        test_.expect(count == expected, "a removal's count");
    }

    /// One callback. Returns whether the list still agrees with the model.
    bool visit(Handle handle, const Element& element) {
        if (test_.failure_.empty()) {
            test_.catch_up();
            test_.expect(handle == model_.take_turn(), "the element visited");
        }
        if (!test_.failure_.empty()) {
            return false;
        }
        model_.scopes.back().open = true;
        model_.scopes.back().element = handle;
        const Closer closer{*this};
        try {
            for (int edits = 0; edits < 4 && test_.failure_.empty() && one_in(calm_); ++edits) {
                edit(handle);
                check_the_waiting();
                check_intact(handle, element);
                if (one_in(48)) {
                    throw Interruption{};
                }
            }
            if (model_.walks.size() < test_.dive_to_) {
                WalkingSteps(test_).dive();
                check_intact(handle, element);
            }
        } catch (const Interruption&) {
            model_.walks.back().stopped = true;
            throw;
        }
        return test_.failure_.empty();
    }

    /// Any step, with a lean towards those that concern the walk and its element.
    void edit(Handle current) {
        const std::size_t how = below(model_.allows_only_erases() ? 8 : 16);
        if (how < 2) {
            one_in(4) ? ErasingSteps(test_).take(current) : test_.erase(current);
        } else if (how == 2) {
            ErasingSteps(test_).step();
        } else if (how == 8) {
            test_.reorder(current, test_.pick());
        } else if (how == 9) {
            const Handle position = model_.walks.back().position;
            test_.reorder(test_.pick(), one_in(2) ? current : position);
        } else if (how == 10 && one_in(2)) {
            one_in(4) ? test_.replace_or_reserve() : test_.sort_or_reverse();
        } else if (how == 11 || how == 12) {
            test_.add();
        } else if (how == 13) {
            test_.keep_the_present_order();
        } else if (how == 14 && model_.attached(current)) {
            pop(current);
        } else if (how == 15 && model_.walks.size() > shallow_walks) {
            edit_deep_down();
        } else {
            test_.step();
        }
    }

    /// The edits that a deep walk would otherwise meet too seldom.
    void edit_deep_down() {
        const Handle handle = test_.pick();
        test_.detach(handle);
        if (one_in(2)) {
            test_.reorder(handle, test_.pick());
        } else if (Test::grows) {
            for (int adds = 0; adds < 32; ++adds) {
                test_.add();
            }
        }
    }

    /// A guard ignores a pop, so this is how a guard and a callback inside it both hold elements.
    void pop(Handle current) {
        list_.move_to_front(current);
        model_.move_before(current, model_.next({}), true);
        ErasingSteps(test_).pop(true);
        test_.compare_copy();
    }

    void check_intact(Handle handle, const Element& element) {
        const auto& values = model_.contains(handle) ? model_.values : model_.waiting;
        const auto found = values.find(handle);
        test_.expect(found != values.end() && found->second == element.value,
                     "the value of a callback's element");
    }

    void check_the_waiting() {
        test_.count_elements();
        test_.expect(list_.available() == list_.capacity() - model_.taken(), "available()");
    }

    Test& test_;
    List& list_;
    Model& model_;
    std::size_t calm_ = 2; // a callback edits one time in this many
};

#endif // TESTS_SUPPORT_WALKING_STEPS_HPP
