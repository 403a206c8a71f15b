#ifndef TESTS_SUPPORT_DISPLAY_LIST_STEPS_HPP
#define TESTS_SUPPORT_DISPLAY_LIST_STEPS_HPP

#include "model.hpp"

#include <stable_list/handle_map.hpp>
#include <stable_list/state_hash.hpp>

#include <algorithm>
#include <list>
#include <stdexcept>
#include <vector>

/// A `Differential`'s steps for positions, the ordered view, range sorts and the bulk adds.
template <class Test>
class DisplayListSteps {
    using List = typename Test::List;
    using Handle = ModelHandle;
    using Element = typename Test::Element;
    using Value = typename List::value_type;

public:
    explicit DisplayListSteps(Test& test)
        : test_(test), silence_(test), list_(test.list_), model_(test.model_) {}

    void step() {
        switch (below(32)) {
        case 0:
            return sort_a_range();
        case 1:
            return insert();
        case 2:
            return below(4) == 3 ? assign() : resize();
        case 3:
            return compare_view();
        case 4:
            return compare_hash_and_side_table();
        case 5:
        case 6:
        case 7:
            return move_to_position();
        default:
            return compare_positions();
        }
    }

private:
    friend Test;

    std::size_t below(std::size_t count) { return test_.choices_.below(count); }
    std::size_t any_position() { return below(std::min<std::size_t>(list_.size() + 1, 256)); }
    Handle handle_at(std::size_t position) {
        return position < model_.order.size() ? *model_.at(position) : Handle{};
    }
    std::size_t position_of(Handle handle) {
        return static_cast<std::size_t>(
            std::distance(model_.order.begin(), model_.position(handle)));
    }

    void compare_positions() {
        const Handle a = test_.pick();
        const Handle b = test_.pick();
        const std::size_t position = any_position();
        test_.expect(model_.attached(a) ? list_.position_of(a) == position_of(a)
                                        : !list_.position_of(a),
                     "position_of");
        test_.expect(handle_at(position) == list_.handle_at_position(position),
                     "handle_at_position");
        test_.expect(list_.precedes(a, b) ==
                         (model_.attached(b) && position_of(a) < position_of(b)),
                     "precedes");
        test_.expect(list_.detached_count() == model_.values.size() - model_.order.size(),
                     "detached_count");
    }

    void move_to_position() {
        const Handle handle = test_.pick();
        const std::size_t position = any_position();
        test_.expect(list_.move_to_position(handle, position) == model_.contains(handle),
                     "move_to_position");
        if (model_.contains(handle)) {
            const bool comes_from_before =
                model_.attached(handle) && position_of(handle) < position;
            model_.move_before(handle, handle_at(position + (comes_from_before ? 1 : 0)),
                               comes_from_before && position < list_.size());
        }
    }

    void compare_view() {
        test_.expect(Model::Order(list_.handles().begin(), list_.handles().end()) == model_.order,
                     "handles()");
        if constexpr (List::options_type::order_cache) {
            const auto view = list_.ordered();
            std::size_t position = 0;
            for (const Handle handle : model_.order) {
                test_.expect(handle == view.handle(position) &&
                                 &view[position] == list_.get(handle),
                             "ordered()");
                ++position;
            }
            test_.expect(view.size() == position, "ordered().size()");
        }
    }

    void compare_hash_and_side_table() {
        const auto hash = [](const List& list) { return state_hash(list, &Element::value); };
        List copy = list_;
        test_.expect(hash(copy) == hash(list_), "a copy's state_hash");
        const Handle handle = test_.pick();
        test_.expect(copy.erase(handle) == (hash(copy) != hash(list_)),
                     "state_hash after an erase");
        stable_list::HandleMap<typename List::handle_type, int> map(below(4));
        test_.expect(map.set(list_, handle, 1) == model_.contains(handle) &&
                         map.contains(handle) == model_.contains(handle),
                     "HandleMap::set");
    }

