# No set of options draws a warning: 3 index widths, 3 generation widths, 3 storages and 2 flags.
source "$(dirname "$0")/common.sh"

for index in Narrow Half Wide; do
    "$CXX" "${strict[@]}" -fsyntax-only -I"$root/include" -DALL_WITH_INDEX=$index \
        "$root/tests/builds/every_option.cpp"
done
