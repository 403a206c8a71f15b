#ifndef TESTS_SUPPORT_DIFFERENTIAL_HPP
#define TESTS_SUPPORT_DIFFERENTIAL_HPP

#include "preconditions.hpp"

#include "choices.hpp"
#include "deep_edits.hpp"
#include "display_list_steps.hpp"
#include "erasing_steps.hpp"
#include "model.hpp"
#include "noisy.hpp"
#include "walking_steps.hpp"

#include <stable_list/handle_map.hpp>
#include <stable_list/list.hpp>
#include <stable_list/saving/layout.hpp>
#include <stable_list/saving/restore.hpp>
#include <stable_list/state_hash.hpp>

#include <array>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

/// Applies the same chosen operations to a StableList and to the model, and compares them.
/// The differential test and the fuzzer share it.
template <class Value, class Options>
class Differential final : Listener {
    using List = stable_list::StableList<Value, Options>;
    using Element = std::remove_reference_t<typename List::reference>;
    static constexpr bool has_holders = !std::is_same_v<Element, Value>;
    // The real types of the elements that the `emplace` calls build, and that the other adds take.
    using Emplaced = std::conditional_t<has_holders, AssignableNoisy, Value>;
    using Pushed = std::conditional_t<has_holders, VirtualNoisy, Value>;
    using Handle = ModelHandle;
    using Generation = typename Options::Generation;
    using Rank = Model::Rank;
    static constexpr bool grows = std::is_same_v<typename Options::Storage, stable_list::Paged>;
    static constexpr bool reports = !std::is_same_v<Element, Plain>;

public:
    /// Returns the first difference, or nothing.
    static std::string run(Choices choices) {
        Differential test(choices);
        while (!test.choices_.spent() && test.failure_.empty()) {
            test.step();
            test.count_elements();
        }
        test.compare_everything();
        test.listening_ = false;
        test.handle_at_address_.clear();
        test.list_ = List();
        test.expect(test.alive == 0, "the number of elements that outlive the list");
        return test.failure_;
    }

private:
    friend class DisplayListSteps<Differential>;
    friend class ErasingSteps<Differential>;
    friend class WalkingSteps<Differential>;

    explicit Differential(Choices choices)
        : choices_(choices), list_(std::min(1 + choices_.below(256), List::max_size())) {}

    void expect(bool condition, const char* what) {
        if (!condition && failure_.empty()) {
            failure_ = std::string(what) + " differs, at step " + std::to_string(steps_);
        }
    }

    template <class Call>
    void expect_to_stop(const char* words, Call call) {
        try {
            call();
            expect(false, "a call that must stop");
        } catch (const BrokenPrecondition& broken) {
            expect(std::strstr(broken.message, words) != nullptr, "why a call stopped");
        }
    }

    void count_if_deep(std::size_t& count, bool happened = true) const {
        count += happened && model_.walk_depth() > shallow_walks ? 1U : 0U;
    }

