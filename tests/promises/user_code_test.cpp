// Promise 9's table: each place where user code runs, against each call that it may make.
#include "support/testing.hpp"

#include "support/asserting.hpp"

#include <stable_list.hpp>

#include <functional>
#include <map>

namespace user_code {
namespace {

enum class Event { made, copied, assigned, destroyed, compared, called };

/// Runs `action` once, at the `countdown`-th event of one kind.
struct Trap {
    static inline Event event;
    static inline int countdown;
    static inline std::function<void()> action;

    static void spring(Event now) {
        if (action && now == event && --countdown == 0) {
            std::exchange(action, nullptr)();
        }
    }
};

struct Spy {
    Spy(int number) : value(number) { Trap::spring(Event::made); }
    Spy(const Spy& other) : value(other.value) { Trap::spring(Event::copied); }
    Spy& operator=(const Spy& other) {
        value = other.value;
        Trap::spring(Event::assigned);
        return *this;
    }
    ~Spy() { Trap::spring(Event::destroyed); }

    friend bool operator==(const Spy& a, const Spy& b) {
        const bool equal = a.value % 2 == b.value % 2;
        Trap::spring(Event::compared);
        return equal;
    }
    friend bool operator<(const Spy& a, const Spy& b) {
        const bool less = a.value < b.value;
        Trap::spring(Event::compared);
        return less;
    }

    int value;
};

int seen(const Spy& spy) {
    const int value = spy.value; // first, as the trap may erase it
    Trap::spring(Event::called);
    return value;
}

struct SpyCodec {
    void write(stable_list::Writer& out, const Spy& spy) const { out.write(seen(spy)); }
    Spy read(stable_list::Reader& in) const { return seen(in.read<int>()); }
};

/// Yields 20, 21 and so on.
struct Counter {
    using iterator_category = std::input_iterator_tag;
    using value_type = int;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = int;

    int operator*() const { return seen(next); }
    Counter& operator++() { return ++next, *this; }
    bool operator!=(const Counter& other) const { return next != other.next; }

