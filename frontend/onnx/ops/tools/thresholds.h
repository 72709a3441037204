// FINN's MultiThreshold: a count of the thresholds that a value reaches.
#pragma once

#include "frontend/onnx/values/value.h"

// `x` has its channels last. `thresholds` is a constant with one row, or one for each channel. The
// result is scale * count + bias.
const Value *value_thresholded(Importer *im, const Value *x, const Value *thresholds, double scale,
                               double bias);
