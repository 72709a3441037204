// The graph's inputs and outputs. The model's layouts become the strides of their ports.
#pragma once

#include "frontend/onnx/inputs.h"

// Adds the input's node and port, and defines its tensor.
void add_input_port(Importer *im, const ModelInput *input);
void add_output_port(Importer *im, const char *name);
