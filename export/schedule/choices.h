// The ways to build one layer within a number of cycles per frame.
#pragma once

#include "export/schedule/problem.h"

// Estimates what a plan takes, with its store and the gearboxes that its lanes call for.
Choice layer_weigh(const Problem *problem, const Layer *layer, const Plan *plan,
                   bool lut_multipliers);

// Infinite if no plan is fast enough.
double layer_least_dsps(const Problem *problem, const Layer *layer, int64_t cycles);

// What a choice for a layer must keep within.
typedef struct {
    int64_t cycles;
    double dsps;
    int tile_pixels; // 0 allows any
} ChoiceLimits;

// A GArray of Choice, in which each takes more DSPs than the one before it and has a lower price.
GArray *layer_choices(const Problem *problem, const Layer *layer, ChoiceLimits limits);

// Drops each choice that has too many DSPs, or that another beats in both DSPs and price, and puts
// the others in that order.
void choices_keep_frontier(GArray *choices, Prices prices, double most_dsps);
