foreach(subject operations loading)
  add_library(check_${subject} OBJECT ${subject}.cpp)
  target_link_libraries(check_${subject} PUBLIC test_settings)

  add_library(entry_${subject} OBJECT entry.cpp)
  target_link_libraries(entry_${subject} PRIVATE test_settings)
  target_compile_definitions(entry_${subject} PRIVATE FUZZ_CHECK=check_${subject})

  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzz_${subject})
    target_link_libraries(fuzz_${subject} PRIVATE check_${subject} entry_${subject})
    target_link_options(fuzz_${subject} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
