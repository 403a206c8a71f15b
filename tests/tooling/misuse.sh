# Misuse gives a compile error whose first complaint says what is wrong, and few others.
source "$(dirname "$0")/common.sh"

# refused EXPECTED_TEXT STATEMENTS
refused() {
    cat > misuse.cpp <<END
#include <stable_list.hpp>
using namespace stable_list;
struct Point { int x, y; };
struct Uncached : DefaultOptions { static constexpr bool order_cache = false; };
void misuse([[maybe_unused]] StableList<int>& list) { $2; }
END
    LC_ALL=C "$CXX" -std=c++17 -I"$root/include" -fsyntax-only misuse.cpp 2> errors &&
        die "this compiled: $2"
    grep 'error' errors | head -1 | grep -qE "$1" || { cat errors; die "no \"$1\" for: $2"; }
    (($(grep -c ' error: ' errors) <= 2)) || { cat errors; die "a flood of errors for: $2"; }
}

refused 'must derive from stable_list::DefaultOptions' 'struct Mine {}; StableList<int, Mine> mine(8)'
refused 'must be uint8_t, uint16_t or uint32_t' \
    'struct Mine : DefaultOptions { using Index = int; }; Handle<int, Mine> handle'
refused 'Inline<N> needs N from 1' \
    'struct Mine : DefaultOptions { using Index = std::uint8_t; using Storage = Inline<300>; };
     StableList<int, Mine> mine'
refused 'Handle<float' 'list.contains(Handle<float>{})'
refused 'Handle<.*(Point|Mine)' \
    'struct Mine : DefaultOptions { using Tag = Point; }; list.contains(Handle<int, Mine>{})'
refused 'must take \(T&\) or \(handle, T&\)' 'list.for_each([](Point&) {})'
refused 'on a const list' 'std::as_const(list).for_each([](int&) {})'
refused 'must return nothing or stable_list::Walk' 'list.for_each([](int&) { return true; })'
refused 'must take \(T&\) or \(handle, T&\)' 'list.remove_if([](Point) { return true; })'
refused 'must take a handle and return a T' 'list.push_back_with([] { return 1; })'
refused 'cannot be made from these arguments' 'list.emplace_back(Point{})'
refused 'stable_list: .*key' 'list.sort_by_key([](int) { return Point{}; })'
refused 'ordered\(\) needs order_cache' 'auto view = StableList<int, Uncached>().ordered()'
refused 'must return an integer' 'auto hash = state_hash(list, [](int) { return 0.5; })'
refused 'RawCodec needs a trivially copyable' \
    'struct Named { std::string name; }; auto bytes = save_snapshot(StableList<Named>(1), RawCodec{})'
refused 'field by field in a codec' 'auto bytes = save_snapshot(StableList<Point>(1))'
