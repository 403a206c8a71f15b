# Settings for this project's own tests, examples and benchmarks. None reaches a consumer.

option(STABLE_LIST_WERROR "Treat warnings in this project's programs as errors" OFF)

# Without an explicit standard, tools that read compile_commands.json fall back on their own.
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

add_library(stable_list_strict INTERFACE)
target_link_libraries(stable_list_strict INTERFACE stable_list::stable_list)
if(MSVC)
  target_compile_options(stable_list_strict INTERFACE /W4 /permissive- /bigobj /utf-8)
else()
  target_compile_options(stable_list_strict INTERFACE
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast
    $<$<BOOL:${STABLE_LIST_WERROR}>:-Werror>)
endif()

function(stable_list_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE stable_list_strict)
endfunction()

find_package(nlohmann_json 3.9 QUIET)
if(NOT nlohmann_json_FOUND)
  message(NOTICE "nlohmann_json is not installed: leaving out the JSON tests and the scene example")
endif()
