# Each folder here that holds *_test.c files is one Criterion program, test_FOLDER, and one CTest
# test. Code in support/ is shared by all of them.
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC compiler PkgConfig::CRITERION)
target_compile_definitions(test_support PUBLIC
  SOURCE_DIR="${PROJECT_SOURCE_DIR}" TOOL_PATH="${PROJECT_BINARY_DIR}/onnx2hw")

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
list(TRANSFORM suites REPLACE "/.*" "")
list(REMOVE_DUPLICATES suites)
foreach(suite ${suites})
  file(GLOB suite_sources CONFIGURE_DEPENDS ${suite}/*.c)
  add_executable(test_${suite} ${suite_sources})
  target_link_libraries(test_${suite} PRIVATE test_support)
  add_test(NAME ${suite} COMMAND test_${suite})
  if(ONNX2HW_FUZZ AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${suite}/fuzz.c)
    add_executable(fuzz_${suite} ${suite}/fuzz.c)
    target_link_libraries(fuzz_${suite} PRIVATE compiler -fsanitize=fuzzer)
  endif()
endforeach()

# Each *_test.py is one CTest test, FOLDER_NAME, whose argument is the tool.
set(TEST_PYTHON /usr/bin/python3 CACHE FILEPATH "Python with the packages that the tests need")
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.py)
foreach(script ${scripts})
  string(REGEX REPLACE "(.*)/(.*)_test.py" "\\1_\\2" name ${script})
  add_test(NAME ${name}
    COMMAND ${TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:onnx2hw>)
  set_tests_properties(${name} PROPERTIES LABELS python
    ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli)
endforeach()
