# The public paths mix with the single header in any order, and before C++17 each gives one error.
source "$(dirname "$0")/common.sh"

compile() {
    LC_ALL=C "$CXX" "$@" -I"$root/include" -x c++ -fsyntax-only -
}

paths=(stable_list/{fwd,handle,list,handle_map,groups,polymorphic}.hpp stable_list.hpp)
use='int main() { return stable_list::StableList<int>(1).empty() ? 0 : 1; }'
{ printf '#include <%s>\n' "${paths[@]}" && echo "$use"; } | compile "${strict[@]}"
{ printf '#include <%s>\n' "${paths[@]}" | tac && echo "$use"; } | compile "${strict[@]}"

compile "${strict[@]}" <<'END'
#include <stable_list/handle.hpp>
struct Ship;
struct Missile { stable_list::Handle<Ship> target; };
void steer(stable_list::StableList<Ship>&, stable_list::HandleMap<stable_list::Handle<Ship>, int>&);
std::size_t hash(Missile m) { return std::hash<stable_list::Handle<Ship>>()(m.target); }
END

# This warning needs the optimiser, and it would point at the game's own line.
"$CXX" "${strict[@]}" -O2 -Wnull-dereference -I"$root/include" -x c++ -S -o map_loop.s - <<'END'
#include <stable_list/handle_map.hpp>
int add_up(stable_list::HandleMap<stable_list::Handle<char>, int>& points) {
    int all = 0;
    for (const auto entry : points) all += entry.value;
    return all;
}
END

for path in "${paths[@]}"; do
    compile -std=c++14 <<< "#include <$path>" 2> errors && die "$path compiled as C++14"
    [[ $(grep -c 'error:' errors) == 1 && $(grep 'error:' errors) == *"needs C++17"* ]] ||
        { cat errors; die "$path does not give one clear error"; }
done
