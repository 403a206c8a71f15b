#ifndef TESTS_SUPPORT_DIFFERENTIAL_HPP
#define TESTS_SUPPORT_DIFFERENTIAL_HPP

#include "preconditions.hpp"

#include "choices.hpp"
#include "display_list_steps.hpp"
#include "model.hpp"
#include "noisy.hpp"

#include <stable_list/list.hpp>

#include <array>
#include <stdexcept>
#include <string>
#include <utility>

/// Applies the same chosen operations to a StableList and to the model, and compares them.
/// The differential test and the fuzzer share it.
template <class Element, class Options>
class Differential final : Listener {
    using List = stable_list::StableList<Element, Options>;
    using Handle = typename List::handle_type;
    static constexpr bool grows = std::is_same_v<typename Options::Storage, stable_list::Paged>;

public:
    /// Returns the first difference, or nothing.
    static std::string run(Choices choices) {
        Differential test(choices);
        while (!test.choices_.spent() && test.failure_.empty()) {
            test.step();
        }
        test.compare_everything();
        test.listening_ = false;
        return test.failure_;
    }

private:
    friend class DisplayListSteps<Differential>;

    explicit Differential(Choices choices)
        : choices_(choices), list_(std::min(1 + choices_.below(256), List::max_size())) {}

    void expect(bool condition, const char* what) {
        if (!condition && failure_.empty()) {
            failure_ = std::string(what) + " differs, at step " + std::to_string(steps_);
        }
    }

    void step() {
        ++steps_;
        if (choices_.one_in(64)) {
            growing_ = !growing_;
        }
        switch (choices_.below(16)) {
        case 0:
            return move_an_iterator();
        case 1:
            return choices_.one_in(4) ? choices_.one_in(3) ? chase() : walk() : move_an_iterator();
        case 2:
            return choices_.one_in(4) ? compare_everything() : compare_one();
        case 3:
            return choices_.one_in(6) ? rare_step() : DisplayListSteps(*this).step();
        case 4:
            return reorder();
        case 5:
            return choices_.one_in(3) ? detach() : reorder();
        case 6:
        case 7:
        case 8:
            return erase(pick());
        case 9:
        case 10:
        case 11:
            return growing_ ? add() : erase(pick());
        default:
            return choices_.one_in(8) ? add_as_chosen() : add();
        }
    }

    void rare_step() {
        switch (choices_.below(8)) {
        case 0:
            return choices_.one_in(4) ? clear() : list_.optimize();
        case 1:
            return model_.walks.empty() && choices_.one_in(2) ? remove_while_reordering()
                                                              : remove_some();
        case 2:
            return wear_out_a_slot();
        case 3:
            return replace_list();
        case 4:
            return model_.walks.empty() ? reverse() : list_.optimize();
        default:
            return model_.walks.empty() ? sort() : list_.optimize();
        }
    }

    /// Mostly a live handle, sometimes a stale one.
    Handle pick() {
        if (model_.values.empty() || choices_.one_in(16)) {
            return choices_.one_in(2) ? erased_ : Handle{};
        }
        const auto skipped = static_cast<std::ptrdiff_t>(choices_.below(model_.values.size()));
        return std::next(model_.values.begin(), skipped)->first;
    }

    void add() {
        const bool must_grow = !list_.full() && list_.available() == 0;
        expect(list_.available() == list_.capacity() - model_.taken(), "available()");
        if (list_.full() || (must_grow && list_.capacity() > 128)) {
            expect(must_grow || !list_.try_emplace_back(0, listener()),
                   "try_emplace_back when full");
            return;
        }
        const Handle anchor = pick();
        const std::size_t place = choices_.below(model_.attached(anchor) ? 6 : 4);
        const int value = ++last_value_;
        const Handle expected = model_.acquire();
        Handle added;
        try {
            added = place == 3   ? list_.emplace_front(value, listener())
                    : place == 4 ? list_.emplace_before(anchor, value, listener())
                    : place == 5 ? list_.emplace_after(anchor, value, listener())
                                 : list_.emplace_back(value, listener());
        } catch (const std::out_of_range&) {
            expect(!model_.attached(anchor), "a refused anchor"); // the constructor erased it
            return model_.release(expected);
        }
        expect(added == expected, "the new handle");
        model_.values[expected] = value;
        model_.move_before(expected,
                           place == 3   ? model_.next({})
                           : place == 4 ? anchor
                           : place == 5 ? model_.next(anchor)
                                        : Handle{},
                           place == 3 || place == 5);
    }

