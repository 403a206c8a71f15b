find_package(benchmark REQUIRED)
find_path(BOOST_INTRUSIVE_DIR boost/intrusive/list.hpp)
find_path(PLF_COLONY_DIR plf_colony.h)

function(benchmark_program name)
  stable_list_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE benchmark::benchmark_main)
  foreach(rival BOOST_INTRUSIVE PLF_COLONY)
    if(${rival}_DIR)
      target_include_directories(${name} SYSTEM PRIVATE ${${rival}_DIR})
      target_compile_definitions(${name} PRIVATE HAVE_${rival})
    endif()
  endforeach()
endfunction()

benchmark_program(benchmarks frame.cpp edits.cpp reads.cpp sorts.cpp costs.cpp)

benchmark_program(debug_benchmarks debug_frame.cpp)
target_compile_options(debug_benchmarks PRIVATE -O0 -UNDEBUG)
