// Rewrites of the float graph that leave its results alone, and let fixed point come closer to
// them.
#pragma once

#include "ir/quant/state.h"

// Comes before quant_lay_out. If a sample cannot be read, the rewrite is skipped, and calibration
// reports the error later.
bool quant_prepare_graph(const QuantState *state, GError **error);
