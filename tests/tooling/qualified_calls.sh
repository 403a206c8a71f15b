# No template of ours calls a function by its bare name, which would also find the game's function
# of that name through the arguments. clang's syntax tree marks each such call.
source "$(dirname "$0")/common.sh"

# bare_calls: prints those in the source on standard input. Operators have to be found that way.
bare_calls() {
    clang++ -std=c++20 -I"$root/include" -x c++ -fsyntax-only -fno-color-diagnostics \
        -Xclang -ast-dump -Xclang -ast-dump-filter=stable_list - > tree
    sed -n "s/.*UnresolvedLookupExpr.* (ADL) = '\([a-z_0-9]*\)'.*/\1/p" tree | sort -u
}

planted='namespace stable_list { template <class T> void f(T t) { poison(t); } }'
[[ $(bare_calls <<< "$planted") == poison ]] || die "a planted call was not seen"

found=$(for header in "$root"/include/stable_list/adapters/*.hpp; do
    echo "#include \"$header\""
done | bare_calls | sed '/^\(to\|from\)_json$/d') # these two are meant to be the game's
[[ -z $found ]] || die "write these as detail::NAME:" $found
