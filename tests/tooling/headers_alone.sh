# Each source header includes what it needs.
source "$(dirname "$0")/common.sh"

find "$root/include/stable_list" -name '*.hpp' -not -name 'nlohmann_json.hpp' -print0 |
    xargs -0 -I {} bash -c 'echo "#include \"$1\"" | "${@:2}" -x c++ -fsyntax-only -' _ {} \
        "$CXX" "${strict[@]}" -I"$root/include"
