# Generates the protobuf-c bindings of the system's onnx.proto. Sets `onnx_bindings`.
find_program(PROTOC_C protoc-c REQUIRED)
find_path(ONNX_PROTO_DIR onnx.proto PATH_SUFFIXES onnx REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
set(onnx_bindings ${generated}/onnx.pb-c.c ${generated}/onnx.pb-c.h)
add_custom_command(
  OUTPUT ${onnx_bindings}
  COMMAND ${PROTOC_C} --proto_path=${ONNX_PROTO_DIR} --c_out=${generated} onnx.proto
  DEPENDS ${ONNX_PROTO_DIR}/onnx.proto
  VERBATIM)
