cmake_minimum_required(VERSION 3.18)
project(onnx2hw VERSION 0.1.0 LANGUAGES C)

option(ONNX2HW_TESTS "Build the tests" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Werror)
add_compile_definitions(_XOPEN_SOURCE=700 ONNX2HW_VERSION="${PROJECT_VERSION}")

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  glib-2.0 gio-2.0 jansson libprotobuf-c libzip libpng libjpeg openblas)

include(cmake/onnx_bindings.cmake)
include(cmake/templates.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ir/*.c frontend/*.c export/*.c sim/*.c cli/*.c)
list(FILTER sources EXCLUDE REGEX "/templates/|/cli/main\\.c$")
add_library(compiler STATIC ${sources} ${onnx_bindings} ${template_table})
target_include_directories(compiler PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(compiler SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(compiler PUBLIC PkgConfig::LIBRARIES OpenMP::OpenMP_C m)

add_executable(onnx2hw cli/main.c)
target_link_libraries(onnx2hw PRIVATE compiler)

if(ONNX2HW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
