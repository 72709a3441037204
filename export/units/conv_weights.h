// The C side of o2h_weights, with the words laid out for o2h_array.
#pragma once

#include "export/units/unit.h"

// The parameter that names the weights' image. With loadable weights the image goes into the blob.
#define WEIGHTS_IMAGE "WEIGHTS_FILE"

void conv_describe_weights(const Unit *unit, int weight_bits, Instance *instance);

// Takes from each channel's `sum_bias` the products of paired weights that o2h_pair_array leaves in
// its sums.
void conv_remove_weight_pairs(const Unit *unit, int64_t *sum_bias);
