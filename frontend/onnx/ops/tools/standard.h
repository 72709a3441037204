// Other tools' operators are mostly a standard one with its inputs rearranged, or with more work
// before and after it. They import that part by the standard operator's own row.
#pragma once

#include "frontend/onnx/ops/computing.h"

// Imports the node as if it were ONNX's operator `name` with these inputs, of which optional ones
// may be NULL. The operator reads the node's attributes, and sets its outputs after the first.
const Value *import_as(Importer *im, const char *name, const Value *const *inputs, int count);
#define IMPORT_AS(im, name, ...)                                                                   \
    import_as(im, name, (const Value *[]){__VA_ARGS__},                                            \
              G_N_ELEMENTS(((const Value *[]){__VA_ARGS__})))

// The row of one of ONNX's operators, or NULL.
const OnnxOperator *standard_row(const char *name);

// NULL if the input is left out.
const Value *optional_input(Importer *im, int index);
// `x` plus the input, unless that is left out.
const Value *plus_input(Importer *im, const Value *x, int index);

// A constant vector from a list of floats, or NULL if the attribute is absent or empty.
const Value *floats_attribute(Importer *im, const char *name);

// Between channels last and ONNX's order, in which they follow the batch.
const Value *to_channels_first(Importer *im, const Value *x);
const Value *to_channels_last(Importer *im, const Value *x);