    void step() {
        ++steps_;
        if (choices_.one_in(64)) {
            growing_ = !growing_;
        }
        if (model_.allows_only_erases()) {
            return choices_.one_in(8) ? WalkingSteps(*this).step() : ErasingSteps(*this).step();
        }
        switch (choices_.below(16)) {
        case 0:
            return move_an_iterator();
        case 1:
            return choices_.one_in(3) ? WalkingSteps(*this).step() : move_an_iterator();
        case 2:
            return choices_.one_in(4) ? compare_everything() : compare_one();
        case 3:
            return choices_.one_in(6) ? rare_step() : DisplayListSteps(*this).step();
        case 4:
            return reorder();
        case 5:
            return choices_.one_in(3) ? detach(pick()) : reorder();
        case 6:
            return ErasingSteps(*this).step();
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
        case 1:
            return list_.optimize();
        case 2:
            return wear_out_a_slot();
        case 3:
            return replace_or_reserve();
        default:
            return sort_or_reverse();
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
            return must_grow ? void() : add_to_a_full_list();
        }
        const Handle anchor = pick();
        const std::size_t place = choices_.below(model_.attached(anchor) ? 6 : 4);
        const int value = ++last_value_;
        const Handle expected = model_.acquire();
        model_.in_transit[expected.slot] =
            place == 2 || has_holders ? Transit::constructor_with_handle : Transit::constructor;
        const auto make = [&](Handle own) {
            expect(own == expected, "the handle that push_back_with gives");
            return Pushed(value, listener());
        };
        Handle added;
        try {
            added = place == 2   ? list_.push_back_with(make)
                    : place == 3 ? list_.template emplace_front<Emplaced>(value, listener())
                    : place == 4
                        ? list_.template emplace_before<Emplaced>(anchor, value, listener())
                    : place == 5 ? list_.template emplace_after<Emplaced>(anchor, value, listener())
                                 : list_.template emplace_back<Emplaced>(value, listener());
        } catch (const std::out_of_range&) {
            expect(!model_.attached(anchor), "a refused anchor"); // the constructor erased it
            return model_.release(expected.slot);
        }
        expect(added == expected, "the new handle");
        note_added(expected, value);
        count_if_deep(deep_edits.adds);
        count_if_deep(deep_edits.growths, must_grow);
        model_.move_before(expected,
                           place == 3   ? model_.next({})
                           : place == 4 ? anchor
                           : place == 5 ? model_.next(anchor)
                                        : Handle{},
                           place == 3 || place == 5);
    }

    void add_to_a_full_list() {
        expect(!list_.template try_emplace_back<Emplaced>(0, listener()),
               "try_emplace_back when full");
        if (choices_.one_in(model_.waiting.empty() ? 64 : 4)) {
            try {
                list_.template emplace_back<Emplaced>(0, listener());
                expect(false, "emplace_back when full");
            } catch (const std::length_error& error) {
                const bool blames_waiting = std::strstr(error.what(), "wait") != nullptr;
                expect(blames_waiting == !model_.waiting.empty(), "why the list is full");
            }
        }
    }

    void add_as_chosen() {
        const auto slot = static_cast<Model::Index>(choices_.below(64));
        const auto generation = static_cast<Model::Generation>(choices_.below(256));
        const Handle wanted = choices_.one_in(2) ? erased_ : Handle(slot, generation);
        for (auto& held : iterators_) { // an iterator does not outlive its element, even so
            held.second = held.second == wanted ? Handle{} : held.second;
        }
        const bool possible = model_.acquire_as(wanted, list_.capacity());
        if (possible) {
            model_.in_transit[wanted.slot] = Transit::constructor_with_handle;
        }
        const int value = ++last_value_;
        expect((possible ? wanted : Handle{}) ==
                   list_.template try_emplace_as<Emplaced>(wanted, value, listener()),
               "try_emplace_as");
        if (possible) {
            note_added(wanted, value);
            model_.move_before(wanted, {});
        }
    }

    void note_added(Handle handle, int value) {
        model_.in_transit.erase(handle.slot);
        model_.values[handle] = value;
        handle_at_address_[list_.get(handle)] = handle;
        if (handle == in_side_table_) {
            expect(side_table_.erase(handle), "the entry that a constructor set");
            in_side_table_ = {};
        }
    }

    void erase(Handle handle) { ErasingSteps(*this).erase(handle); }

    void wear_out_a_slot() {
        if (!model_.scopes.empty()) {
            return; // under a guard, it would only fill the list
        }
        for (int round = 0; round < 100 && list_.available() != 0; ++round) {
            const Silence silence(*this);
            const Handle handle = model_.acquire();
            expect(handle == list_.template emplace_back<Emplaced>(0, listener()) &&
                       list_.erase(handle),
                   "reuse");
            model_.release(handle.slot);
        }
    }

