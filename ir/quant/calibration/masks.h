// Finds the inputs that are masks, so that their 0 and 1 are exact.
#pragma once

#include "ir/quant/state.h"

// Gives the limits 0 and 1 to each int32 or int64 input that is no index, if nothing says that it
// holds other numbers: not --input-range, not the samples, and without those not its scaling.
void quant_find_masks(const QuantState *state);
