# Generates include/stable_list.hpp from include/stable_list/.
#   cmake -P cmake/single_header.cmake              write it
#   cmake -DCHECK=ON -P cmake/single_header.cmake   fail if it is out of date
cmake_minimum_required(VERSION 3.21)

get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)
set(sources "${root}/include/stable_list")
set(target "${root}/include/stable_list.hpp")

# Appends a source after those it includes, once each.
function(append_source path)
  get_property(done GLOBAL PROPERTY done)
  if(path IN_LIST done)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY done "${path}")

  file(READ "${path}" text)
  get_filename_component(directory "${path}" DIRECTORY)
  string(REGEX MATCHALL "#include \"[^\"]+\"" includes "${text}")
  foreach(include IN LISTS includes)
    string(REGEX REPLACE "#include \"(.+)\"" "\\1" name "${include}")
    get_filename_component(included "${directory}/${name}" ABSOLUTE)
    append_source("${included}")
  endforeach()

  string(REGEX REPLACE "(#include \"[^\"]+\"\n)+\n?" "" text "${text}")
  file(RELATIVE_PATH name "${root}/include" "${path}")
  set_property(GLOBAL APPEND_STRING PROPERTY body "\n// ======== ${name} ========\n\n${text}")
endfunction()

file(GLOB public_headers "${sources}/*.hpp" "${sources}/saving/*.hpp")
foreach(header IN ITEMS "${sources}/list.hpp" LISTS public_headers)
  append_source("${header}")
endforeach()

get_property(body GLOBAL PROPERTY body)
file(READ "${root}/LICENSE" licence)
set(generated "// StableList: an ordered list with stable handles that walks almost like an array.
// To see what it offers, search for \"class StableList\".
//
// GENERATED from include/stable_list/ by cmake/single_header.cmake. Do not edit.

/*
${licence}*/

#ifndef STABLE_LIST_HPP
#define STABLE_LIST_HPP
${body}
#endif // STABLE_LIST_HPP
")

set(current "")
if(EXISTS "${target}")
  file(READ "${target}" current)
endif()
if(NOT current STREQUAL generated)
  if(CHECK)
    message(FATAL_ERROR "include/stable_list.hpp is out of date: run cmake -P cmake/single_header.cmake")
  endif()
  file(WRITE "${target}" "${generated}")
endif()