    int next;
};

enum class Call { look_up, position, walk, copy, erase, clear, add, move, sort, replace };
constexpr int call_count = 10;

enum class Place {
    constructor,
    bulk_constructor,
    range_iterator,
    destructor,
    destructor_in_remove,
    destructor_in_remove_if,
    destructor_in_range_erase,
    destructor_in_clear,
    load_codec,
    save_codec,
    for_each,
    predicate,
    unique,
    unordered,
    const_for_each,
    hash,
    list_equality,
    list_copy,
    list_move,
    comparison,
    range_comparison,
    key,
    wide_key,
    insert_sorted,
    reposition,
    remove_equality,
};

/// A cell for each `Call`, in order: it works, or it Asserts.
struct Row {
    Place place;
    Event event;
    int at; // which such event makes the call
    const char* cells;
};
constexpr const char* all_but_replace = ".........A";
constexpr const char* anything = "..........";
constexpr const char* reads = "....AAAAAA";
constexpr Row table[] = {
    {Place::constructor, Event::made, 1, all_but_replace},
    {Place::bulk_constructor, Event::copied, 2, all_but_replace},
    {Place::range_iterator, Event::called, 2, all_but_replace},
    {Place::destructor, Event::destroyed, 1, all_but_replace},
    {Place::destructor_in_remove, Event::destroyed, 2, all_but_replace},
    {Place::destructor_in_remove_if, Event::destroyed, 2, all_but_replace},
    {Place::destructor_in_range_erase, Event::destroyed, 2, all_but_replace},
    {Place::destructor_in_clear, Event::destroyed, 2, all_but_replace},
    {Place::load_codec, Event::called, 2, anything},
    {Place::save_codec, Event::called, 2, "....AA...A"}, // each takes what is yet to be saved
    {Place::for_each, Event::called, 2, all_but_replace},
    {Place::predicate, Event::called, 2, all_but_replace},
    {Place::unique, Event::compared, 2, all_but_replace},
    {Place::unordered, Event::called, 2, "......AAAA"},
    {Place::const_for_each, Event::called, 2, reads},
    {Place::hash, Event::called, 2, reads},
    {Place::list_equality, Event::compared, 2, reads},
    {Place::list_copy, Event::copied, 2, reads},
    {Place::list_move, Event::copied, 2, reads},
    {Place::comparison, Event::compared, 60, reads},
    {Place::range_comparison, Event::compared, 3, reads},
    {Place::key, Event::called, 50, reads},
    {Place::wide_key, Event::called, 50, reads},
    {Place::insert_sorted, Event::compared, 1, reads},
    {Place::reposition, Event::compared, 1, reads},
    {Place::remove_equality, Event::compared, 2, reads},
};

/// What the message of a cell that asserts must mention.
std::string words_for(Place place, Call call) {
    switch (place) {
    case Place::save_codec:
        return "stale handle";
    case Place::range_iterator:
    case Place::for_each:
    case Place::predicate:
    case Place::unique:
        return "is in use";
    case Place::unordered:
        return call == Call::replace ? "is in use" : "for_each_unordered";
    case Place::const_for_each:
    case Place::list_equality:
        return "const for_each";
    case Place::hash:
    case Place::list_copy:
    case Place::list_move:
        return "edited";
    default:
        return place >= Place::comparison ? "a comparison" : "constructor or destructor";
    }
}

/// One cell, on a list of 1 to 52, shuffled. It writes down all that it sees.
template <class Options>
class Cell {
    using List = StableList<Spy, Options>;

public:
    static std::string run(const Row& row, Call call) {
        Cell cell;
        Trap::event = row.event;
        Trap::countdown = row.at;
        Trap::action = [&] { cell.make(call); };
        cell.enter(row.place);
        CHECK_FALSE(std::exchange(Trap::action, nullptr));
        CHECK(cell.list_.validate());
        CHECK(cell.list_.available() + cell.list_.size() == cell.list_.capacity());
        cell.note_all(cell.list_);
        return cell.notes_;
    }

    /// What `call` sees when nothing else is going on.
    static std::string undisturbed(Call call) {
        Cell cell;
        cell.make(call);
        return cell.notes_;
    }

private:
    Cell() {
        for (int step = 1; step <= 52; ++step) {
            list_.emplace_back(step * 31 % 53);
        }
        list_.erase(list_.emplace_front(0)); // so that the order cache is not fresh
        other_.emplace_back(1);
        bystander_ = list_.handle_at_position(45); // an even one, which no removal takes
    }

    void note(std::size_t number) { notes_ += std::to_string(number) + ' '; }
    void note_all(const List& list) {
        for (const auto [handle, spy] : list.items()) {
            notes_ += to_string(handle) + '=' + std::to_string(spy.value) + ' ';
        }
    }

    void make(Call call) {
        switch (call) {
        case Call::look_up:
            note(list_.handle_of(list_.at(bystander_)).index());
            note(list_.next(bystander_).index());
            return note(list_.prev(bystander_).index());
        case Call::position:
            for (std::size_t position = 0; position < list_.size(); ++position) {
                note(list_.position_of(list_.handle_at_slot(position)).value_or(99));
                note(list_.handle_at_position(position).index());
                note(list_.precedes(bystander_, list_.handle_at_slot(position)));
            }
            return;
        case Call::walk:
            list_.for_each_reverse([&](auto handle, Spy&) { note(handle.index()); });
            for (auto it = list_.rbegin(); it != list_.rend(); ++it) {
                note(it.handle().index());
            }
            return note_all(list_);
        case Call::copy:
            other_ = list_;
            CHECK((other_.validate() && list_.validate()));
            return note_all(other_);
        case Call::erase:
            return note(list_.erase(bystander_));
        case Call::clear:
            return list_.clear();
        case Call::add:
            return note(list_.emplace_back(100).index());
        case Call::move:
            return note(list_.move_to_front(bystander_));
        case Call::sort:
            return list_.sort();
        case Call::replace:
            list_ = other_;
        }
    }

