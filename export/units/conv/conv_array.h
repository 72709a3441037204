// The C side of a convolution's form and its o2h_array.
#pragma once

#include "export/units/unit.h"

// Sets their parameters, and declares their multipliers and other logic.
void conv_describe_array(const Unit *unit, Instance *instance);
