// FINN stores all tensors as floats, and notes in the graph's annotations which hold integers.
#pragma once

#include "frontend/onnx/importer.h"

// Gives the inputs and weights that the file notes as integers their quantizers, so that the design
// uses just those integers. Call it once the inputs have their values.
void apply_finn_types(Importer *im);