    void enter(Place place) {
        const auto at = [&](int position) { return std::next(list_.begin(), position); };
        const auto visit = [](const Spy& spy) { seen(spy); };
        switch (place) {
        case Place::constructor:
            return note(list_.emplace_front(60).index());
        case Place::bulk_constructor:
            return list_.resize(55, list_.front().value);
        case Place::range_iterator:
            return note(list_.insert(list_.end(), Counter{20}, Counter{23}).handle().index());
        case Place::destructor:
            return list_.pop_front();
        case Place::destructor_in_remove:
            return note(list_.remove(list_.front()));
        case Place::destructor_in_remove_if:
            return note(list_.remove_if([](const Spy& spy) { return spy.value % 2 == 1; }));
        case Place::destructor_in_range_erase:
            return note(list_.erase(at(3), at(9)).handle().index());
        case Place::destructor_in_clear:
            return list_.clear();
        case Place::load_codec:
            return note(
                static_cast<bool>(load_snapshot(list_, file_.data(), file_.size(), SpyCodec{})));
        case Place::save_codec:
            return note(save_snapshot(list_, SpyCodec{}).size());
        case Place::for_each:
            return list_.for_each(visit);
        case Place::predicate:
            return note(list_.remove_if([](const Spy& spy) { return seen(spy) % 2 == 1; }));
        case Place::unique:
            return note(list_.unique());
        case Place::unordered:
            return list_.for_each_unordered(visit);
        case Place::const_for_each:
            return std::as_const(list_).for_each(visit);
        case Place::hash:
            return note(static_cast<std::uint16_t>(state_hash(list_, seen)));
        case Place::list_equality:
            return note(list_ == List(list_));
        case Place::list_copy:
            return note(List(list_).size());
        case Place::list_move:
            return relocate();
        case Place::comparison:
            return list_.sort();
        case Place::range_comparison:
            return list_.sort(at(1), at(6));
        case Place::key:
            return list_.sort_by_key(seen);
        case Place::wide_key:
            return list_.sort_by_key([](const Spy& spy) { return std::pair(seen(spy), 0); });
        case Place::insert_sorted:
            return note(list_.insert_sorted(Spy(0)).index());
        case Place::reposition:
            return note(list_.reposition(bystander_));
        case Place::remove_equality:
            return note(list_.remove(list_.front()));
        }
    }

    /// Whatever makes this storage carry its elements to other memory.
    void relocate() {
        if constexpr (std::is_same_v<typename Options::Storage, stable_list::Preallocated>) {
            list_.reserve(room + 1);
        } else if constexpr (std::is_same_v<typename Options::Storage, stable_list::Paged>) {
            static_cast<void>(List(list_)); // only a copy does
        } else {
            List moved(std::move(list_));
            list_.swap(moved);
        }
    }

    static std::vector<std::byte> saved() {
        return save_snapshot(List(room, {7, 8, 9}), SpyCodec{});
    }

