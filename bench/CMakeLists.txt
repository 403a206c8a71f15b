find_package(benchmark REQUIRED)
find_path(BOOST_INTRUSIVE_DIR boost/intrusive/list.hpp)
find_path(PLF_COLONY_DIR plf_colony.h)
find_path(ENTT_DIR entt/entity/registry.hpp)

function(benchmark_program name)
  stable_list_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE benchmark::benchmark_main)
  foreach(rival BOOST_INTRUSIVE PLF_COLONY ENTT)
    if(${rival}_DIR)
      target_include_directories(${name} SYSTEM PRIVATE ${${rival}_DIR})
      target_compile_definitions(${name} PRIVATE HAVE_${rival})
    endif()
  endforeach()
endfunction()

# These need nothing newer than 1.0, so that they can race it.
set(workloads bullets.cpp edits.cpp frame.cpp slowest_call.cpp snapshots.cpp sorts.cpp unordered.cpp
              walks.cpp)
benchmark_program(benchmarks ${workloads} costs.cpp positions.cpp)
benchmark_program(memory_benchmarks memory.cpp ../tests/support/counting_new.cpp)

benchmark_program(debug_benchmarks debug_frame.cpp)
target_compile_options(debug_benchmarks PRIVATE -O0 -UNDEBUG)

set(STABLE_LIST_BASELINE "" CACHE PATH "A folder with another version's stable_list.hpp, to race")
if(STABLE_LIST_BASELINE)
  benchmark_program(baseline_benchmarks ${workloads})
  benchmark_program(baseline_debug_benchmarks debug_frame.cpp)
  target_compile_options(baseline_debug_benchmarks PRIVATE -O0 -UNDEBUG)
  foreach(program baseline_benchmarks baseline_debug_benchmarks)
    target_include_directories(${program} BEFORE PRIVATE ${STABLE_LIST_BASELINE})
  endforeach()
endif()