    void reorder() {
        const Handle first = pick();
        reorder(first, pick());
    }
    void reorder(Handle a, Handle b) {
        const std::size_t how = choices_.below(5);
        const bool possible =
            (how == 4 ? model_.attached(a) : model_.contains(a)) && (how < 2 || model_.attached(b));
        const bool done = how == 0   ? list_.move_to_back(a)
                          : how == 1 ? list_.move_to_front(a)
                          : how == 2 ? list_.move_before(a, b)
                          : how == 3 ? list_.move_after(a, b)
                                     : list_.swap_order(a, b);
        expect(done == possible, "a move's result");
        count_if_deep(how == 4             ? deep_edits.swaps
                      : model_.attached(a) ? deep_edits.moves
                                           : deep_edits.attaches,
                      done);
        if (possible && how < 4) {
            model_.move_before(a,
                               how == 0   ? Handle{}
                               : how == 1 ? model_.next({})
                               : how == 2 ? b
                                          : model_.next(b),
                               how % 2 == 1);
        } else if (possible && a != b) {
            model_.swap_order(a, b);
        }
    }

    void detach(Handle handle) {
        expect(list_.detach(handle) == model_.attached(handle), "detach");
        count_if_deep(deep_edits.detaches, model_.attached(handle));
        model_.detach(handle);
    }

    void reverse() {
        list_.reverse();
        model_.order.reverse();
        model_.note_sort();
    }

    void sort_or_reverse() {
        if (!model_.allows_sorting()) {
            return expect_to_stop("Added::visit", [&] { list_.reverse(); });
        }
        count_if_deep(deep_edits.sorts);
        choices_.one_in(3)   ? reverse()
        : choices_.one_in(3) ? DisplayListSteps(*this).sort_a_range()
                             : sort();
    }

    /// Sorts by a key with many ties, then keeps the list sorted through an insert and a move.
    void sort() {
        const Silence silence(*this);
        const int modulus = choices_.one_in(2) ? 5 : 1000;
        const auto key = [&](const Element& e) {
            if (++keys_read_ % 97 == 0) {
                read_in_a_sort();
            }
            return e.value % modulus;
        };
        const auto less = [&](const Element& a, const Element& b) { return key(a) < key(b); };
        choices_.one_in(2) ? list_.sort(less) : list_.sort_by_key(key);
        const Rank rank = [=](int value) { return value % modulus; };
        model_.sort(0, model_.order.size(), rank);
        keep_sorted(rank, pick());
    }

    /// Any order is sorted by some key, so this works where a sort is forbidden. The new values go
    /// where the innermost walk stands, or anywhere.
    void keep_the_present_order() {
        const Silence silence(*this);
        const Handle after = choices_.one_in(2) ? pick() : model_.walks.back().position;
        std::map<int, int> ranks;
        int new_rank = 0;
        for (const Handle handle : model_.order) {
            const int rank = 1 + static_cast<int>(ranks.size());
            ranks[model_.values[handle]] = rank;
            new_rank = handle == after ? rank : new_rank;
        }
        const auto rank = [&](int value) { return ranks.emplace(value, new_rank).first->second; };
        keep_sorted(rank, pick());
    }

    /// May add an element to the sorted list, and then gives `changed` a new value.
    void keep_sorted(const Rank& rank, Handle changed) {
        const auto less = [&](const Element& a, const Element& b) {
            return rank(a.value) < rank(b.value);
        };
        if (list_.available() != 0 && !choices_.one_in(3)) {
            const Handle added = model_.acquire();
            ++last_value_;
            expect(added == list_.insert_sorted(Pushed(last_value_, listener()), less),
                   "insert_sorted");
            note_added(added, last_value_);
            model_.place_after_equals(added, rank);
        }
        if (model_.attached(changed)) {
            list_[changed].value = model_.values[changed] = ++last_value_;
            if (!model_.is_sorted(rank)) {
                model_.place_after_equals(changed, rank);
            }
        }
        const auto reposition = [&] { return list_.reposition(changed, less); };
        model_.is_being_built(changed)
            ? expect_to_stop("being built", reposition)
            : expect(reposition() == model_.attached(changed), "reposition");
    }

    /// A comparison or a key must see the order from before the sort.
    void read_in_a_sort() {
        DisplayListSteps(*this).compare_positions();
        choices_.one_in(8) ? compare_everything() : compare_one();
    }

