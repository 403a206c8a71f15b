# Includes point down only: adapters, saving, containers, then detail's folders, as design.md has them.
source "$(dirname "$0")/common.sh"
cd "$root/include/stable_list"

# forbid FOLDER PATTERN: no header in FOLDER includes a project path that matches.
forbid() {
    local header included
    for header in $(find $1 -name '*.hpp'); do
        for included in $(sed -n 's/^#include "\(.*\)".*/\1/p' "$header"); do
            included=$(realpath --relative-to=. "$(dirname "$header")/$included")
            [[ ! $included =~ $2 ]] || die "$header includes $included"
        done
    done
}

forbid saving '^adapters/'
forbid '. -maxdepth 1' '^(adapters|saving)/'
forbid detail '^([^/]*$|adapters/|saving/)'
forbid detail/storage '^detail/(sort|walk)/'
forbid detail/sort '^detail/(storage|walk)/'
forbid detail/slots '^detail/(sort|storage|walk)/'
forbid detail/support '^detail/(slots|sort|storage|walk)/'
