# Looks for code that MSVC is known to refuse or warn of:
# - Under /std:c++17 without /permissive-, it parses lambdas in an old way. It is reported to compile
#   both arms of an `if constexpr` in one, and to treat a captured local constexpr as a variable.
# - At /W4 it warns of unreachable code (C4702) if an arm of an `if constexpr` returns, and another
#   `return` follows the whole statement.
source "$(dirname "$0")/common.sh"

ours='isExpansionInFileMatching("stable_list|planted")'
outer_constant='varDecl(isConstexpr(), hasLocalStorage(), unless(hasAncestor(lambdaExpr())))'
arm='compoundStmt(has(returnStmt()))'
# The statement and its `else if` arms, unless an ordinary `if` lies between.
returning_arm="ifStmt(isConstexpr(), has($arm), unless(hasAncestor(ifStmt(unless(isConstexpr())))))"
returning_if="ifStmt(isConstexpr(), anyOf($returning_arm, hasDescendant($returning_arm)))"

# suspects FILE: prints where it has any of these.
suspects() {
    clang-query "$1" -c 'set output diag' \
        -c "match ifStmt($ours, isConstexpr(), hasAncestor(lambdaExpr()))" \
        -c "match declRefExpr($ours, to($outer_constant), hasAncestor(lambdaExpr()))" \
        -c "match returnStmt($ours, hasParent(compoundStmt(has($returning_if))))" \
        -- -std=c++17 -I"$root/include" > matches 2>&1
    # clang-query succeeds on a file that does not compile, though it has seen only part of it.
    ! grep 'error: ' matches >&2 || die "$1 does not compile"
    sed -n 's/: note: "root" binds here//p' matches | sort -u
}

cat > planted.cpp <<'END'
template <class T> void f() { constexpr int n = 1; [&] { if constexpr (n > 0) {} }(); }
template <class T> int g() { if constexpr (sizeof(T) > 1) { return 1; } return 0; }
END
[[ $(suspects planted.cpp | wc -l) == 3 ]] || die "the planted patterns were not seen"

printf '#include "%s"\n' "$root"/include/stable_list/adapters/*.hpp > library.cpp
found=$(suspects library.cpp)
[[ -z $found ]] || die "MSVC may refuse these, or warn of them:" $found
