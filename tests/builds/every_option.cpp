// Calls everything, for each set of options, as a game's build would: after the macros that games
// have, and able to do without exceptions and RTTI. The exit status is the number of failures.
#ifdef _WIN32
#include <windows.h>
#else
#define min(a, b) @
#define max(a, b) @
#define near @
#define far @
#define small @
#endif
#define slots @
#define signals @
#define emit @
#define check @
#define verify @
#define ensure @
#define None @
#define Success @

// A leak tracker makes `new` a macro, once the standard headers are in.
#include <array>
#include <atomic>
#include <iosfwd>
#include <iterator>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <typeindex>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>
#ifdef __clang__
#pragma clang diagnostic ignored "-Wkeyword-macro"
#endif
#define new @

#include <stable_list.hpp>

namespace {

template <class IndexType, class GenerationType, class StorageType, bool Wrap, bool Cached>
struct Chosen : stable_list::DefaultOptions {
    using Index = IndexType;
    using Generation = GenerationType;
    using Storage = StorageType;
    static constexpr bool wrap_generations = Wrap;
    static constexpr bool order_cache = Cached;
};

template <class List>
bool edits_work(List& list) {
    const auto a = list.push_back(1);
    const auto b = list.insert_after(a, 2);
    const auto c = list.push_back_with([](auto handle) { return handle ? 3 : 0; });
    list.emplace_before(c, 4);
    list.insert(list.begin(), 5);
    list.splice(list.end(), list, list.begin());
    list.erase(list.find(list.try_push_back(6)), list.end());
    list.for_each([&](auto handle, int&) { list.move_after(handle, a); });
    list.swap_order(a, b);
    list.reverse();
    list.sort();
    list.sort_by_key([](int value) { return std::pair(value, 0.5F); });
    list.reposition(list.insert_sorted(0));
    list.remove_if([](int value) { return value == 4; });
    list.detach(c);
    list.optimize();
    return list.take(b) == 2 && list.at(a) == 1 &&
           list.handle_of(list[a]) == list.next(list.prev(a)) && *list.rbegin() == 5 &&
           list.validate() && !dump(list).empty();
}

template <class List>
bool display_list_calls_work(List list) {
    list.assign({3, 1, 1});
    list.insert(list.begin(), list.begin(), list.end());
    list.resize(8);
    list.sort(++list.begin(), list.end());
    list.move_to_position(*list.handles().begin(), 2);
    if constexpr (List::options_type::order_cache) {
        list.ordered()[1] = 0;
    }
    return list.unique() >= 4 && list.remove(3) == 2 &&
           list.position_of(list.handle_at_position(1)) == 1U &&
           list.precedes(list.front_handle(), list.back_handle()) &&
           state_hash(list, [](int value) { return value; }) != 0;
}

template <class List>
bool whole_lists_work(List& list) {
    List copy = list;
    copy.reserve(16);
    swap(copy, list);
    std::vector<std::byte> bytes = save_snapshot(list);
    const bool loads = load_snapshot(copy, bytes.data(), bytes.size()) && identical(copy, list);
    bytes[bytes.size() / 2] ^= std::byte{1};
    const bool refuses = !load_snapshot(copy, bytes.data(), bytes.size()) && copy == list;
    auto renamed = append_all(copy, list);
    bytes = save_snapshot(renamed);
    list.clear();
    return loads && refuses && load_snapshot(renamed, bytes.data(), bytes.size()) &&
           renamed.prune(list) == 4;
}

template <class List>
bool groups_work(List& list) {
    using Handle = typename List::handle_type;
    const Handle chosen = list.try_emplace_as(Handle::from_parts(12, 9), 1);
    stable_list::Groups<Handle, Handle> groups;
    groups.set(list, chosen, chosen);
    groups.for_each(list, chosen,
                    [&](int&) { groups.move_before(list, list.push_back(2), chosen); });
    const std::vector<std::byte> bytes = save_value(groups);
    return load_value(groups, bytes.data(), bytes.size()) && groups.count(list, chosen) == 2 &&
           (*groups.members(list, chosen).begin()).value == 2 && groups.validate();
}

template <class List>
bool waiting_works(List& list) {
    list.assign({1, 2, 3});
    const std::size_t available = list.available();
    int visited = 0;
    {
        const auto guard = list.defer_destruction();
        list.for_each([&](int& value) {
            list.erase(list.handle_of(value));
            list.reverse();
            visited = 10 * visited + value;
        });
        if (list.available() != available || !list.validate()) {
            return false;
        }
    }
    return visited == 132 && list.available() == available + 3;
}

template <class Options>
int failures_with() {
    stable_list::StableList<int, Options> list(16);
    return edits_work(list) && display_list_calls_work(list) && whole_lists_work(list) &&
                   groups_work(list) && waiting_works(list)
               ? 0
               : 1;
}

struct Shape {
    virtual ~Shape() = default;
    [[nodiscard]] virtual int corners() const = 0;

protected:
    Shape() = default;
    Shape(const Shape&) = default;
    Shape& operator=(const Shape&) = default;
};
struct Prism : Shape {
    explicit Prism(int number) : count(number) {}
    [[nodiscard]] int corners() const override { return count; }

