// The steps of graph_quantize, roughly in the order in which it calls them. Each names its file.
#pragma once

#include "ir/quant/state.h"

#include <jansson.h>

// layout.c: makes the state of each tensor, after putting in the format changes that linking calls
// for.
void quant_lay_out(QuantState *state);
void quant_free_tensors(QuantState *state);

// layout.c: puts rescales that change only the format in front of all inputs of a node, or behind
// it. `changes` is by node id. Call quant_free_tensors first.
typedef struct {
    bool before, after;
} FormatChanges;
void graph_insert_format_changes(Graph *graph, const FormatChanges *changes);

// layout.c: gives every node fresh, linked grids.
void quant_link(QuantState *state);

// widths.c: fills in how each tensor is used and whether it is shared.
void quant_find_uses(QuantState *state);

// widths.c: the widths that the options ask for, or the defaults.
int quant_default_bits(const QuantState *state, int option);
bool quant_choose_widths(QuantState *state, GError **error);

// memories.c: gives all bits to the values that a loop accumulates, and to the terms of its gates.
void quant_widen_loops(QuantState *state);

// memories.c: narrows the ranges of those terms, once the lookups have made their claims.
void quant_narrow_gate_terms(QuantState *state);

// widths.c: the bits of a node's results, by the chosen width and by how they are used.
int quant_tensor_bits(const QuantState *state, const Node *node);

// widths.c: gives each free grid its largest code.
void quant_apply_widths(QuantState *state);

// bounds.c: each layer's bounds, and the ranges of the input ports if there are no samples.
bool quant_find_bounds(QuantState *state, GError **error);

// bounds.c: what --input-range says of an input, or NULL.
const InputRange *quant_stated_range(const QuantState *state, const Port *port);

// bounds.c: the range that an input's leading scaling suggests, or else -1 to 1.
Range quant_guessed_range(const Port *port);

// bounds.c: the bounds of all channels together.
Range quant_tensor_bounds(const QuantState *state, const Node *node);

// scores.c: which layers are scores, and the transitions of those in front of them.
void quant_find_scores(QuantState *state);

// profile.c: each layer's profile on state->samples, and the leads of the metrics' decisions.
bool quant_profile(QuantState *state, GError **error);

// profile.c: the range that the samples gave, over all channels.
Range quant_seen_range(const QuantState *state, const Node *node);

// profile.c: the width of the range that the samples gave its median channel.
double quant_median_width(const QuantState *state, const Node *node);

// profile.c: per sample, the squared variation of some channels about their means, or of all if
// `channels` is NULL. If they do not vary, it is their squared level.
double quant_signal(const QuantState *state, const Node *node, const bool *channels);

// sensitivity.c: fills in the `sensitivity` of the profiles.
void quant_find_sensitivity(QuantState *state);

// own_scales.c: the bits of precision that one scale for all channels of a node costs, against a
// scale for each.
double quant_bits_lost_by_sharing(const QuantState *state, const Node *node);

// bends.c: splits the lookups whose shared scale cannot give the precision of their width, or of
// `least_bits` if that is more. If it returns true it has done so, and has freed the tensors'
// states.
bool quant_split_bends(QuantState *state, int least_bits);

// magnitudes.c: gives the faint bins of a spectrum's magnitude a gain. If it returns true it has
// done so, and has freed the tensors' states.
bool quant_raise_faint_bins(QuantState *state);

// own_scales.c: puts rescales beside the lookups that need them. If it returns true it has done
// so, and has freed the tensors' states.
bool quant_give_own_scales(QuantState *state);

// own_scales.c: gives more bits to grids that cover much more than their channels need.
void quant_widen_shared_scales(QuantState *state);

// ranges.c: makes each free grid cover its channels.
void quant_cover_ranges(QuantState *state);

// input_levels.c: settles the grids of inputs whose samples lie on few, evenly spaced levels.
bool quant_match_input_levels(QuantState *state, GError **error);

// loss.c: compares the golden model with the float model, in the loss of each layer and metric.
bool quant_measure(QuantState *state, Round round, const Samples *samples, GError **error);

// loss.c: adds one sample's loss to a total.
void loss_add(Loss *total, Loss sample);

// loss.c: the SNR of a total, given the signal's squared variation per sample.
double loss_snr_db(Loss loss, double signal);

// loss.c: with two standard errors added to the noise. Where a few samples hold most of it, as a
// classifier's borderline ones do, other data may well hold more.
Loss loss_with_margin(Loss loss);

// loss.c: against the variation of the layer's channels about their means. The first is what the
// final round measured, the second a cautious estimate for other data like the samples.
double quant_measured_snr_db(const QuantState *state, const Node *node);
double quant_estimated_snr_db(const QuantState *state, const Node *node);

// clipping_codes.c: completes the graph, once its formats are final.
void quant_record_clipping(const QuantState *state);

// refusal.c: fails if a metric is not good enough even on the samples that were fitted.
bool quant_check_accuracy(const QuantState *state, GError **error);

// account.c: the result of graph_quantize.
struct Account *quant_account(const QuantState *state);

// widen.c: gives all bits to the activations of a stream whose accuracy has little to spare.
// Returns whether that changed anything.
bool quant_widen_stream(QuantState *state);

enum { WIDE_BITS = 12 }; // what a layer gets when it is first widened

// widen.c: a Widener measures once which layers lose the most. Each step then widens the next of
// them, as far as the present losses call for, and returns false if no layer is left to widen.
typedef struct Widener Widener;
Widener *widener_new(QuantState *state, const Samples *samples, GError **error);
bool widener_step(Widener *widener);
void widener_free(Widener *widener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Widener, widener_free)
