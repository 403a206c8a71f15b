# The GDB printer shows each storage in draw order, and the .natvis names only real members.
source "$(dirname "$0")/common.sh"

gdb -nx -batch -ex 'python import gdb' -ex run true > /dev/null 2>&1 ||
    skip "GDB with Python is missing, or may not trace programs here"

"$CXX" "${strict[@]}" -g -I"$root/include" "$root/tests/tooling/debuggee.cpp" -o debuggee
prints=()
for variable in preallocated inlined paged empty handle null map once_large; do
    prints+=(-ex "print $variable")
done
NATVIS=$root/debuggers/stable_list.natvis gdb -nx -batch -x "$root/debuggers/stable_list_gdb.py" \
    -ex 'break look_here' -ex run -ex up "${prints[@]}" -x "$root/tests/tooling/natvis_in_gdb.py" \
    debuggee 2>&1 | tee output

list='StableList of size 3, capacity 64 = {[34:2] = 99, [1:1] = 101, [35:1] = 135, [2:1 detached] = 102}'
diff <(grep '^\$' output) - <<END
\$1 = $list
\$2 = $list
\$3 = $list
\$4 = StableList of size 0, capacity 0
\$5 = 34:2
\$6 = null
\$7 = HandleMap of size 2, capacity 64 = {[34:2] = 8, [35:1] = 7}
\$8 = StableList of size 1, capacity 1000000 = {[0:1] = 0, [999999:1 detached] = 0}
END
grep -q "the natvis members exist" output || die "the .natvis is out of date"

gdb -nx -batch -ex 'break damage if hit == 101' -ex run debuggee 2>&1 | tee output
grep -q 'damage (health=1000, hit=101)' output || die "GDB does not see a function's arguments"
