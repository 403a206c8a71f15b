# Runs RUN, and fails unless it succeeds and prints exactly the file EXPECTED.
execute_process(COMMAND ${RUN} OUTPUT_VARIABLE printed RESULT_VARIABLE status)
file(READ ${EXPECTED} expected)
string(REPLACE "\r" "" printed "${printed}")
if(NOT status EQUAL 0 OR NOT printed STREQUAL expected)
  message(FATAL_ERROR "exit status ${status}\n--- printed\n${printed}--- expected\n${expected}")
endif()