    void replace_or_reserve() {
        const Silence silence(*this);
        if (choices_.one_in(4)) {
            return reserve();
        }
        List other(choices_.one_in(2) ? list_.capacity() : 1);
        other.template emplace_back<Emplaced>(0, listener());
        other = list_;
        if (model_.scopes.empty()) {
            return relocate([&] { replace_by(other); });
        }
        // A move and a swap are noexcept, so their asserts cannot be caught here.
        choices_.one_in(2) ? expect_to_stop("in use", [&] { list_ = other; })
                           : expect_to_stop("in use", [&] { load_from(other); });
    }

    void reserve() {
        if (!can_reserve_more()) {
            return;
        }
        const auto call = [&] { list_.reserve(list_.capacity() + 1); };
        if (grows) {
            return call();
        }
        model_.walks.empty() ? relocate(call) : expect_to_stop("move the elements", call);
    }

    /// Runs a call after which the list holds the same elements, perhaps at other addresses.
    void relocate(const std::function<void()>& call) {
        iterators_ = {};
        // Only the waiting elements are to be destroyed in an order that is promised.
        for (const auto& entry : model_.values) {
            handle_at_address_.erase(list_.get(entry.first));
        }
        model_.begin(ScopeKind::call);
        model_.stop_waiting();
        call();
        end_scope();
        for (const auto& entry : model_.values) {
            handle_at_address_[list_.get(entry.first)] = entry.first;
        }
    }

