# Builds and runs the branches that only MSVC takes, with clang posing as it. The standard headers
# come first, as this system's would not survive the pose.
source "$(dirname "$0")/common.sh"

{
    grep -E '^#include <[a-z_]+>$' "$root/include/stable_list.hpp"
    printf '%s\n' '#include <xmmintrin.h>' '#undef __GNUC__' '#undef __clang__' \
        '#define _MSC_VER 1930' '#define _M_X64 100' '#define _MSVC_LANG LANGUAGE'
} > pose.hpp
pose=(clang++ "${strict[@]}" -Wno-language-extension-token -Wno-keyword-macro -fms-extensions
      -fdelayed-template-parsing -include pose.hpp -I"$root/include" "$root/tests/builds/every_option.cpp")

[[ $(uname -m) == x86_64 ]] || exit 0
"${pose[@]}" -DLANGUAGE=201703L -S -o posed.s
grep -q prefetcht0 posed.s || die "there is no prefetch"
clang++ posed.s -o posed
./posed

"${pose[@]}" -DLANGUAGE=201402L -fsyntax-only 2> errors && die "C++14 was accepted"
grep -m1 error errors | grep -q '/std:c++17' || die "the first error does not name the option"
