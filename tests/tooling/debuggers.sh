# GDB and LLDB show each public type, and the .natvis names only real members.
source "$(dirname "$0")/common.sh"

gdb -nx -batch -ex 'python import gdb' -ex run true > /dev/null 2>&1 ||
    skip "GDB with Python is missing, or may not trace programs here"

# Without RTTI, to show that the views of the holders do not need it.
"$CXX" "${strict[@]}" -g -fno-rtti -I"$root/include" "$root/tests/tooling/debuggee.cpp" -o debuggee
variables=$(cut -d' ' -f1 "$root/tests/expected/debuggers.txt")

# Each debugger has its own way to show base classes and vtables. So of each object, this keeps
# only the member `own`.
compare_with_expected() {
    sed -E 's/object = [({]([^o]|o[^w])*(own = [0-9]+)[)}]/object = {\2}/g' |
        diff - "$root/tests/expected/debuggers.txt"
}

prints=()
for variable in $variables; do
    prints+=(-ex "echo $variable = " -ex "output $variable" -ex 'echo \n')
done
NATVIS=$root/debuggers/stable_list.natvis gdb -nx -batch -x "$root/debuggers/stable_list_gdb.py" \
    -ex 'break look_here' -ex run -ex up "${prints[@]}" -x "$root/tests/tooling/natvis_in_gdb.py" \
    -ex 'break damage if hit == 101' -ex continue debuggee 2>&1 | tee output
grep '^[a-z_]* =' output | sed 's/^\([a-z_]*\) = \?/\1 = /; s/ = {\(\[\|value\|key\|object\)/ {\1/g' |
    compare_with_expected
grep -q "the natvis members exist" output || die "the .natvis is out of date"
grep -q 'damage (health=1000, hit=101)' output || die "GDB does not see a function's arguments"

# As an IDE asks, through GDB/MI.
printf '%s\n' -enable-pretty-printing '-break-insert look_here' -exec-run '-stack-select-frame 1' \
    '-var-create h * handle' '-var-create l * preallocated' '-var-list-children --all-values l' \
    '-var-create a * actors' '-var-list-children --all-values a' '-var-list-children a.[1:1]' |
    gdb -nx -q --interpreter=mi -x "$root/debuggers/stable_list_gdb.py" debuggee | tee output
grep -q 'name="h",numchild="0",value="34:2"' output || die "an IDE does not see a handle"
grep -qF 'exp="[1:1]",numchild="0",value="101"' output || die "an IDE does not see the elements"
grep -q 'exp="object",.*type="Guard"' output || die "an IDE does not see an object's real type"

lldb=$(command -v lldb-19 || command -v lldb) || skip "LLDB is missing; all else passed"
"$lldb" --no-lldbinit --batch -o "command script import $root/debuggers/stable_list_lldb.py" \
    -o 'settings set target.disable-aslr false' -o 'breakpoint set --name look_here' -o run -o up \
    -o "frame variable $(echo $variables)" debuggee 2>&1 | tee output
# LLDB puts the type before each variable, and each child on a line of its own.
sed -n '/^(lldb) frame variable/,$p' output | tail -n +2 | sed 's/^(.*) \([a-z_]* =\)/\1/' |
    sed -z 's/\n *}/}/g; s/{\n  */{/g; s/\n  */, /g' | compare_with_expected

adapter=$(command -v lldb-dap-19 || command -v lldb-dap) || skip "lldb-dap is missing; all else passed"
timeout 60 python3 "$root/tests/tooling/lldb_dap.py" "$adapter" "$root/debuggers/stable_list_lldb.py" "$PWD/debuggee"
