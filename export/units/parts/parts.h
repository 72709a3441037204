// The C side of the small templates that several units are built from.
#pragma once

#include "export/units/unit.h"

// Adds the cost of an o2h_counter.
void counter_describe(Instance *instance, int64_t count);

// Adds the cost of a delay in flip-flops.
void delay_describe(Instance *instance, double bits, int stages);

// The same for an o2h_delay without a reset, which synthesis may turn into shift registers in LUTs.
void long_delay_describe(Instance *instance, double bits, int stages);

// Adds the cost of `copies` o2h_skew.
void skew_add_cost(Instance *instance, int64_t width, int64_t rank_bits, int copies);

// Describes an o2h_unpack of the input's codes in each lane. Sets the parameter `name` to the bits
// of a level, and returns them.
int unpack_describe(Instance *instance, const char *name, const Node *input, int lanes);

// An o2h_reduce_tree that finds the sum of `count` values of `bits` bits, or else their maximum.
int reduce_tree_latency(int count);
void reduce_tree_describe(Instance *instance, int count, int bits, bool sums, int copies);

// An o2h_channel_reduce that finds the sum of values of `bits` bits, or else their maximum.
int channel_reduce_latency(int lanes);
void channel_reduce_describe(Instance *instance, Beat beat, int bits, bool sums);
