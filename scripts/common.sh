# Shared by the scripts: go to the project's root, and get what is missing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

cores=${JOBS:-$(getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)}

# apt_install PACKAGE...: installs those that are missing. Fails where apt cannot be used.
apt_install() {
    command -v apt-get >/dev/null || return 1
    local missing=() package as_root=(env DEBIAN_FRONTEND=noninteractive)
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        sudo -n true 2>/dev/null || return 1
        as_root=(sudo "${as_root[@]}")
    fi
    echo "Installing with apt: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_packages PACKAGE...: as apt_install, but says what to do if that fails.
need_packages() {
    apt_install "$@" || echo "Could not use apt. Going on, but this needs the equivalent of: $*" >&2
}

# need_program PROGRAM PACKAGE
need_program() {
    command -v "$1" >/dev/null || apt_install "$2" || {
        echo "$1 is missing. Install it (Debian: $2) and run this again." >&2
        exit 1
    }
}

# conda_install NAME PACKAGE: puts a conda-forge package in build/conda/NAME. Fails without micromamba.
conda_install() {
    [[ -d build/conda/$1/conda-meta ]] || { command -v micromamba >/dev/null &&
        micromamba create --yes --quiet --prefix "$PWD/build/conda/$1" --channel conda-forge "$2"; }
}

has_header() {
    echo "#include <$1>" | "${CXX:-c++}" -std=c++17 -x c++ -E - >/dev/null 2>&1
}

need_build_tools() {
    need_program "${CXX:-c++}" g++
    need_program cmake cmake
    if command -v ninja >/dev/null; then
        export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    else
        need_program make make
    fi
}

# build_preset PRESET [CMAKE ARGUMENT...]
build_preset() {
    cmake --preset "$@" --log-level=NOTICE >/dev/null
    cmake --build --preset "$1" --parallel "$cores"
}
