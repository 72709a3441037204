// Says why a model cannot be built. Both set the error and return false.
#pragma once

#include "export/schedule/network.h"

// `smallest` is the smallest design, which exceeds the limits.
bool shortfall_explain(const Network *smallest, GError **error);

// Some layer has no plan that agrees with its pin.
bool shortfall_explain_pins(const Problem *problem, GError **error);
