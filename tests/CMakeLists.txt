find_package(doctest QUIET)
if(NOT doctest_FOUND)
  message(NOTICE "doctest is not installed: downloading 2.4.12")
  include(FetchContent)
  FetchContent_Declare(doctest GIT_REPOSITORY https://github.com/doctest/doctest.git
                       GIT_TAG v2.4.12 GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(doctest)
  add_library(doctest::doctest INTERFACE IMPORTED)
  target_include_directories(doctest::doctest INTERFACE ${doctest_SOURCE_DIR})
endif()

add_library(test_settings INTERFACE)
target_link_libraries(test_settings INTERFACE stable_list_strict)
target_include_directories(test_settings INTERFACE .)
target_compile_definitions(test_settings INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           GOLDEN_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/golden")

option(STABLE_LIST_TEST_EVERY_KIND "Run each typed test over four option sets, not one" OFF)
if(STABLE_LIST_TEST_EVERY_KIND)
  target_compile_definitions(test_settings INTERFACE TEST_EVERY_KIND)
endif()

# Files that are compiled as one share their template instances, which are most of the work.
function(compile_together target group)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
endfunction()

add_library(test_support OBJECT support/main.cpp support/counting_new.cpp)
target_link_libraries(test_support PUBLIC test_settings doctest::doctest)
if(CMAKE_SYSTEM_NAME STREQUAL Linux) # for a thread with a small stack
  target_link_options(test_support PUBLIC -pthread)
endif()

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_subdirectory(fuzz)
endif()

# One program for all; ctest runs it once a file, so that a failure names its promise.
file(GLOB unit_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     promises/*_test.cpp list/*_test.cpp loops/*_test.cpp tables/*_test.cpp saving/*_test.cpp fuzz/*_test.cpp)
list(REMOVE_ITEM unit_sources promises/threads_test.cpp loops/ranges_test.cpp) # programs of their own
stable_list_program(unit_tests ${unit_sources} fuzz/loading.cpp fuzz/operations.cpp)
compile_together(unit_tests units ${unit_sources} fuzz/loading.cpp)
target_link_libraries(unit_tests PRIVATE test_support)
if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_library(plugin_types SHARED saving/plugin_types.cpp)
  target_link_libraries(plugin_types PRIVATE test_settings)
  set_target_properties(plugin_types PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(unit_tests PRIVATE plugin_types)
  target_compile_definitions(unit_tests PRIVATE TEST_PLUGIN)
endif()
foreach(source IN LISTS unit_sources)
  string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" suite ${source})
  string(REPLACE "/" "?" pattern ${source}) # for either kind of slash
  if(WIN32) # one object file for all would overflow the table of section names
    get_filename_component(folder ${source} DIRECTORY)
    compile_together(unit_tests ${folder} ${source})
  endif()
  add_test(NAME ${suite} COMMAND unit_tests --source-file=*${pattern})
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

if(cxx_std_20 IN_LIST CMAKE_CXX_COMPILE_FEATURES)
  stable_list_program(ranges_test loops/ranges_test.cpp)
  target_link_libraries(ranges_test PRIVATE test_support)
  target_compile_features(ranges_test PRIVATE cxx_std_20)
  add_test(NAME ranges COMMAND ranges_test)
endif()

if(CMAKE_CXX_FLAGS MATCHES "sanitize=address")
  stable_list_program(no_poison_test builds/no_poison_test.cpp list/whole_list_test.cpp)
  target_link_libraries(no_poison_test PRIVATE test_support)
  target_compile_definitions(no_poison_test PRIVATE STABLE_LIST_NO_POISON)
  add_test(NAME no_poison COMMAND no_poison_test)
endif()

set(example_sources examples/invaders_test.cpp examples/actors_test.cpp)
stable_list_program(example_tests ${example_sources})
compile_together(example_tests examples ${example_sources})
target_link_libraries(example_tests PRIVATE test_support)
foreach(game invaders actors)
  add_test(NAME ${game}_rules COMMAND example_tests --source-file=*${game}_test.cpp)
  set_tests_properties(${game}_rules PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

option(STABLE_LIST_TEST_GAME_FLAGS "Also test with the compiler flags that games ship with" ON)
if(STABLE_LIST_TEST_GAME_FLAGS)
  # The library's own assert, in the build that ships.
  stable_list_program(shipping_test builds/shipping_test.cpp loops/loops_test.cpp)
  target_link_libraries(shipping_test PRIVATE test_support)
  target_compile_definitions(shipping_test PRIVATE NDEBUG TEST_DEFAULT_ASSERT)
  target_compile_options(shipping_test PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O2>)
  add_test(NAME shipping COMMAND shipping_test)

  stable_list_program(every_option builds/every_option.cpp)
  if(NOT MSVC)
    target_compile_options(every_option PRIVATE -fno-exceptions -fno-rtti)
  endif()
  add_test(NAME without_exceptions_after_macros COMMAND every_option)
endif()

if(nlohmann_json_FOUND)
  set(json_sources adapters/json_test.cpp adapters/json_fields_test.cpp adapters/json_lifetimes_test.cpp adapters/json_nesting_test.cpp adapters/json_values_test.cpp adapters/json_whole_save_test.cpp fuzz/json.cpp)
  stable_list_program(json_test ${json_sources})
  if(NOT WIN32) # as above, one object file for all would be too large
    compile_together(json_test json ${json_sources})
  endif()
  target_link_libraries(json_test PRIVATE test_support nlohmann_json::nlohmann_json)
  # With this switch, nlohmann asserts that each child in a document points at its parent.
  target_compile_definitions(json_test PRIVATE JSON_DIAGNOSTICS=1)
  # With that switch, g++ 16 at -O2 gives a false warning inside nlohmann's `set_parents`.
  target_compile_options(json_test PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>)
  add_test(NAME json COMMAND json_test)
  if(UNIX AND NOT CMAKE_CROSSCOMPILING)
    add_library(plugin_codec SHARED adapters/plugin_codec.cpp)
    target_link_libraries(plugin_codec PRIVATE test_settings nlohmann_json::nlohmann_json)
    target_compile_definitions(plugin_codec PRIVATE JSON_DIAGNOSTICS=1)
    set_target_properties(plugin_codec PROPERTIES CXX_VISIBILITY_PRESET hidden)
    target_link_libraries(json_test PRIVATE plugin_codec)
    target_compile_definitions(json_test PRIVATE TEST_PLUGIN)
  endif()
endif()

if(STABLE_LIST_TEST_GAME_FLAGS AND nlohmann_json_FOUND AND NOT MSVC)
  stable_list_program(json_game_flags_test adapters/json_game_flags_test.cpp)
  target_link_libraries(json_game_flags_test PRIVATE test_settings nlohmann_json::nlohmann_json)
  if(cxx_std_20 IN_LIST CMAKE_CXX_COMPILE_FEATURES)
    target_compile_features(json_game_flags_test PRIVATE cxx_std_20) # for u8string
  endif()
  target_compile_options(json_game_flags_test PRIVATE -O1 -ffast-math -fno-exceptions)
  add_test(NAME json_with_game_flags COMMAND json_game_flags_test)
endif()

find_package(cereal QUIET)
if(TARGET cereal::cereal)
  stable_list_program(cereal_test adapters/cereal_test.cpp)
  target_link_libraries(cereal_test PRIVATE test_support cereal::cereal)
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=.*undefined") # RapidJSON adds to a null pointer
    target_compile_options(cereal_test PRIVATE -fno-sanitize=pointer-overflow)
  endif()
  add_test(NAME cereal COMMAND cereal_test)
else()
  message(NOTICE "cereal is not installed: leaving out its tests")
endif()

find_package(Threads)
if(Threads_FOUND AND NOT EMSCRIPTEN)
  stable_list_program(threads_test promises/threads_test.cpp)
  target_link_libraries(threads_test PRIVATE test_support Threads::Threads)
  add_test(NAME threads COMMAND threads_test)
endif()

# add_output_test(NAME EXPECTED PROGRAM [ARGUMENT...]): the program must print the file EXPECTED.
function(add_output_test name expected program)
  if(TARGET ${program})
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
      "-DRUN=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:${program}>;${ARGN}"
      -DEXPECTED=${expected} -P ${CMAKE_CURRENT_SOURCE_DIR}/tooling/expect_output.cmake)
  endif()
endfunction()

set(expected ${CMAKE_CURRENT_SOURCE_DIR}/expected)
add_output_test(example_stage ${expected}/stage.txt stage)
add_output_test(example_actors ${expected}/actors.txt actors)
add_output_test(example_layers ${expected}/layers.txt layers)
add_output_test(example_tiles ${expected}/tiles.txt tiles)
add_output_test(example_scene ${expected}/scene.txt
                scene ${PROJECT_SOURCE_DIR}/examples/scene/village.json)
add_output_test(example_scene_from_windows ${expected}/scene.txt
                scene ${CMAKE_CURRENT_SOURCE_DIR}/golden/village_from_windows.json)
if(TARGET hot_reload)
  add_test(NAME example_hot_reload COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/tooling/hot_reload.sh
           $<TARGET_FILE:hot_reload> $<TARGET_FILE:game_1> $<TARGET_FILE:game_2>)
endif()

if(TARGET invaders AND UNIX)
  add_test(NAME example_invaders
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/tooling/invaders.sh $<TARGET_FILE:invaders>)
endif()

# These try the project as a user's compiler and CMake see it, so once is enough.
option(STABLE_LIST_TEST_TOOLING "Also test packaging and compiler diagnostics" ${UNIX})
if(STABLE_LIST_TEST_TOOLING AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME single_header_is_current
           COMMAND ${CMAKE_COMMAND} -DCHECK=ON -P ${PROJECT_SOURCE_DIR}/cmake/single_header.cmake)
  include(tooling/doc_blocks.cmake)
  find_program(PYTHON3 python3)
  if(PYTHON3)
    add_test(NAME reference_signatures
             COMMAND ${PYTHON3} ${CMAKE_CURRENT_SOURCE_DIR}/tooling/reference_signatures.py)
  else()
    message(NOTICE "python3 is not installed: leaving out the check of the reference")
  endif()
  foreach(script copied_header consumers debuggers pointer_compare)
    add_test(NAME ${script} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/tooling/${script}.sh)
    set_tests_properties(${script} PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER}
                         SKIP_RETURN_CODE 77)
  endforeach()
endif()
