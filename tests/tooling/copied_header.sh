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
"$CXX" "${strict[@]}" -fno-exceptions -fno-rtti -I. errors.cpp -o errors
./errors 2> message && die "adding to a full list did not abort"
grep -q "push_back: the list is full" message || die "no message before the abort"
./errors stale 2> message && die "the default assert did not abort"
grep -q "stale handle" message || die "the default assert printed no message"