    void add_as_chosen() {
        using Generation = typename Handle::generation_type;
        const Handle wanted =
            choices_.one_in(2)
                ? erased_
                : Handle::from_parts(static_cast<typename Handle::index_type>(choices_.below(64)),
                                     static_cast<Generation>(choices_.below(256)));
        for (auto& held : iterators_) { // an iterator does not outlive its element, even so
            held.second = held.second == wanted ? Handle{} : held.second;
        }
        const bool possible = model_.acquire_as(wanted, list_.capacity());
        const int value = ++last_value_;
        expect(list_.try_emplace_as(wanted, value, listener()) == (possible ? wanted : Handle{}),
               "try_emplace_as");
        if (possible) {
            model_.values[wanted] = value;
            model_.move_before(wanted, {});
        }
    }

    void erase(Handle handle) {
        if (!model_.contains(handle)) {
            return expect(!list_.erase(handle), "erase of a stale handle");
        }
        model_.kill(handle);
        if (choices_.one_in(4)) {
            const Handle after = list_.erase(list_.find(handle)).handle();
            expect(!after || model_.attached(after), "erase's iterator");
        } else {
            expect(list_.erase(handle), "erase");
        }
        model_.release(handle);
        erased_ = handle;
    }

    void wear_out_a_slot() {
        for (int round = 0; round < 100 && list_.available() != 0; ++round) {
            const Silence silence(*this);
            const Handle handle = model_.acquire();
            expect(list_.emplace_back(0, listener()) == handle && list_.erase(handle), "reuse");
            model_.release(handle);
        }
    }

    void reorder() {
        const Handle a = pick();
        const Handle b = pick();
        const std::size_t how = choices_.below(5);
        const bool possible =
            (how == 4 ? model_.attached(a) : model_.contains(a)) && (how < 2 || model_.attached(b));
        const bool done = how == 0   ? list_.move_to_back(a)
                          : how == 1 ? list_.move_to_front(a)
                          : how == 2 ? list_.move_before(a, b)
                          : how == 3 ? list_.move_after(a, b)
                                     : list_.swap_order(a, b);
        expect(done == possible, "a move's result");
        if (possible && how < 4) {
            model_.move_before(a,
                               how == 0   ? Handle{}
                               : how == 1 ? model_.next({})
                               : how == 2 ? b
                                          : model_.next(b),
                               how % 2 == 1);
        } else if (possible && a != b) {
            const Handle after_a = model_.next(a);
            const Handle after_b = model_.next(b);
            model_.unlink(a);
            model_.move_before(a, after_b == a ? b : after_b);
            model_.unlink(b);
            model_.move_before(b, after_a == b ? a : after_a);
        }
    }

    void detach() {
        const Handle handle = pick();
        expect(list_.detach(handle) == model_.attached(handle), "detach");
        model_.unlink(handle);
    }

    void reverse() {
        list_.reverse();
        model_.order.reverse();
    }

    /// Sorts by a key with many ties, then keeps the list sorted through an insert and a move.
    void sort() {
        const Silence silence(*this);
        const int modulus = choices_.one_in(2) ? 5 : 1000;
        bool is_sorting = true;
        const auto key = [&](const Element& e) {
            if (is_sorting && ++keys_read_ % 97 == 0) {
                read_in_a_sort();
            }
            return e.value % modulus;
        };
        const auto less = [&](const Element& a, const Element& b) { return key(a) < key(b); };
        const auto model_less = [&](Handle a, Handle b) {
            return model_.values[a] % modulus < model_.values[b] % modulus;
        };
        const auto place_after_equals = [&](Handle handle) {
            model_.unlink(handle);
            model_.order.insert(
                std::upper_bound(model_.order.begin(), model_.order.end(), handle, model_less),
                handle);
        };
        choices_.one_in(2) ? list_.sort(less) : list_.sort_by_key(key);
        is_sorting = false;
        model_.order.sort(model_less);

        if (list_.available() != 0) {
            const Handle added = model_.acquire();
            model_.values[added] = ++last_value_;
            expect(list_.insert_sorted(Element(last_value_, listener()), less) == added,
                   "insert_sorted");
            place_after_equals(added);
        }
        const Handle changed = pick();
        if (model_.attached(changed)) {
            list_[changed].value = model_.values[changed] = ++last_value_;
            if (!std::is_sorted(model_.order.begin(), model_.order.end(), model_less)) {
                place_after_equals(changed);
            }
        }
        expect(list_.reposition(changed, less) == model_.attached(changed), "reposition");
    }

    /// A comparison or a key must see the order from before the sort.
    void read_in_a_sort() {
        DisplayListSteps(*this).compare_positions();
        choices_.one_in(8) ? compare_everything() : compare_one();
    }

