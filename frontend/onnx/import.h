// ONNX files to the float graph. Nothing outside this folder knows protobuf.
#pragma once

#include "ir/graph.h"

#include <jansson.h>

// The lists end with NULL, or are NULL. All zero gives the defaults.
typedef struct {
    char **input_shapes; // "[NAME=]1x3x224x224"
    char **stop_at;      // tensors that become the outputs
    char **ignore;       // layers, by first output, that pass their input through
    bool transpose;      // swap the two spatial axes in the whole graph
} ImportOptions;

// The graph is verified but not simplified. An error lists every obstacle, not only the first.
Graph *onnx_import(const char *path, const ImportOptions *options, GError **error);

// Returns what is in the file and what stands in the way of hardware, as docs/operators.md lists
// under "Inspecting a model". `*graph` is the whole graph, or else the part before the obstacles,
// or NULL. Only a file that cannot be read at all and wrong options are errors.
json_t *onnx_inspect(const char *path, const ImportOptions *options, Graph **graph, GError **error);

// Fails if such a description has obstacles, and lists them with the options that avoid them.
bool onnx_check_obstacles(const char *path, const json_t *description, GError **error);

// The supported operators as Markdown tables.
char *onnx_operator_tables(void);

// A TensorProto file, converted to float.
typedef struct {
    char *name;
    int rank;
    int64_t dims[MAX_RANK];
    float *values;
} OnnxTensor;

// The caller frees `name` and `values`.
bool onnx_read_tensor(const char *path, OnnxTensor *tensor, GError **error);