    int count;
};
struct Circle : virtual Shape {
    [[nodiscard]] int corners() const override { return 0; }
};

struct Assigning : stable_list::DefaultOptions {
    static constexpr bool assign_elements = true;
};

int failures_with_holders() {
    stable_list::StableList<stable_list::Polymorphic<Shape, 32>, Assigning> list(4);
    const auto square = list.emplace_back<Prism>(4);
    list.push_back(Circle());
    list.push_back_with([](auto) { return Prism(3); });
    const auto past = list;
    list.erase(list.handle_of(list[square]));
    list = past;
    const stable_list::Pinned<Shape, 32> pinned = Prism(5);
    const bool works = list[square].corners() == 4 && pinned->corners() == 5 &&
                       dump(list).find("Circle") != std::string::npos;
    return works ? 0 : 1;
}

struct Purse {
    int coins = 0;
    char mint[4] = {};

    template <class Fields>
    void fields(Fields& f) {
        f("coins", coins);
        f("mint", mint);
    }
};
struct Bank {
    std::vector<Purse> purses;

    template <class Fields>
    void fields(Fields& f) {
        f("purses", purses);
    }
};

int failures_with_fields() {
    const std::vector<std::byte> bytes = stable_list::save_value(Bank{{{7, "Ys"}}});
    Bank bank;
    Purse purse;
    const std::string refusal =
        stable_list::load_value(purse, bytes.data(), bytes.size()).message();
    const bool works = stable_list::load_value(bank, bytes.data(), bytes.size()) &&
                       bank.purses.size() == 1 && bank.purses[0].coins == 7 &&
                       refusal.find("Purse") != std::string::npos;
    return works ? 0 : 1;
}

using Narrow = std::uint8_t;
using Half = std::uint16_t;
using Wide = std::uint32_t;
using Inline = stable_list::Inline<16>;
using stable_list::Paged;
using stable_list::Preallocated;

template <class Index, class Generation, class... Storage>
int failures_with_each_flag() {
    return ((failures_with<Chosen<Index, Generation, Storage, false, false>>() +
             failures_with<Chosen<Index, Generation, Storage, false, true>>() +
             failures_with<Chosen<Index, Generation, Storage, true, false>>() +
             failures_with<Chosen<Index, Generation, Storage, true, true>>()) +
            ...);
}

template <class Index, class... Generation>
int failures_with_each_storage() {
    return (failures_with_each_flag<Index, Generation, Preallocated, Inline, Paged>() + ...);
}

} // namespace

int main() {
#ifdef ALL_WITH_INDEX // a third of the 108 sets, for tooling/all_option_sets.sh
    return failures_with_each_storage<ALL_WITH_INDEX, Narrow, Half, Wide>() +
           failures_with_holders() + failures_with_fields();
#else
    return failures_with<Chosen<Narrow, Wide, Inline, true, true>>() +
           failures_with<Chosen<Half, Narrow, Paged, false, true>>() +
           failures_with<Chosen<Wide, Half, Preallocated, false, false>>() +
           failures_with_holders() + failures_with_fields();
#endif
}