    /// A removal whose destructors reorder the list must take what it would have taken anyway.
    void remove_while_reordering() {
        const std::size_t first = choices_.below(std::min<std::size_t>(list_.size() + 1, 256));
        const std::size_t last = std::min(first + choices_.below(8), list_.size());
        const bool by_range = choices_.one_in(2);
        std::vector<Handle> doomed;
        std::size_t position = 0;
        for (const Handle handle : model_.order) {
            if (by_range ? position >= first && position < last : model_.values[handle] % 7 == 0) {
                doomed.push_back(handle);
            }
            ++position;
        }
        const std::size_t survivors = list_.size() - doomed.size();
        const bool was_removing = std::exchange(only_reorders_, true);
        if (by_range) {
            list_.erase(list_.find(list_.handle_at_position(first)),
                        list_.find(list_.handle_at_position(last)));
        } else {
            list_.remove_if([](const Element& e) { return e.value % 7 == 0; });
        }
        only_reorders_ = was_removing;
        for (const Handle handle : doomed) {
            if (model_.contains(handle)) { // its destructor is trivial, and did not report
                model_.kill(handle);
                model_.release(handle);
            }
            expect(!list_.contains(handle), "what a removal took");
        }
        expect(list_.size() == survivors, "what a removal left");
    }

    void walk() {
        if (model_.walks.size() >= 3) {
            return;
        }
        const bool backwards = choices_.one_in(2);
        const std::size_t calm = 1 + choices_.below(12);
        model_.walks.push_back(model_.order);
        if (backwards) {
            model_.walks.back().reverse();
        }
        const auto visit = [&](Handle handle, Element& /*element*/) {
            auto& pending = model_.walks.back();
            expect(!pending.empty() && pending.front() == handle, "the element visited");
            pending.remove(handle);
            for (int edits = 0; edits < 4 && choices_.one_in(calm + 1); ++edits) {
                choices_.one_in(4) ? erase(handle) : step();
            }
            if (choices_.one_in(100) || !failure_.empty()) {
                model_.walks.back().clear();
                return stable_list::Walk::stop;
            }
            return stable_list::Walk::proceed;
        };
        backwards ? list_.for_each_reverse(visit) : list_.for_each(visit);
        expect(model_.walks.back().empty(), "the end of a walk");
        model_.walks.pop_back();
    }

    void chase() {
        if (model_.walks.size() >= 3) {
            return;
        }
        const std::size_t calm = 1 + choices_.below(12);
        const auto first_ahead = [&] {
            const auto& chase = model_.chases.back();
            const auto found =
                std::find_if(model_.order.begin(), model_.order.end(),
                             [&](Handle handle) { return chase.behind.count(handle) == 0; });
            return chase.ended || found == model_.order.end() ? Handle{} : *found;
        };
        model_.walks.emplace_back(); // which forbids what any walk forbids
        model_.chases.emplace_back();
        const auto visit = [&](Handle handle, Element& /*element*/) {
            expect(handle == first_ahead(), "the element that Added::visit visited");
            model_.chases.back().current = handle;
            model_.chases.back().behind.insert(handle);
            for (int edits = 0; edits < 4 && choices_.one_in(calm + 1); ++edits) {
                choices_.one_in(4) ? erase(handle) : step();
            }
            return failure_.empty() ? stable_list::Walk::proceed : stable_list::Walk::stop;
        };
        list_.for_each(visit, stable_list::Added::visit);
        expect(!first_ahead(), "the end of a walk with Added::visit");
        model_.chases.pop_back();
        model_.walks.pop_back();
    }

    void remove_some() {
        const Silence silence(*this);
        const int divisor = 2 + static_cast<int>(choices_.below(6));
        std::size_t count = 0;
        for (const Handle handle : std::list<Handle>(model_.order)) {
            if (model_.values[handle] % divisor == 0) {
                model_.kill(handle);
                model_.release(handle);
                ++count;
            }
        }
        expect(list_.remove_if([&](const Element& e) { return e.value % divisor == 0; }) == count,
               "remove_if's count");
    }

    void clear() {
        list_.clear();
        model_.clear(); // of those whose destructors did not report
    }

    void replace_list() {
        const Silence silence(*this);
        iterators_ = {};
        List other(choices_.one_in(2) ? list_.capacity() : 1);
        other.emplace_back(0, listener());
        other = list_;
        model_.end_walks();
        switch (choices_.below(model_.walks.empty() ? 4 : 3)) {
        case 0:
            list_ = other;
            break;
        case 1:
            list_ = std::move(other);
            break;
        case 2:
            list_.swap(other);
            break;
        default:
            list_.reserve(
                std::min(list_.capacity() + 1, std::min<std::size_t>(List::max_size(), 256)));
        }
    }

