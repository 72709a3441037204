// What the quantized operators of other tools share with those of quantized.c.
#pragma once

#include "frontend/onnx/values/value.h"

// The real numbers that the input at `index` stands for, by the scale and the optional zero point
// at the two other indices. They may vary along `axis`.
const Value *dequantized_input(Importer *im, int index, int scale_index, int zero_index,
                               int64_t axis);
