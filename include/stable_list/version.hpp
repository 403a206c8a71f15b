#ifndef STABLE_LIST_VERSION_HPP
#define STABLE_LIST_VERSION_HPP

// The library's version, and the check that the compiler is in C++17 mode or later.
//
// Invariant: CMake, Conan and vcpkg all get the version from the three numbers below.

#define STABLE_LIST_VERSION_MAJOR 1
#define STABLE_LIST_VERSION_MINOR 5
#define STABLE_LIST_VERSION_PATCH 0
#define STABLE_LIST_VERSION                                                                        \
    (STABLE_LIST_VERSION_MAJOR * 10000 + STABLE_LIST_VERSION_MINOR * 100 +                         \
     STABLE_LIST_VERSION_PATCH)

// MSVC stops compiling at an #error, but other compilers go on and print hundreds more errors. They
// do stop at a missing file, so for them the message is the name of a file to include.
#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 201703L
#if defined(_MSC_VER) && !defined(__clang__)
#error "stable_list needs C++17 or later: set the C++ Language Standard, or pass /std:c++17"
#else
#include <stable_list needs C++17 or later, so pass -std=c++17>
#endif
#endif

#endif // STABLE_LIST_VERSION_HPP
