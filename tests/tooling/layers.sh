# Includes point down only, as design.md has them: adapters, saving, containers, detail's folders,
# then the handle and the options.
source "$(dirname "$0")/common.sh"
cd "$root/include/stable_list"

# forbid PLACE PATTERN [EXCEPT]: no header there includes a project path that matches.
forbid() {
    local header included
    for header in $(find $1 -name '*.hpp'); do
        for included in $(sed -n 's/^#include "\(.*\)".*/\1/p' "$header"); do
            included=$(realpath --relative-to=. "$(dirname "$header")/$included")
            [[ ! $included =~ $2 || $included =~ ${3:-^$} ]] || die "$header includes $included"
        done
    done
}

forbid saving '^adapters/'
forbid '. -maxdepth 1' '^(adapters|saving)/'
forbid detail '^([^/]*$|adapters/|saving/)' '^(handle|options)\.hpp$'
forbid 'fwd.hpp handle.hpp options.hpp version.hpp' . '^(fwd|options|version|detail/support/compiler)\.hpp$'
forbid detail/groups '^detail/(edits|sort)/'
forbid detail/edits '^detail/(groups|sort)/'
forbid detail/walk '^detail/(edits|groups|sort)/'
forbid detail/storage '^detail/(edits|groups|sort|walk)/'
forbid detail/sort '^detail/(edits|groups|storage|walk)/'
forbid detail/slots '^detail/(edits|groups|sort|storage|walk)/'
forbid detail/support '^detail/(edits|groups|slots|sort|storage|walk)/'

# A slot's links and generation are const to all. Only their two owners may cast that away. The one
# other cast lets a save call a type's `fields`.
casting=$(grep -rl const_cast . | grep -v 'slots/\(slot_pool\|chain\)\.hpp$\|saving/fields\.hpp$' || true)
[[ -z $casting ]] || die "only the slot pool, the chain and fields.hpp may use const_cast:" $casting

long=$(find detail -name '*.hpp' -exec awk 'FNR == 351 { print FILENAME }' {} +)
[[ -z $long ]] || die "these have over 350 lines, so look for a second job in them:" $long
