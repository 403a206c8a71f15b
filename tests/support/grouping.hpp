#ifndef TESTS_SUPPORT_GROUPING_HPP
#define TESTS_SUPPORT_GROUPING_HPP

#include "preconditions.hpp"

#include "choices.hpp"

#include <stable_list/groups.hpp>
#include <stable_list/saving/layout.hpp>
#include <stable_list/saving/snapshot.hpp>
#include <stable_list/state_hash.hpp>

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// Applies the same chosen operations to a list with its `Groups` and to a map of `std::list`s.
/// A peer makes the same edits, but none of the reads that drop erased members.
template <class Options>
class Grouping {
    using List = stable_list::StableList<int, Options>;
    using Handle = typename List::handle_type;
    using Key = std::int64_t;
    using Groups = stable_list::Groups<Handle, Key>;
    using Members = std::list<Handle>;

public:
    /// Returns the first difference, or nothing.
    static std::string run(Choices choices) {
        Grouping test(choices);
        for (; test.steps_ < 1500 && !test.choices_.spent() && test.failure_.empty();) {
            test.step();
        }
        test.compare_everything();
        return test.failure_;
    }

private:
    struct World {
        List list;
        Groups groups;
        Groups peer;
        std::map<Key, Members> model;
    };

    explicit Grouping(Choices choices)
        : choices_(choices), now_{List(1 + choices_.below(40)), any_groups(), any_groups(), {}},
          saved_(now_) {}

    Groups any_groups() { return Groups(choices_.one_in(2) ? 0 : 254, choices_.below(3) * 2); }

    void expect(bool condition, const char* what) {
        if (!condition && failure_.empty()) {
            failure_ = std::string(what) + " differs, at step " + std::to_string(steps_);
        }
    }

    /// Few keys, which share chains in every size of table.
    Key any_key() {
        constexpr Key keys[] = {0, 1, 2, 64, -1, Key{1} << 40, (Key{3} << 32) + 1};
        return keys[choices_.below(std::size(keys))];
    }
    Handle pick() {
        return choices_.one_in(16) ? erased_
                                   : now_.list.handle_at_slot(choices_.below(
                                         std::min<std::size_t>(now_.list.size() + 4, 256)));
    }
    std::optional<Key> key_of(Handle handle) {
        for (const auto& [key, members] : now_.model) {
            if (std::count(members.begin(), members.end(), handle) != 0) {
                return key;
            }
        }
        return std::nullopt;
    }
    void forget(Handle handle) {
        for (auto& group : now_.model) {
            group.second.remove(handle);
        }
        for (Members& pending : walks_) {
            pending.remove(handle);
        }
    }
    void forget_everyone() {
        now_.model.clear();
        walks_.assign(walks_.size(), {});
    }

    void prune() {
        now_.groups.prune(now_.list);
        now_.peer.prune(now_.list);
    }

    void step() {
        ++steps_;
        const std::size_t choice = choices_.below(32);
        if (choice < 6) {
            add();
        } else if (choice < 10) {
            erase(pick());
        } else if (choice < 22) {
            regroup(pick());
        } else if (choice < 26) {
            compare_one();
        } else if (choice < 29) {
            choices_.one_in(3) ? loop() : walk();
        } else if (choice < 31) {
            compare_everything();
        } else {
            rare_step();
        }
    }

    void add() {
        // A handle that wraps or is chosen again would bring a stale member back.
        if (Options::wrap_generations || choices_.one_in(16)) {
            prune();
            static_cast<void>(now_.list.try_emplace_as(choices_.one_in(4) ? erased_ : Handle{}, 0));
        }
        if (now_.list.size() < 100) {
            choices_.one_in(4) ? add_one_that_joins()
                               : static_cast<void>(now_.list.try_push_back(0));
        }
    }

    /// An argument that edits the groups while its element is being built.
    struct Joiner {
        operator int() const { return test->edit_while_building(own); }
        Grouping* test;
        Handle own;
    };
    struct FailedConstructor {};

    void add_one_that_joins() {
        try {
            if (choices_.one_in(4)) {
                prune();
                static_cast<void>(now_.list.try_emplace_as(erased_, Joiner{this, erased_}));
            } else if (!now_.list.full()) {
                now_.list.push_back_with([&](Handle own) { return edit_while_building(own); });
            }
        } catch (const FailedConstructor&) {
            forget(building_);
        }
        building_ = {};
    }
    int edit_while_building(Handle own) {
        building_ = own;
        do {
            const Handle other = pick();
            choices_.one_in(3) ? regroup(other, choices_.one_in(2) ? own : pick())
                               : regroup(own, other);
            if (choices_.one_in(4)) {
                read_while_building();
            }
        } while (choices_.one_in(2));
        if (choices_.one_in(8)) {
            throw FailedConstructor{};
        }
        return 0;
    }
    /// No read shows the element that is being built, and none drops it.
    void read_while_building() {
        const std::map<Key, Members> with_it = now_.model;
        const Key key = key_of(building_).value_or(0);
        now_.model[key].remove(building_);
        const Members& shown = now_.model[key];
        expect(!now_.groups.key_of(now_.list, building_), "the key of what is being built");
        expect(read_and_drop(now_.list, key) == shown, "a walk in a constructor");
        expect(now_.groups.back(now_.list, key) == (shown.empty() ? Handle{} : shown.back()),
               "back in a constructor");
        prune();
        compare_everything();
        now_.model = with_it;
    }

