name: Test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test

  macos_and_msvc:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cmake --preset dev -DSTABLE_LIST_TEST_TOOLING=OFF
      - run: cmake --build --preset dev --parallel 3
      - run: ctest --preset dev
