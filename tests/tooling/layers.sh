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
forbid 'fwd.hpp handle.hpp options.hpp version.hpp' . '^(fwd|options|version)\.hpp$'
forbid detail/storage '^detail/(sort|walk)/'
forbid detail/sort '^detail/(storage|walk)/'
forbid detail/slots '^detail/(sort|storage|walk)/'
forbid detail/support '^detail/(slots|sort|storage|walk)/'