    /// The group as `list` has it, by the reads that drop erased members.
    Members read_and_drop(List& list, Key key) {
        const Handle front = now_.groups.front(list, key);
        Members seen;
        now_.groups.for_each(list, key, [&](Handle handle, int&) { seen.push_back(handle); });
        expect(front == (seen.empty() ? Handle{} : seen.front()), "a front that drops");
        return seen;
    }

    /// It drops only what the older list has issued and erased, unless generations wrap.
    void read_with_an_older_list() {
        const Key key = any_key();
        const auto issued = export_layout(saved_.list).generations;
        Members expected;
        for (const Handle member : Members(now_.model[key])) {
            if (saved_.list.contains(member)) {
                expected.push_back(member);
            } else if (Options::wrap_generations ||
                       (member.index() < issued.size() &&
                        member.generation() <= issued[member.index()])) {
                now_.peer.remove(now_.list, member);
                forget(member);
            }
        }
        Members seen = read_and_drop(saved_.list, key);
        seen.remove_if([&](Handle handle) { return !now_.list.contains(handle); });
        expect(seen == expected, "a walk with an older list");
        compare_everything();
    }

    void erase(Handle handle) {
        if (now_.list.erase(handle)) {
            forget(erased_ = handle);
        }
    }

    void regroup(Handle handle) { regroup(handle, pick()); }
    void regroup(Handle handle, Handle anchor) {
        const List& list = now_.list;
        auto& model = now_.model;
        const std::size_t how = choices_.below(8);
        if (how == 0) {
            expect(now_.groups.remove(list, handle) == key_of(handle).has_value(), "remove");
            now_.peer.remove(list, handle);
            return forget(handle);
        }
        const std::optional<Key> key = how < 3 ? key_of(anchor) : any_key();
        const auto edit = [&](Groups& groups) {
            return how == 1   ? groups.move_before(list, handle, anchor)
                   : how == 2 ? groups.move_after(list, handle, anchor)
                   : how == 3 ? groups.move_to_front(list, handle, *key)
                   : how == 4 ? groups.move_to_back(list, handle, *key)
                              : groups.set(list, handle, *key);
        };
        const bool done = edit(now_.groups);
        edit(now_.peer);
        const bool exists = list.contains(handle) || (handle && handle == building_);
        expect(done == (exists && key), "an edit's result");
        if (!done || (how > 4 && key_of(handle) == key) || (how < 3 && handle == anchor)) {
            return;
        }
        Members wanted = model[*key];
        wanted.remove(handle);
        const auto at = std::find(wanted.begin(), wanted.end(), anchor);
        wanted.insert(how == 1   ? at
                      : how == 2 ? std::next(at)
                      : how == 3 ? wanted.begin()
                                 : wanted.end(),
                      handle);
        if (wanted != model[*key]) {
            forget(handle);
            model[*key] = wanted;
        }
    }

    void walk() {
        if (walks_.size() == 3) {
            return;
        }
        const Key key = any_key();
        walks_.push_back(now_.model[key]);
        now_.groups.for_each(now_.list, key, [&](Handle handle, int& /*value*/) {
            expect(!walks_.back().empty() && walks_.back().front() == handle, "the member visited");
            walks_.back().remove(handle);
            for (int edits = 0; edits < 4 && choices_.one_in(2); ++edits) {
                choices_.one_in(4) ? erase(handle) : choices_.one_in(3) ? regroup(handle) : step();
            }
            return failure_.empty() ? stable_list::Walk::proceed : stable_list::Walk::stop;
        });
        expect(walks_.back().empty(), "the end of a walk");
        walks_.pop_back();
    }

    /// A `members` loop that erases, drops, spawns and regroups. In the model, an erased member
    /// keeps its place until the loop has stepped from it.
    void loop() {
        const Key key = any_key();
        const auto members = now_.groups.members(now_.list, key);
        Members order = now_.model[key];
        auto at = order.begin();
        for (auto it = members.begin(); failure_.empty() && it != members.end();) {
            const Handle handle = (*it).handle;
            expect(at != order.end() && *at == handle, "the member that a loop reached");
            const Handle follower = now_.groups.next(now_.list, handle);
            bool follower_left = false;
            for (int edits = 0; edits < 4 && choices_.one_in(2); ++edits) {
                const Handle edited = edit_in_a_loop(order, handle, key);
                follower_left = follower_left || (follower && edited == follower);
            }
            try {
                ++it;
            } catch (const BrokenPrecondition& broken) {
                const bool is_excused =
                    std::string(broken.message).find("hides") != std::string::npos;
                return expect(is_excused && follower_left && !now_.list.contains(handle),
                              "an assert in a loop");
            }
            at = failure_.empty()
                     ? std::find_if(std::next(at), order.end(),
                                    [&](Handle next) { return now_.list.contains(next); })
                     : at;
        }
        expect(at == order.end(), "the end of a loop");
    }
    /// Returns the member that it may have erased or moved.
    Handle edit_in_a_loop(Members& order, Handle current, Key key) {
        const std::size_t how = choices_.below(6);
        const Handle other = how == 5 && !Options::wrap_generations && now_.list.size() < 100
                                 ? now_.list.try_push_back(0)
                                 : pick();
        if (how < 2) {
            erase(how == 0 ? current : other);
        } else if (how == 2) {
            now_.groups.for_each(now_.list, key, [](int&) {});
        } else if (other != current && now_.list.contains(other)) {
            const Key to = choices_.one_in(2) ? key : any_key();
            for (Groups* groups : {&now_.groups, &now_.peer}) {
                groups->remove(now_.list, other);
                how == 3 ? groups->move_to_front(now_.list, other, to)
                         : groups->set(now_.list, other, to);
            }
            forget(other);
            order.remove(other);
            for (Members* group : {&now_.model[to], to == key ? &order : nullptr}) {
                if (group != nullptr) {
                    group->insert(how == 3 ? group->begin() : group->end(), other);
                }
            }
        }
        return how == 0 || how == 2 ? Handle{} : other;
    }

