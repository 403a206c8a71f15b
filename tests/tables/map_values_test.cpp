// Where a `HandleMap`'s values live, when they are built, and what their own code may do.
#include "support/testing.hpp"

#include "support/asserting.hpp"
#include "support/fragile.hpp"

#include <stable_list/handle_map.hpp>

#include <functional>

namespace map_values {
namespace {

using Owner = Handle<char>;

/// What a value is built from, and what its constructor and destructor then run.
struct Script {
    char name;
    std::function<void()> on_build = nullptr;
    std::function<void()> on_destroy = nullptr;
};

/// Logs "+a" when it is built, "=a" when it is assigned, and "-a" when it is destroyed. A value
/// that was moved from logs nothing.
struct Logged {
    static inline std::string log;

    Logged(const Script& source) : script(source) {
        log += {'+', script.name};
        if (script.on_build) {
            script.on_build();
        }
    }
    Logged(Logged&& other) noexcept : script(std::exchange(other.script, {})) {}
    Logged& operator=(const Script& source) {
        script = source;
        log += {'=', script.name};
        return *this;
    }
    ~Logged() {
        if (script.name != 0) {
            log += {'-', script.name};
        }
        if (script.on_destroy) {
            script.on_destroy();
        }
    }

    Script script;
};

struct Anchored : Logged {
    Anchored(const Script& source) : Logged(source) {}
    Anchored(Anchored&&) = delete;
};

/// A map with room for just the first element of a list that grows.
template <class Value>
struct Table {
    Table() { Logged::log.clear(); }
    void set(Owner owner, const Script& script) { CHECK(map.set(list, owner, script)); }
    /// Erases the first element, and adds another in its slot.
    Owner heir() {
        list.erase(first);
        return list.push_back('h');
    }
    Owner far_owner() {
        list.resize(300);
        return list.back_handle();
    }

    StableList<char, Growing> list;
    Owner first = list.push_back('f');
    stable_list::HandleMap<Owner, Value> map{1};
};

} // namespace

TEST_CASE("a value keeps its address when the map grows, also in a loop over the map") {
    Table<Anchored> table;
    table.set(table.first, {'a'});
    const Anchored* const address = table.map.get(table.first);
    std::string seen;
    for (auto [owner, value] : table.map) {
        if (owner == table.first) {
            table.set(table.far_owner(), {'b'});
        }
        seen += value.script.name;
    }
    table.map.reserve(5000);
    CHECK(seen == "ab");
    CHECK(table.map.get(table.first) == address);
    CHECK(Logged::log == "+a+b");
}

TEST_CASE("set assigns to an element's own value, and builds a new element's value anew") {
    Table<Logged> table;
    table.set(table.first, {'a'});
    table.set(table.first, {'b'});
    const Owner heir = table.heir();
    table.set(heir, {'c'});
    CHECK(Logged::log == "+a=b+c-b");
    CHECK(table.map.get(heir)->script.name == 'c');
    CHECK(table.map.size() == 1);
}

TEST_CASE("a new element's value may be made from the dead element's value") {
    Table<Logged> table;
    table.set(table.first, {'a'});
    const Owner heir = table.heir();
    CHECK(table.map.set(table.list, heir, std::move(*table.map.get(table.first))));
    CHECK(table.map.get(heir)->script.name == 'a');
    CHECK(Logged::log == "+a");
}

TEST_CASE("a value that cannot move is destroyed before its replacement is built") {
    Table<Anchored> table;
    table.set(table.first, {'a'});
    table.set(table.first, {'b'});
    const Owner heir = table.heir();
    table.set(heir, {'c'});
    CHECK(Logged::log == "+a-a+b-b+c");
    CHECK_ASSERTS("a part of itself", table.set(heir, table.map.get(heir)->script));
}

TEST_CASE("a replacement that throws keeps the old value if it can move, and else leaves none") {
    const Script failing{'x', [] { throw Blown{}; }};
    Table<Logged> movable;
    movable.set(movable.first, {'a'});
    CHECK_THROWS_AS(movable.map.set(movable.list, movable.heir(), failing), Blown);
    CHECK(movable.map.contains(movable.first));

    Table<Anchored> anchored;
    anchored.set(anchored.first, {'a'});
    CHECK_THROWS_AS(anchored.map.set(anchored.list, anchored.first, failing), Blown);
    CHECK(anchored.map.empty());
    anchored.set(anchored.first, {'b'});
    CHECK(anchored.map.size() == 1);
}

TEST_CASE("a value's constructor or destructor may set another slot, and so grow the map") {
    Table<Anchored> table;
    const Owner nearby = table.list.push_back('n');
    table.set(table.first, {'a', [&] { table.set(nearby, {'b'}); },
                            [&] { table.set(table.far_owner(), {'c'}); }});
    CHECK(table.map.get(table.first)->script.name == 'a');
    CHECK(table.map.erase(table.first));
    CHECK(Logged::log == "+a+b-a+c");
    CHECK(table.map.size() == 2);
}

TEST_CASE("a value's constructor or destructor that sets its own slot asserts") {
    Table<Logged> table;
    const auto set_again = [&] { table.map.set(table.list, table.first, Script{'b'}); };
    CHECK_ASSERTS("set its own slot",
                  table.map.set(table.list, table.first, Script{'a', set_again}));
    CHECK(table.map.empty());
    expect_assert("set its own slot", [&] {
        table.set(table.first, {'a', nullptr, set_again});
        table.map.erase(table.first);
    });
}

} // namespace map_values
