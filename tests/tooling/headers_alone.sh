# Each source header includes what it needs.
source "$(dirname "$0")/common.sh"

find "$root/include/stable_list" -name '*.hpp' -print0 |
    xargs -0 -I {} bash -c 'echo "#include \"$1\"" | "${@:2}" -x c++ -fsyntax-only -' _ {} \
        "$CXX" "${strict[@]}"
