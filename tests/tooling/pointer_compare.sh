# No walk orders a pointer against null, which the standard leaves unspecified.
source "$(dirname "$0")/common.sh"

sanitizer=-fsanitize=address,pointer-compare
export ASAN_OPTIONS=detect_invalid_pointer_pairs=2:detect_leaks=0
echo 'int main() {}' > empty.cpp
"$CXX" "$sanitizer" empty.cpp -o empty && ./empty || skip "$CXX cannot use $sanitizer here"

"$CXX" "${strict[@]}" "$sanitizer" -I"$root/include" "$root/tests/tooling/pointer_compare.cpp" -o walks
./walks || die "a walk compared unrelated pointers, or missed an element"
