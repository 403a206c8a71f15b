# The single header is all that a program needs, also without exceptions and RTTI.
source "$(dirname "$0")/common.sh"

cp "$root/include/stable_list.hpp" "$root"/examples/stage/* .
"$CXX" "${strict[@]}" -fno-exceptions -fno-rtti -I. main.cpp -o stage
./stage | diff - "$root/tests/expected/stage.txt"

cat > errors.cpp <<'END'
#include <stable_list.hpp>
int main(int count, char**) {
    stable_list::StableList<int> list(1, {1});
    return count == 1 ? int(list.push_back(2).index()) : list[{}];
}
END
"$CXX" "${strict[@]}" -DNDEBUG -fno-exceptions -fno-rtti -I. errors.cpp -o errors
./errors 2> message && die "adding to a full list did not abort"
grep -q "push_back: the list is full" message || die "no message before the abort"
./errors stale 2> message && die "the default assert did not abort"
grep -q "stale handle" message || die "the default assert printed no message"

# g++ must not optimise a callback in a debug build, even one that is forced inline.
cat > callback.cpp <<'END'
#include <stable_list.hpp>
struct Probe {
    int& optimised;
    __attribute__((always_inline)) void operator()(const int&) const {
        int known = 1;
        optimised += __builtin_constant_p(known);
    }
};
int main() {
    stable_list::StableList<int> list(1, {1});
    stable_list::Groups<stable_list::Handle<int>> groups;
    groups.set(list, list.front_handle(), 0);
    int optimised = 0;
    list.for_each(Probe{optimised});
    std::as_const(list).for_each(Probe{optimised});
    list.for_each_unordered(Probe{optimised});
    groups.for_each(list, 0, Probe{optimised});
    return optimised;
}
END
"$CXX" "${strict[@]}" -O0 -I. callback.cpp -o callback
./callback || die "a callback was optimised at -O0"

# With the checks defined away, nothing is left unused, and a correct program does the same.
"$CXX" "${strict[@]}" '-DSTABLE_LIST_ASSERT(condition, message)=void()' -I. main.cpp -o unchecked
./unchecked | diff - "$root/tests/expected/stage.txt"

# C++20 deprecates a part of std::pmr, of which a program that uses ours must not hear.
cat > pmr.cpp <<'END'
#include <stable_list.hpp>
#if __has_include(<memory_resource>)
#include <memory_resource>
void drop(stable_list::pmr::StableList<int>& list) { list.pop_back(); }
#endif
END
"$CXX" "${strict[@]}" -std=c++20 -fsyntax-only -I. pmr.cpp
