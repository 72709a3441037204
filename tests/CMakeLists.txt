# The folders here mirror those of the sources. Each that holds *_test.c files is one Criterion
# program and one CTest test, named after its path: frontend/onnx gives test_frontend_onnx and
# frontend_onnx. Code in support/ is shared by all of them.
# .ci/run repeats the tests with the label `sanitize` under ASan and UBSan.
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC compiler PkgConfig::CRITERION)
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" TOOL_PATH="${PROJECT_BINARY_DIR}/onnx2hw")

file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
list(TRANSFORM folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  string(REPLACE "/" "_" suite ${folder})
  file(GLOB suite_sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(test_${suite} ${suite_sources})
  target_link_libraries(test_${suite} PRIVATE test_support)
  add_test(NAME ${suite} COMMAND test_${suite})
  # The hardware's tests spend their time in simulators, which the sanitizers do not see.
  if(NOT suite MATCHES "^hw_")
    set_tests_properties(${suite} PROPERTIES LABELS sanitize)
  endif()
  if(ONNX2HW_FUZZ AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/fuzz.c)
    add_executable(fuzz_${suite} ${folder}/fuzz.c)
    target_link_libraries(fuzz_${suite} PRIVATE compiler -fsanitize=fuzzer)
  endif()
endforeach()

add_dependencies(test_api library waveforms)
target_compile_definitions(test_api PRIVATE
  LIBRARY_PATH="$<TARGET_FILE:library>" EXAMPLE_PATH="$<TARGET_FILE:waveforms>")

# Each *_test.py is one CTest test, whose argument is the tool: cli/advice_test.py is cli_advice.
set(TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "Python with the packages that the tests need")
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(script ${scripts})
  string(REPLACE "_test.py" "" name ${script})
  string(REPLACE "/" "_" name ${name})
  add_test(NAME ${name}
    COMMAND ${TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:onnx2hw>)
  set_tests_properties(${name} PROPERTIES LABELS python SKIP_RETURN_CODE 77)
  # These feed the readers and the quantizer, and spend little time in other programs.
  if(name MATCHES "^(frontend_|ir_|cli_clipping)")
    set_property(TEST ${name} APPEND PROPERTY LABELS sanitize)
  endif()
endforeach()

get_directory_property(all_tests TESTS)
set_property(TEST ${all_tests} PROPERTY ENVIRONMENT
  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support/python
  # The tests share one build of Verilator's runtime, and leave the user's cache alone.
  XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache
  # They run side by side, so a thread that spins while it waits takes time from another test.
  OMP_WAIT_POLICY=passive)

# Tests that run simulators or Yosys take longest. They start first, so that none ends up alone.
set(slow_tests ${all_tests})
list(FILTER slow_tests INCLUDE REGEX "^(hw_|sim_|synth_|api_random)|_(formats|driver)$")
set_property(TEST ${slow_tests} PROPERTY COST 100)