    /// Iterators are kept across edits, and must step as `std::list`'s would.
    void move_an_iterator() {
        auto& [it, handle] = iterators_[choices_.below(iterators_.size())];
        if (handle && !model_.attached(handle) && !Options::wrap_generations) {
            try {
                ++it;
                expect(false, "a step from an element that has no place");
            } catch (const BrokenPrecondition&) {
                handle = {};
            }
        }
        if (!model_.attached(handle) || choices_.one_in(8)) {
            it = choices_.one_in(2) ? list_.cbegin() : std::as_const(list_).find(pick());
            handle = it.handle();
            return;
        }
        const bool forward = choices_.below(3) != 0;
        for (std::size_t steps = 1 + choices_.below(8); steps != 0 && handle; --steps) {
            handle = forward ? model_.next(handle) : model_.prev(handle);
            expect((forward ? ++it : --it).handle() == handle, "an iterator's step");
        }
    }

    void compare_one() {
        const Handle handle = pick();
        expect(list_.contains(handle) == model_.contains(handle), "contains");
        expect(list_.attached(handle) == model_.attached(handle), "attached");
        if (model_.attached(handle) && list_.contains(handle)) {
            expect(list_[handle].value == model_.values[handle], "a value");
            expect(list_.handle_of(list_[handle]) == handle, "handle_of");
            expect(list_.next(handle) == model_.next(handle), "next");
            expect(list_.prev(handle) == model_.prev(handle), "prev");
        }
        expect(list_.validate(), "validate()");
    }

    void compare_everything() {
        const List& list = list_;
        std::list<Handle> order;
        if (choices_.one_in(2)) {
            list.for_each_reverse([&](Handle handle, const Element&) { order.push_front(handle); });
        } else {
            for (const auto item : list.items()) {
                order.push_back(item.handle);
            }
        }
        std::map<Handle, int> values;
        list.for_each_unordered([&](Handle handle, const Element& e) { values[handle] = e.value; });
        expect(order == model_.order && list.size() == order.size(), "the order");
        expect(values == model_.values, "the set of elements");
        expect(list.validate(), "validate()");
    }

    void on_build() override {
        if (listening_ && choices_.one_in(8)) {
            choices_.one_in(6) ? call_from_an_element() : add();
        }
    }

    void on_destroy(int value) override {
        if (!listening_) {
            return;
        }
        // Under clear(), this is how the model learns that the element has gone.
        const auto known = std::find_if(model_.values.begin(), model_.values.end(),
                                        [&](const auto& entry) { return entry.second == value; });
        const Handle dying = known != model_.values.end() ? known->first : Handle{};
        expect(!list_.contains(dying), "a dying element's handle");
        model_.kill(dying);
        if (only_reorders_) {
            choices_.one_in(2) ? reverse() : DisplayListSteps(*this).sort_a_range();
        } else if (choices_.one_in(8)) {
            choices_.one_in(6) ? call_from_an_element() : erase(pick());
        }
        if (dying) {
            model_.release(dying);
        }
    }

    /// A call on the whole list, while a constructor or destructor holds a slot.
    void call_from_an_element() {
        const std::size_t call = choices_.below(model_.walks.empty() ? 8 : 2);
        if (call == 0 && choices_.one_in(4)) {
            return clear();
        }
        if (call == 2 || call == 3) {
            return call == 2 ? sort() : reverse();
        }
        const Silence silence(*this);
        const List copy = list_;
        expect(copy.validate() && copy == list_, "a copy made by an element");
        expect(copy.available() + model_.values.size() + model_.retired() >= copy.capacity(),
               "the free slots of a copy made by an element");
        try {
            if (call == 4) {
                list_ = copy;
                expect(false, "assignment from an element");
            } else if (call == 5 &&
                       list_.capacity() < std::min<std::size_t>(List::max_size(), 256)) {
                list_.reserve(list_.capacity() + 1);
                expect(grows, "reserve from an element");
                iterators_ = {};
            }
        } catch (const BrokenPrecondition&) {
            expect(call == 4, "an assert from an element");
        } catch (const std::length_error&) {
            expect(call == 5 && !grows, "a length_error from an element");
        }
    }

    Listener* listener() { return this; }

    /// While one exists, elements make no edits of their own.
    class Silence {
    public:
        explicit Silence(Differential& test)
            : flag_(test.listening_), before_(std::exchange(flag_, false)) {}
        Silence(const Silence&) = delete;
        Silence& operator=(const Silence&) = delete;
        ~Silence() { flag_ = before_; }

    private:
        bool& flag_;
        bool before_;
    };

    Choices choices_;
    bool listening_ = true;
    bool growing_ = true;
    bool only_reorders_ = false; // what destructors do
    unsigned keys_read_ = 0;
    int last_value_ = 0;
    int steps_ = 0;
    std::string failure_;
    Handle erased_;
    Model<Handle, Options::wrap_generations> model_;
    std::array<std::pair<typename List::const_iterator, Handle>, 4> iterators_;
    List list_;
};

#endif // TESTS_SUPPORT_DIFFERENTIAL_HPP