    void sort_a_range() {
        if (!model_.allows_sorting()) {
            return;
        }
        const std::size_t first = any_position();
        const std::size_t last = first + below(below(2) == 0 ? 6 : 256);
        const auto key = [&](const Element& element) {
            if (++test_.keys_read_ % 23 == 0) {
                test_.read_in_a_sort();
            }
            return element.value % 7;
        };
        const auto from = list_.find(handle_at(first));
        const auto to = list_.find(handle_at(last));
        below(2) == 0 ? list_.sort_by_key(from, to, key)
                      : list_.sort(from, to, [&](auto& a, auto& b) { return key(a) < key(b); });
        model_.sort(first, last, [](int value) { return value % 7; });
    }

    /// Runs a call that adds `count` with `freed` more slots than now, and says whether it did.
    template <class Call>
    bool fits(std::size_t count, std::size_t freed, Call call) {
        const bool has_room = count <= list_.available() + freed;
        if (Test::grows && !has_room && list_.capacity() > 128) {
            return false;
        }
        try {
            call();
            test_.expect(has_room || Test::grows, "adding too many");
            return true;
        } catch (const std::length_error&) {
            test_.expect(!has_room, "a refused bulk add");
            return false;
        }
    }

    /// Tells the model of elements added before `anchor`, and makes their values unique again.
    void adopt(const std::vector<int>& values, Handle anchor) {
        for (const int value : values) {
            const Handle added = model_.acquire();
            test_.note_added(added, ++test_.last_value_);
            model_.move_before(added, anchor);
            Element* const element = list_.get(added);
            test_.expect(element != nullptr &&
                             std::exchange(element->value, test_.last_value_) == value,
                         "a value added in bulk");
        }
    }

    /// A value of the list, if it has one.
    const Value& any_value() {
        const Handle handle = test_.pick();
        return list_.contains(handle) ? stable_list::detail::stored_value(list_, handle)
                                      : outsider_;
    }

    void insert() {
        const Handle anchor = handle_at(any_position());
        const std::size_t first = any_position();
        const std::size_t count = below(6);
        const Value& original = any_value();
        const Element& element = original;
        // A list of holders refuses its own range, which gives only the base class.
        const bool from_itself = below(2) == 0 && !Test::has_holders;
        std::vector<int> values(from_itself ? 0 : count, element.value);
        for (auto it = model_.at(first); from_itself && it != model_.at(first + count); ++it) {
            values.push_back(model_.values[*it]);
        }
        const bool backwards = from_itself && below(2) == 0;
        if (backwards) {
            std::reverse(values.begin(), values.end());
        }
        const auto call = [&] {
            if (!from_itself) {
                list_.insert(list_.find(anchor), count, original);
            } else if constexpr (!Test::has_holders) {
                const auto from = list_.find(handle_at(first));
                const auto to = list_.find(handle_at(first + count));
                backwards ? list_.insert(list_.find(anchor), std::make_reverse_iterator(to),
                                         std::make_reverse_iterator(from))
                          : list_.insert(list_.find(anchor), from, to);
            }
        };
        if (fits(values.size(), 0, call)) {
            adopt(values, anchor);
        }
    }

    void resize() {
        const std::size_t size = list_.size() + below(5);
        const Value& original = any_value();
        const Element& element = original;
        const std::vector<int> values(size - list_.size(), element.value);
        if (fits(values.size(), 0, [&] { list_.resize(size, original); })) {
            adopt(values, {});
        }
    }

    void assign() {
        const Value& original = any_value();
        const Element& element = original;
        const std::vector<int> values(below(40), element.value);
        auto cleared = model_;
        cleared.begin(ScopeKind::clear);
        while (const Handle due = cleared.next_death()) {
            cleared.release(due.slot);
        }
        const std::size_t freed = cleared.free_stack.size() - model_.free_stack.size();
        model_.begin(ScopeKind::clear);
        if (fits(values.size(), freed, [&] { list_.assign(values.size(), original); })) {
            test_.end_scope();
            adopt(values, {});
        } else {
            model_.scopes.pop_back();
            test_.compare_everything();
        }
    }

    Test& test_;
    typename Test::Silence silence_;
    List& list_;
    Model& model_;
    Value outsider_ = typename Test::Pushed(0, test_.listener());
};

#endif // TESTS_SUPPORT_DISPLAY_LIST_STEPS_HPP
