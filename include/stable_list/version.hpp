#ifndef STABLE_LIST_VERSION_HPP
#define STABLE_LIST_VERSION_HPP

// CMake, Conan and vcpkg get the version from here.
#define STABLE_LIST_VERSION_MAJOR 1
#define STABLE_LIST_VERSION_MINOR 3
#define STABLE_LIST_VERSION_PATCH 0
#define STABLE_LIST_VERSION                                                                        \
    (STABLE_LIST_VERSION_MAJOR * 10000 + STABLE_LIST_VERSION_MINOR * 100 +                         \
     STABLE_LIST_VERSION_PATCH)

// Only MSVC stops at an #error. A missing file stops the others, before hundreds more follow.
#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 201703L
#if defined(_MSC_VER) && !defined(__clang__)
#error "stable_list needs C++17 or later: set the C++ Language Standard, or pass /std:c++17"
#else
#include <stable_list needs C++17 or later, so pass -std=c++17>
#endif
#endif

#endif // STABLE_LIST_VERSION_HPP
