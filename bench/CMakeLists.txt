find_package(benchmark REQUIRED)
find_package(cereal REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(BOOST_INTRUSIVE_DIR boost/intrusive/list.hpp)
find_path(PLF_COLONY_DIR plf_colony.h)
find_path(ENTT_DIR entt/entity/registry.hpp)

function(benchmark_program name)
  stable_list_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE benchmark::benchmark_main cereal::cereal nlohmann_json::nlohmann_json)
  foreach(rival BOOST_INTRUSIVE PLF_COLONY ENTT)
    if(${rival}_DIR)
      target_include_directories(${name} SYSTEM PRIVATE ${${rival}_DIR})
      target_compile_definitions(${name} PRIVATE HAVE_${rival})
    endif()
  endforeach()
endfunction()

# These need nothing newer than 1.2, so that they can race it.
set(workloads actors.cpp bullets.cpp calls.cpp edits.cpp frame.cpp slowest_call.cpp snapshots.cpp sorts.cpp
              unordered.cpp walks.cpp groups.cpp positions.cpp rollback.cpp scenes.cpp)
benchmark_program(benchmarks ${workloads} costs.cpp fields.cpp)
# A unity build is quicker, but would change what is inlined. It suits a run that times nothing.
set_target_properties(benchmarks PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
benchmark_program(memory_benchmarks memory.cpp ../tests/support/counting_new.cpp)

benchmark_program(debug_benchmarks debug.cpp)
target_compile_options(debug_benchmarks PRIVATE -O0 -UNDEBUG)

set(STABLE_LIST_BASELINE "" CACHE PATH "A folder with another version's stable_list.hpp, to race")
if(STABLE_LIST_BASELINE)
  benchmark_program(baseline_benchmarks ${workloads})
  benchmark_program(baseline_debug_benchmarks debug.cpp)
  target_compile_options(baseline_debug_benchmarks PRIVATE -O0 -UNDEBUG)
  foreach(program baseline_benchmarks baseline_debug_benchmarks)
    target_include_directories(${program} BEFORE PRIVATE ${STABLE_LIST_BASELINE})
  endforeach()
endif()
