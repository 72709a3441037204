// Lookups in constant tables by computed indices.
#pragma once

#include "frontend/onnx/values/value.h"

// The entries of a constant along its first axis, as Gather with axis 0 takes them.
const Value *value_embedding(Importer *im, const Value *table, const Value *indices);
