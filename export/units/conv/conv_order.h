// What puts the results of tiles back in pixel order: the C side of o2h_pixel_order, and of the
// o2h_row_pairs behind it if a tile has two rows.
#pragma once

#include "export/units/conv/conv_form.h"

// Cycles through them.
int conv_order_latency(const ConvPlan *conv);

// Sizes them to hold unit->out_capacity.
void conv_describe_order(const Unit *unit, Instance *instance);
