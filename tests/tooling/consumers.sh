# A project elsewhere can use the library through FetchContent, find_package and pkg-config.
source "$(dirname "$0")/common.sh"

# A repository of the working tree, so that uncommitted changes are tested too.
mkdir origin
tar -C "$root" --exclude=./build --exclude=./.git -cf - . | tar -C origin -xf -
git -C origin init --quiet
git -C origin add --all
git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
    commit --quiet --message=test
cp -r "$root/tests/tooling/consumer" .

cmake -S consumer -B fetched -DBUILD_TESTING=ON -DFROM_GIT="file://$PWD/origin" \
    -DAT_COMMIT="$(git -C origin rev-parse HEAD)" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
cmake --build fetched
fetched/game
ctest --test-dir fetched -N | grep "Total Tests: 0" || die "tests leaked into the consumer"
grep -E -- ' -(W|f|D|O)' fetched/compile_commands.json && die "flags leaked into the consumer"
ls fetched/_deps | grep -v '^stable_list-' && die "something else was downloaded"
cmake --install fetched --prefix leaked
[[ ! -e leaked ]] || die "install rules leaked into the consumer"

cmake -S origin -B packaged -DSTABLE_LIST_BUILD_TESTS=OFF -DSTABLE_LIST_BUILD_EXAMPLES=OFF
cmake --install packaged --prefix installed
rm -rf origin packaged
mv installed moved
cmake -S consumer -B found -DCMAKE_PREFIX_PATH="$PWD/moved"
cmake --build found
found/game

# MSVC's linker is given the .natvis under any generator.
echo 'set(CMAKE_CXX_COMPILER_ID MSVC)' > as_msvc.cmake
cmake -S consumer -B posing -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_PROJECT_INCLUDE="$PWD/as_msvc.cmake"
grep -rqF "/NATVIS:$PWD/moved/share/stable_list/stable_list.natvis" posing || die "the linker lacks the .natvis"

command -v pkg-config > /dev/null || skip "pkg-config is missing; all else passed"
export PKG_CONFIG_PATH=$PWD/moved/share/pkgconfig
"$CXX" -std=c++17 $(pkg-config --cflags stable_list) consumer/game.cpp -o configured
./configured
IFS=. read -r major minor patch < <(pkg-config --modversion stable_list)
"$CXX" -std=c++17 $(pkg-config --cflags stable_list) -x c++ -fsyntax-only - <<END
#include <stable_list/fwd.hpp>
#if STABLE_LIST_VERSION != $major * 10000 + $minor * 100 + $patch
#error the header and the package disagree on the version
#endif
END