    /// `other` is a copy of the list.
    void replace_by(List& other) {
        switch (choices_.below(6)) {
        case 0:
            list_ = other;
            break;
        case 1:
            list_ = std::move(other);
            break;
        case 2:
            choices_.one_in(2) ? list_.swap(other) : other.swap(list_);
            break;
        case 3:
            choices_.one_in(2) ? std::swap(list_, other) : std::swap(other, list_);
            break;
        case 4:
            other = std::move(list_);
            list_ = std::move(other);
            break;
        default:
            load_from(other);
        }
    }
    void load_from(const List& source) {
        const auto value = [&](typename List::handle_type handle) {
            return stable_list::detail::stored_value(source, handle);
        };
        expect(static_cast<bool>(restore(list_, export_layout(source), value)), "a load");
    }
    [[nodiscard]] bool can_reserve_more() const {
        return list_.capacity() < std::min<std::size_t>(List::max_size(), 256);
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
            expect(handle == (forward ? ++it : --it).handle(), "an iterator's step");
        }
    }

    void compare_one() {
        const Handle handle = pick();
        expect(list_.contains(handle) == model_.contains(handle), "contains");
        expect(list_.attached(handle) == model_.attached(handle), "attached");
        if (model_.attached(handle) && list_.contains(handle)) {
            expect(list_[handle].value == model_.values[handle], "a value");
            expect(handle == list_.handle_of(list_[handle]), "handle_of");
            expect(model_.next(handle) == list_.next(handle), "next");
            expect(model_.prev(handle) == list_.prev(handle), "prev");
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
                order.emplace_back(item.handle);
            }
        }
        std::map<Handle, int> values;
        list.for_each_unordered([&](Handle handle, const Element& e) { values[handle] = e.value; });
        expect(order == model_.order && list.size() == order.size(), "the order");
        expect(values == model_.values, "the set of elements");
        expect(list.validate(), "validate()");
    }

    /// A copy and a save count the slots that wait, or are in transit, as free.
    void compare_copy() {
        const Silence silence(*this);
        const List copy = list_;
        const auto hash = [](const List& list) { return state_hash(list, &Element::value); };
        expect(copy.validate() && copy == list_, "a copy");
        expect(identical(copy, list_) && identical(list_, copy), "identical");
        expect(hash(copy) == hash(list_), "a copy's state_hash");
        const auto free_stack = model_.settled_free_stack();
        for (const auto& layout : {export_layout(list_), export_layout(copy)}) {
            expect(same_numbers(layout.free_stack, free_stack),
                   "the free stack of a copy or a save");
            expect(same_numbers(layout.generations, model_.generations),
                   "the generations of a copy or a save");
        }
        expect(copy.available() == copy.capacity() - model_.generations.size() + free_stack.size(),
               "a copy's available()");
    }

    template <class Number>
    static bool same_numbers(const std::vector<Number>& a, const std::vector<std::uint32_t>& b) {
        return std::equal(a.begin(), a.end(), b.begin(), b.end());
    }

    void count_elements() {
        const std::size_t held = model_.values.size() + model_.waiting.size();
        expect(!reports || static_cast<std::size_t>(alive) == held, "the number of elements alive");
    }

    /// Frees the slots that are due. A `Noisy` element has reported by now, so none is left.
    void catch_up() {
        while (const Handle due = model_.next_death()) {
            expect(!reports, "a destructor that is overdue");
            model_.waiting.erase(due);
            model_.release(due.slot);
        }
    }
    void end_scope() {
        catch_up();
        model_.end();
    }

    void on_build() override {
        if (listening_ && choices_.one_in(8)) {
            choices_.one_in(6)   ? call_from_an_element()
            : choices_.one_in(4) ? use_own_handle()
                                 : add();
        }
    }

    /// A side table takes the handle of an element that is being built. To the list it is stale.
    void use_own_handle() {
        const Handle own = in_side_table_ = model_.one_being_built();
        if (!own) {
            return;
        }
        expect(!list_.get(own) && !list_.erase(own) && !list_.take(own), "a constructor's handle");
        expect(side_table_.set(list_, own, 1), "HandleMap::set from a constructor");
        side_table_.prune(list_);
    }

    void on_destroy(const void* address, int value) override {
        const auto known = handle_at_address_.extract(address);
        if (!known) { // a copy, or an element whose add has failed
            return edit_from_a_destructor();
        }
        Handle due = model_.next_death();
        if (!due && model_.is_between_predicates()) {
            WalkingSteps(*this).end_the_predicates();
            due = model_.next_death();
        }
        const Handle dying = known.mapped();
        expect(dying == due, "the element that is destroyed now");
        if (dying != due) {
            return;
        }
        expect(model_.waiting.extract(dying).mapped() == value, "a dying element's value");
        expect(!list_.contains(dying), "a dying element's handle");
        model_.in_transit[dying.slot] = Transit::destructor;
        edit_from_a_destructor();
        model_.release(dying.slot);
    }

    void edit_from_a_destructor() {
        if (!listening_ || !failure_.empty() || !choices_.one_in(6)) {
            return;
        }
        if (model_.allows_only_erases() || choices_.one_in(2)) {
            return choices_.one_in(4) ? ErasingSteps(*this).step() : erase(pick());
        }
        choices_.one_in(3) ? add() : call_from_an_element();
    }

    /// A call on the whole list, while a constructor or destructor holds a slot.
    void call_from_an_element() {
        const std::size_t call = choices_.below(model_.walks.empty() ? 8 : 6);
        if (call == 0 && choices_.one_in(8)) {
            return ErasingSteps(*this).clear();
        }
        if (call == 2 || call == 3) {
            return sort_or_reverse();
        }
        compare_copy();
        const Silence silence(*this);
        try {
            if (call == 4) {
                const List copy = list_;
                list_ = copy;
                expect(false, "assignment from an element");
            } else if (call == 5 && can_reserve_more()) {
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
    std::size_t dive_to_ = 0; // each callback starts another walk, until this many are nested
    unsigned keys_read_ = 0;
    int last_value_ = 0;
    int steps_ = 0;
    std::string failure_;
    Handle erased_;
    Handle in_side_table_; // until its add returns
    stable_list::HandleMap<typename List::handle_type, int> side_table_;
    std::map<const void*, Handle> handle_at_address_; // of each element that is live or waiting
    Model model_{std::numeric_limits<Generation>::max(), Options::wrap_generations};
    std::array<std::pair<typename List::const_iterator, Handle>, 4> iterators_;
    List list_;
};

#endif // TESTS_SUPPORT_DIFFERENTIAL_HPP
