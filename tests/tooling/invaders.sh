# A headless game that is saved by one process and resumed by another ends as an unbroken one does.
invaders=$1
source "$(dirname "$0")/common.sh"

"$invaders" --headless 900 unbroken
"$invaders" --headless 300 halfway
"$invaders" --headless 900 resumed halfway
cmp unbroken resumed
cmp -s unbroken halfway && die "nothing happened after the save"

head -c 500 halfway > cut
"$invaders" --headless 900 resumed cut 2> message && die "a cut save was accepted"
grep "cut: the snapshot is cut short" message
cmp unbroken resumed
