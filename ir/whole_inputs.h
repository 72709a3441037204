// Inputs that hold whole numbers: indices into tables, masks, and narrow integer types. Their codes
// are exact, with a scale of 1.
//
// Indices and masks also have limits (Port.limits), and data outside those is an error. Clipping
// it, as other data is clipped, would silently read another row.
#pragma once

#include "ir/graph.h"

// Whether the input holds only whole numbers. If so, `low` and `high` get the least and greatest.
bool port_whole_numbers(const Port *port, int *low, int *high);

// Gives the port a copy of the limits of each element of its node, in as few entries as will do.
void port_set_limits(Port *port, const WholeLimits *limits, int64_t count);

// The limits of the element at `position` in the node's tensor. The port must have limits.
static inline WholeLimits port_limits_at(const Port *port, int64_t position) {
    return port->limits[position % port->limit_count];
}

// Checks a tensor against the port's limits, if it has any, and turns indices that count from the
// end into the rows that they mean. `sample` is for the message.
bool port_accept_tensor(const Port *port, float *tensor, int64_t sample, GError **error);

// Moves each value of a made-up sample, in the model's order, to the nearest that the limits allow.
void port_make_valid(const Port *port, float *sample);
