cmake_minimum_required(VERSION 3.21)

include(cmake/version.cmake)
project(stable_list VERSION ${version} LANGUAGES CXX
        DESCRIPTION "An ordered list with stable handles that walks almost like an array")

option(STABLE_LIST_BUILD_TESTS "Build the tests (needs doctest)" ${PROJECT_IS_TOP_LEVEL})
option(STABLE_LIST_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(STABLE_LIST_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)
option(STABLE_LIST_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})

add_library(stable_list INTERFACE)
add_library(stable_list::stable_list ALIAS stable_list)
target_include_directories(stable_list INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(stable_list INTERFACE cxx_std_17)
# Visual Studio's generators pick this up from a target's sources. Under Ninja, the linker must be told.
set(natvis ${PROJECT_SOURCE_DIR}/debuggers/stable_list.natvis)
target_sources(stable_list INTERFACE $<BUILD_INTERFACE:${natvis}>)
target_link_options(stable_list INTERFACE "$<BUILD_INTERFACE:$<$<CXX_COMPILER_ID:MSVC>:/NATVIS:${natvis}>>")

if(STABLE_LIST_INSTALL)
  include(cmake/install.cmake)
endif()

if(STABLE_LIST_BUILD_TESTS OR STABLE_LIST_BUILD_EXAMPLES OR STABLE_LIST_BUILD_BENCHMARKS)
  include(cmake/programs.cmake)
endif()
if(STABLE_LIST_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(STABLE_LIST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(STABLE_LIST_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