    List list_{room};
    List other_{room};
    std::vector<std::byte> file_ = saved();
    typename List::handle_type bystander_;
    std::string notes_;
};

template <class... Options>
void try_cell(const Row& row, Call call) {
    if (row.cells[static_cast<int>(call)] == 'A') {
        (expect_assert(words_for(row.place, call), [&] { Cell<Options>::run(row, call); }), ...);
        return;
    }
    const std::string notes[] = {Cell<Options>::run(row, call)...};
    for (const std::string& other : notes) {
        CHECK(other == notes[0]);
    }
    if (row.place >= Place::const_for_each && row.place < Place::remove_equality) {
        const std::string before = Cell<Default>::undisturbed(call);
        CHECK(notes[0].substr(0, before.size()) == before);
    }
}

/// What is left of `values` after `work`, whose `nth` destructor makes `call`.
template <class Options>
std::string left_after(std::initializer_list<Spy> values, int nth,
                       void (*work)(StableList<Spy, Options>&),
                       void (*call)(StableList<Spy, Options>&)) {
    StableList<Spy, Options> list(room, values);
    Trap::event = Event::destroyed;
    Trap::countdown = nth;
    Trap::action = [&] { call(list); };
    work(list);
    CHECK_FALSE(std::exchange(Trap::action, nullptr));
    CHECK(list.validate());
    std::string text;
    for (const Spy& spy : list) {
        text += std::to_string(spy.value);
    }
    return text;
}

using SpyHandle = Handle<Spy>;
using SpyMap = stable_list::HandleMap<SpyHandle, Spy>;

SpyHandle key_for(std::uint32_t slot) {
    return SpyHandle::from_parts(slot, 1);
}

} // namespace

TEST_CASE("each call from each place works alike in every kind of list, or asserts") {
    for (const Row& row : table) {
        for (int call = 0; call < call_count; ++call) {
            CAPTURE(row.place);
            CAPTURE(call);
            try_cell<Default, Uncached, Inlined, Growing>(row, static_cast<Call>(call));
        }
    }
}

TEST_CASE_TEMPLATE("a removal takes the same elements if a destructor sorts or reverses", Options,
                   Default, Uncached) {
    using List = StableList<Spy, Options>;
    using Work = void (*)(List&);
    const Work sort = [](List& list) { list.sort(); };
    const Work reverse = [](List& list) { list.reverse(); };
    const Work remove = [](List& list) { list.remove(list.front()); };
    const Work remove_if = [](List& list) {
        list.remove_if([](Spy& spy) { return spy.value++ % 2 == 1; }); // so each is asked once
    };
    const Work erase = [](List& list) { list.erase(++list.begin(), std::prev(list.end(), 2)); };
    for (const int nth : {1, 2, 3}) {
        CHECK(left_after<Options>({7, 4, 1, 6, 3, 2}, nth, remove, sort) == "246");
        CHECK(left_after<Options>({7, 4, 1, 6, 3, 2}, nth, remove, reverse) == "264");
        CHECK(left_after<Options>({7, 4, 1, 6, 3, 2}, nth, remove_if, reverse) == "375");
        CHECK(left_after<Options>({7, 4, 1, 6, 3, 2}, nth, erase, sort) == "237");
        CHECK(left_after<Options>({7, 4, 1, 6, 3, 2}, nth, erase, reverse) == "237");
    }
}

TEST_CASE("a bulk add that fails leaves none, whatever its constructors did") {
    StableList<Spy> list(room, {5, 1});
    Trap::event = Event::made;
    const int numbers[] = {9, 0, 3, 4};
    for (const std::size_t meddled : {2U, 3U}) { // the oldest of the batch, and the newest
        Trap::countdown = 3;
        Trap::action = [&] {
            list.sort();
            CHECK(list.erase(list.handle_at_slot(meddled)) + list.detached_count() == 2);
            Trap::countdown = 1;
            Trap::action = [] { throw 1; };
        };
        CHECK_THROWS_AS(list.insert(list.begin(), numbers, numbers + 4), int);
        CHECK((list.size() == 2 && list.detached_count() == 0 && list.validate()));
        list.clear();
        list.assign({5, 1});
    }
}

TEST_CASE("an element of an Inline list that is being swapped finds it empty, and may not add") {
    StableList<Spy, Inlined> a(room, {1, 2});
    StableList<Spy, Inlined> b(room, {3});
    Trap::event = Event::destroyed;
    Trap::countdown = 1;
    Trap::action = [&] { CHECK((a.empty() && !b.handle_at_slot(0))); };
    a.swap(b);
    CHECK((a.size() == 1 && b.size() == 2 && !Trap::action));
    Trap::countdown = 1;
    Trap::action = [&] { a.emplace_back(4); };
    expect_assert("a comparison", [&] { a.swap(b); });
    Trap::action = nullptr;
}

TEST_CASE("a map's value may look up, add, erase, grow and clear, wherever its code runs") {
    using Work = void (*)(std::unique_ptr<SpyMap>&);
    const std::pair<Event, Work> places[] = {
        {Event::made, [](auto& map) { put(*map, key_for(3), 3); }},
        {Event::assigned, [](auto& map) { put(*map, key_for(0), Spy(9)); }},
        {Event::destroyed, [](auto& map) { map->erase(key_for(0)); }},
        {Event::destroyed, [](auto& map) { map->clear(); }},
        {Event::destroyed, [](auto& map) { map->prune(StableList<Spy>()); }},
        {Event::destroyed, [](auto& map) { *map = SpyMap(8); }},
        {Event::destroyed, [](auto& map) { map = std::make_unique<SpyMap>(8); }},
    };
    void (*const calls[])(SpyMap&) = {
        [](SpyMap& map) { CHECK(map.get(key_for(2))->value == 2); },
        [](SpyMap& map) { CHECK(put(map, key_for(5), 5)); },
        [](SpyMap& map) { CHECK(map.erase(key_for(2))); },
        [](SpyMap& map) { map.prune(StableList<Spy>()); },
        [](SpyMap& map) { map.reserve(99); },
    };
    const auto attempt = [](const auto& place, void (*call)(SpyMap&)) {
        auto map = std::make_unique<SpyMap>(8);
        for (const int slot : {0, 1, 2}) {
            put(*map, key_for(static_cast<std::uint32_t>(slot)), slot);
        }
        Trap::event = place.first;
        Trap::countdown = 1;
        Trap::action = [call, &original = *map] { call(original); };
        place.second(map);
        CHECK_FALSE(std::exchange(Trap::action, nullptr));
        CHECK(static_cast<std::size_t>(std::distance(map->begin(), map->end())) == map->size());
        for (const auto [handle, spy] : *map) {
            CHECK((spy.value == static_cast<int>(handle.index()) || spy.value == 9));
        }
    };
    for (const auto& place : places) {
        for (const auto call : calls) {
            attempt(place, call);
        }
        if (place.first != Event::assigned) {
            attempt(place, [](SpyMap& map) { map.clear(); });
            expect_assert("constructor or destructor",
                          [&] { attempt(place, [](SpyMap& map) { map = SpyMap(1); }); });
        }
    }
}

TEST_CASE("a range insert whose constructor takes the anchor out of the order adds none") {
    for (const bool erases : {true, false}) {
        StableList<Spy> list(8, {1, 2});
        const auto anchor = list.back_handle();
        const Spy original(3);
        Trap::event = Event::copied;
        Trap::countdown = 2;
        Trap::action = [&] { erases ? list.erase(anchor) : list.detach(anchor); };
        CHECK_THROWS_AS(list.insert(list.find(anchor), 3, original), std::out_of_range);
        CHECK((list.validate() && list.size() == 1));
        CHECK(list.detached_count() == (erases ? 0 : 1));
    }
}

TEST_CASE("a destructor under a range erase may sort and clear, in either order") {
    for (const bool sorts_first : {true, false}) {
        StableList<Spy> list(8, {4, 3, 2, 1});
        Trap::event = Event::destroyed;
        Trap::countdown = 1;
        Trap::action = [&] {
            sorts_first ? list.sort() : list.clear();
            sorts_first ? list.clear() : list.sort();
            list.emplace_back(9);
        };
        list.erase(list.begin(), std::prev(list.end()));
        REQUIRE((list.validate() && list.size() == 1));
        CHECK(list.front().value == 9);
    }
}

} // namespace user_code
