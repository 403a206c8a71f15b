# Under /std:c++17 without /permissive-, MSVC parses lambdas in an old way. It is reported to compile
# both arms of an `if constexpr` in one, and to treat a captured local constexpr as a variable.
source "$(dirname "$0")/common.sh"

ours='isExpansionInFileMatching("stable_list|planted")'
outer_constant='varDecl(isConstexpr(), hasLocalStorage(), unless(hasAncestor(lambdaExpr())))'

# suspects FILE: prints where it has either.
suspects() {
    clang-query "$1" -c 'set output diag' \
        -c "match ifStmt($ours, isConstexpr(), hasAncestor(lambdaExpr()))" \
        -c "match declRefExpr($ours, to($outer_constant), hasAncestor(lambdaExpr()))" \
        -- -std=c++17 -I"$root/include" > matches 2>&1
    # clang-query succeeds on a file that does not compile, though it has seen only part of it.
    ! grep 'error: ' matches >&2 || die "$1 does not compile"
    sed -n 's/: note: "root" binds here//p' matches | sort -u
}

cat > planted.cpp <<'END'
template <class T> void f() { constexpr int n = 1; [&] { if constexpr (n > 0) {} }(); }
END
[[ $(suspects planted.cpp | wc -l) == 2 ]] || die "the planted patterns were not seen"

printf '#include "%s"\n' "$root"/include/stable_list/adapters/*.hpp > library.cpp
found=$(suspects library.cpp)
[[ -z $found ]] || die "move these out of their lambdas:" $found
