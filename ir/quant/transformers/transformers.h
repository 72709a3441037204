// Rewrites attention and normalisation into forms that fixed point follows well and that take few
// passes (docs/attention.md). The float model's results stay the same, but for its rounding.
#pragma once

#include "ir/quant/state.h"

// `samples` are those for calibration, or made-up patterns. Fails if the graph holds a minus
// infinity that is no mask of attention.
bool prepare_transformers(const QuantState *state, const Samples *samples, GError **error);
