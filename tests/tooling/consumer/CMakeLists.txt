cmake_minimum_required(VERSION 3.21)
project(game CXX)
include(CTest)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(stable_list GIT_REPOSITORY ${FROM_GIT} GIT_TAG ${AT_COMMIT})
  FetchContent_MakeAvailable(stable_list)

  get_directory_property(targets DIRECTORY ${stable_list_SOURCE_DIR} BUILDSYSTEM_TARGETS)
  get_directory_property(subdirectories DIRECTORY ${stable_list_SOURCE_DIR} SUBDIRECTORIES)
  if(NOT targets STREQUAL "stable_list" OR subdirectories)
    message(FATAL_ERROR "expected one target, got: ${targets} ${subdirectories}")
  endif()
else()
  # Pose as another architecture, which the version file must accept.
  set(real_pointer_size ${CMAKE_SIZEOF_VOID_P})
  set(CMAKE_SIZEOF_VOID_P 2)
  find_package(stable_list 1.0 REQUIRED)
  set(CMAKE_SIZEOF_VOID_P ${real_pointer_size})
endif()

add_executable(game game.cpp)
target_link_libraries(game PRIVATE stable_list::stable_list)

get_target_property(carried stable_list::stable_list INTERFACE_SOURCES)
if(NOT carried MATCHES "stable_list.natvis")
  message(FATAL_ERROR "the target does not carry the .natvis")
endif()
