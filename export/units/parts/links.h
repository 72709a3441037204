// What joins units: o2h_fifo, o2h_fork and o2h_gearbox. They have the ports of a unit.
#pragma once

#include "export/units/unit.h"

// Cycles from taking a beat to offering it, wherever the FIFO's memory is built.
enum { FIFO_LATENCY = 3 };

void fifo_describe(Instance *instance, int64_t width, int64_t depth);

// The two parts of a FIFO, for other templates: an o2h_credits, and an o2h_fifo_store, whose style
// goes into NAME_STYLE.
void credits_describe(Instance *instance, int64_t count);
void fifo_store_describe(Instance *instance, const char *name, int64_t width, int64_t depth);

// Both of them, which is a whole o2h_fifo.
void fifo_parts_describe(Instance *instance, const char *name, int64_t width, int64_t depth);

void fork_describe(Instance *instance, int64_t width, int outputs);

// Both periods must divide the frame. With both sides willing, it runs at the rate of the slower.
void gearbox_describe(Instance *instance, int bits, Beat in, Beat out);

// Cycles from taking the beat that completes an output to offering that output.
int gearbox_latency(Beat in, Beat out);
