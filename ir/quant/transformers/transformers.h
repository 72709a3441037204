// Rewrites attention and normalisation into forms that fixed point follows well and that take few
// passes (docs/attention.md). The float model's results stay the same, but for its rounding.
#pragma once

#include "ir/samples.h"

// `is_typical` says that the samples stand for the data, and are no made-up patterns. Fails if the
// graph holds a minus infinity that is no mask of attention.
bool prepare_transformers(Graph *graph, const Samples *samples, bool is_typical, GError **error);
