// The weights of a convolution: the C side of o2h_weights.
#pragma once

#include "export/units/unit.h"

// Sets the parameters of o2h_weights, and declares its memories with a blank image.
void conv_describe_weights(const Unit *unit, Instance *instance);
void conv_fill_weights(const Unit *unit, Image *image);

// For the paired form: takes from each channel's bias the products of weights that its sums hold.
void conv_remove_weight_pairs(const Unit *unit, int64_t *sum_bias);
