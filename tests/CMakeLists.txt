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
endforeach()
