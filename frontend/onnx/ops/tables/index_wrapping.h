// Keras writes where(i < 0, i + rows, i) in front of each Gather, which does that itself.
#pragma once

#include "frontend/onnx/values/value.h"

// The indices without such arithmetic: that is, without element-wise nodes that together choose the
// same row for every valid index.
const Value *without_index_wrapping(Importer *im, const Value *indices, int rows);
