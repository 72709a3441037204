// ONNX files to the float graph. Nothing outside this folder knows protobuf.
#pragma once

#include "ir/graph.h"

// The lists end with NULL, or are NULL. All zero gives the defaults.
typedef struct {
    char **input_shapes; // "[NAME=]1x3x224x224"
    char **stop_at;      // tensors that become the outputs
    char **ignore;       // layers, by first output, that pass their input through
    bool transpose;      // swap the two spatial axes in the whole graph
} ImportOptions;

// The graph is verified but not simplified. An error lists every obstacle, not only the first.
Graph *onnx_import(const char *path, const ImportOptions *options, GError **error);

// A TensorProto file, converted to float.
typedef struct {
    char *name;
    int rank;
    int64_t dims[MAX_RANK];
    float *values;
} OnnxTensor;

// The caller frees `name` and `values`.
bool onnx_read_tensor(const char *path, OnnxTensor *tensor, GError **error);