    void rare_step() {
        switch (choices_.below(16)) {
        case 0:
            choices_.one_in(2) ? now_.list.clear() : (now_.groups.clear(), now_.peer.clear());
            return forget_everyone();
        case 1:
            now_.list.detach(pick());
            return;
        case 2:
            return now_.groups.reserve(std::min<std::size_t>(now_.groups.capacity() + 9, 254));
        case 3:
            return wear_out_a_slot();
        case 4:
        case 5:
            saved_ = now_;
            return;
        case 6:
        case 7:
            return rewind();
        case 8:
        case 9:
        case 10:
            return read_with_an_older_list();
        case 11:
            return swap_lists();
        default:
            return reload();
        }
    }

    void wear_out_a_slot() {
        for (int round = 0; round < 130 && now_.list.available() != 0; ++round) {
            prune();
            const Handle handle = now_.list.push_back(0);
            now_.groups.set(now_.list, handle, 1);
            now_.list.erase(handle);
        }
    }

    /// Inside a walk the list refuses, and nothing changes.
    void rewind() {
        try {
            now_ = saved_;
            expect(walks_.empty(), "an assignment in a walk");
        } catch (const BrokenPrecondition&) {
            expect(!walks_.empty(), "an assert from an assignment");
        }
    }

    void swap_lists() {
        if (walks_.empty()) {
            List copy = now_.list;
            std::swap(now_.list, copy);
        }
    }

    void reload() {
        const auto bytes = save_snapshot(now_.groups);
        Groups loaded = any_groups();
        expect(static_cast<bool>(load_snapshot(loaded, bytes.data(), bytes.size())), "a load");
        if (walks_.empty()) {
            choices_.one_in(2) ? swap(now_.groups, loaded) : std::swap(now_.groups, loaded);
        }
    }

    void compare_one() {
        const auto& [list, groups, peer, model] = now_;
        const Handle handle = pick();
        const std::optional<Key> key = key_of(handle);
        expect(groups.key_of(list, handle) == key, "key_of");
        if (!key) {
            return;
        }
        const Members& members = model.at(*key);
        const auto at = std::find(members.begin(), members.end(), handle);
        expect(groups.prev(list, handle) == (at == members.begin() ? Handle{} : *std::prev(at)),
               "prev");
        expect(peer.next(list, handle) == (handle == members.back() ? Handle{} : *std::next(at)),
               "next");
        const bool drops = choices_.one_in(2);
        expect(
            (drops ? now_.groups.front(list, *key) : groups.front(list, *key)) == members.front() &&
                (drops ? now_.groups.back(list, *key) : groups.back(list, *key)) == members.back(),
            "front or back");
    }

    void compare_everything() {
        std::map<Key, Members> found;
        for (const auto [key, handle] : now_.groups.entries(now_.list)) {
            found[key].push_back(handle);
        }
        for (const auto& [key, members] : now_.model) {
            Members walked;
            for (const auto member : now_.groups.members(now_.list, key)) {
                walked.push_back(member.handle);
            }
            expect(walked == members && found[key] == members, "a group");
            expect(now_.groups.count(now_.list, key) == members.size(), "count");
        }
        std::map<Key, Members> by_the_peer;
        for (const auto [key, handle] : now_.peer.entries(now_.list)) {
            by_the_peer[key].push_back(handle);
        }
        for (const auto& [key, members] : found) {
            expect(by_the_peer[key] == members, "the peer's group");
        }
        expect(state_hash(now_.groups, now_.list) == state_hash(now_.peer, now_.list),
               "the peer's hash");
        expect(found.size() == now_.model.size() && now_.groups.validate(), "the set of groups");
    }

    Choices choices_;
    World now_;
    World saved_;
    std::vector<Members> walks_; // for each walk in progress, what it has yet to visit
    Handle erased_;
    Handle building_;
    int steps_ = 0;
    std::string failure_;
};

#endif // TESTS_SUPPORT_GROUPING_HPP
