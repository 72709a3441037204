// Compiles a graph for the shared engine of an existing design, so that its bitstream serves.
#pragma once

#include "export/schedule/mixed/mixture.h"

// For the engine of the context's `reused`. The error says what that lacks.
Mixture *mixture_for_reuse(MixContext *context, Shortfall *shortfall, GError **error);
