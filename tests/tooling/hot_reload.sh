# Usage: hot_reload.sh HOST FIRST_BUILD SECOND_BUILD. Replaces the library under a running host.
source "$(dirname "$0")/common.sh"

cp "$2" game.so
mkfifo keys screen
"$1" game.so < keys > screen 2> errors &
exec 3> keys 4< screen

frame() {
    echo >&3
    while read -r -t 20 line <&4 || die "the host stopped"; do
        echo "$line" >> printed
        [[ $line != *"at x ="* ]] || break
    done
}

frame
cp "$3" game.so
frame
echo "a link that failed" > game.so
frame
cp "$2" game.so
frame
is_elf=false # only there can the host tell that the linker is still writing
[[ $(head -c 4 "$3" | tail -c 3) != ELF ]] || is_elf=true
for bytes in 40 5000 $(($(wc -c < "$3") / 2)); do
    $is_elf || bytes=$((bytes % 32 + 1)) # too short for any loader to accept
    head -c "$bytes" "$3" > game.so
    frame
done
exec 3>&-
cat <&4 >> printed
wait $!
diff printed "$root/tests/expected/hot_reload.txt"
grep -q "cannot open game.so" errors || die "the broken library was not reported"
! $is_elf || grep -q "only partly written" errors || die "the half-written library was not reported"
