// The model's inputs: their sizes, from the file or from --input-shape, and which of their axes are
// the channels of an image. That decides the order in which an input is streamed.
#pragma once

#include "frontend/onnx/node_order.h"
#include "frontend/onnx/values/value.h"

typedef struct {
    const Onnx__ValueInfoProto *proto;
    const char *name;
    Dims dims;     // a rank of -1 is unknown, and so is a size of 0
    bool is_image; // then `axes` are its batch axis, its channels and its spatial axes
    int axes[MAX_RANK];
    // An input with one of these is no port.
    const char *state_output; // --state: the tensor that it takes from the frame before
    const char *value;        // --input-value: numbers between commas
} ModelInput;

static inline bool input_is_port(const ModelInput *input) {
    return !input->state_output && !input->value;
}

// The numbers of an --input-value, as doubles. NULL if the text is anything else.
GArray *parse_input_value(const char *text);

// The ModelInput of each input that the outputs need.
GArray *model_inputs(const Onnx__GraphProto *graph, const NodeOrder *order,
                     const ImportOptions *options, GError **error);

// The size of the first axis if all inputs but constants agree on it, else 1. With state it is 1
// too, since the samples are then frames of one stream.
int64_t common_batch(const GArray *inputs);

// A new set of the names of the graph's initializers, which old files also list as inputs.
GHashTable *initializer_names(const Onnx__GraphProto *graph);

// As the file declares it; NULL unless it is a tensor.
const Onnx__TypeProto__Tensor *declared_tensor(const Onnx__ValueInfoProto *proto);
