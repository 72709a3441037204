// The stages of graph_quantize, in the order in which it calls them.
#pragma once

#include "ir/quant/plan.h"

// layout.c: makes the plan's layers, after putting in the format changes that linking calls for.
void plan_lay_out(FormatPlan *plan);
void plan_free_layers(FormatPlan *plan);

// layout.c: gives every node fresh, linked grids.
void plan_link(FormatPlan *plan);

// widths.c: fills in how each tensor is held and whether it is shared.
void plan_find_holds(FormatPlan *plan);

// widths.c: the widths that the options ask for, or the defaults.
int plan_default_bits(const FormatPlan *plan, int option);
bool plan_choose_widths(FormatPlan *plan, GError **error);

// widths.c: gives each free grid its largest code.
void plan_apply_widths(FormatPlan *plan);

// bounds.c: each layer's bounds, and the ranges of the input ports if there are no samples.
bool plan_find_bounds(FormatPlan *plan, GError **error);

// bounds.c: what --input-range says of an input, or NULL.
const InputRange *plan_stated_range(const FormatPlan *plan, const Port *port);

// ranges.c: makes each free grid cover its channels.
void plan_cover_ranges(FormatPlan *plan);

// input_levels.c: settles the grids of inputs whose samples lie on few, evenly spaced levels.
bool plan_match_input_levels(FormatPlan *plan, GError **error);

// loss.c: compares the golden model with the float model, in each layer's loss for the round.
bool plan_measure(FormatPlan *plan, Round round, const Samples *samples, GError **error);
Loss loss_between(const float *exact, const float *got, int64_t count);
double loss_snr_db(Loss loss);

// loss.c: a cautious estimate for data like the samples, from the rounds so far.
double plan_layer_snr_db(const FormatPlan *plan, const Node *node);
double plan_output_snr_db(const FormatPlan *plan, const Port *output);

// loss.c: the estimate that an output needs once layers are being widened.
double widened_snr_db(const Port *output);

// account.c: the result of graph_quantize.
json_t *plan_account(const FormatPlan *plan);

// widen.c: widens the layers that matter most, given the losses. Returns false if none is left.
typedef struct Widener Widener;
Widener *widener_new(FormatPlan *plan, const Samples *samples, GError **error);
bool widener_step(Widener *widener);
void widener_free(Widener *widener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Widener, widener_free)

// Every output must be better than this, unless the user pins the widths.
enum { REQUIRED_SNR_DB = 25 };
