// The convolution's own part of a plan: which arithmetic it uses, how it sweeps its input, and how
// it sums its products. docs/convolution.md explains the forms.
#pragma once

#include "export/units/conv/conv_dot.h"
#include "export/units/window/sweep.h"
#include "ir/ops/conv.h"

typedef enum { FORM_DIRECT, FORM_DEPTHWISE, FORM_WINOGRAD, FORM_PAIRED, FORM_WINOGRAD_2D } ConvForm;

// Along one axis, Winograd's F(2, 3) computes two pixels of a kernel three wide from four products.
enum { WINOGRAD_PIXELS = 2, WINOGRAD_TAPS = 3, WINOGRAD_POINTS = 4 };

// The axes along which a form has that transform: none, the row, or the column too.
static inline int winograd_axes(ConvForm form) {
    return form == FORM_WINOGRAD_2D ? 2 : form == FORM_WINOGRAD;
}

// The points of its whole transform; 1 without any.
static inline int winograd_points(ConvForm form) {
    return 1 << (2 * winograd_axes(form));
}

// The details of a Plan of conv_unit. The plans that share them differ only in how many output
// channels they compute at once, which is Plan.fold_channels.
typedef struct {
    ConvForm form;
    Sweep sweep;
    int pack_pixels, pack_outputs; // activations in one port of a multiplier, weights in the other
    int weight_low, weight_high;   // the range of the weights, after Winograd's transform if any
    int largest_weights[3]; // in magnitude, of those that are sums along up to 0, 1 or 2 axes
    int sum_bits;           // signed; no input can overflow them
    int rescale_latency;
    Dot dot; // from conv_dot, once all else is settled
} ConvPlan;

static inline const ConvPlan *conv_plan(const Plan *plan) {
    return plan->details;
}

static inline int conv_tile_rows(const ConvPlan *conv) {
    return conv->form == FORM_WINOGRAD_2D ? WINOGRAD_PIXELS : 1;
}

// The output channels of one group. A depthwise layer is one group here, since its lanes run across
// its groups.
static inline int conv_group_outputs(const ConvPlan *conv) {
    return conv->sweep.output.channels / (conv->form == FORM_DEPTHWISE ? 1 : conv->sweep.groups);
}

// How often the engine reads each window: once for each fold of output channels.
static inline int conv_folds(const Plan *plan) {
    if (conv_plan(plan)->form == FORM_DEPTHWISE)
        return 1;
    return (int)ceil_div(conv_group_outputs(conv_plan(plan)), plan->fold_channels);
}

// The outputs that the array computes at once: those of a fold, in whole packs.
static inline int conv_outputs(const Plan *plan) {
    int pack = conv_plan(plan)->pack_outputs;
    return (int)ceil_div(plan->fold_channels, pack) * pack;
}

// The smallest plan of a form: one window, one lane and as few taps as it can take, unpacked.
ConvPlan conv_plan_new(const Node *node, ConvForm form);

// The weight that a form multiplies by. Along an axis of Winograd's transform, `row` or `column`
// is the point.
int conv_weight(const Node *node, ConvForm form, int output, int row, int column, int input);

// The array multiplies codes that are centred on zero. This is what must be added to its sum to get
// the sum of weight * code. The paired form needs conv_remove_weight_pairs as well.
int64_t conv_sum_bias(const Node *node, ConvForm form, int output);

// The terms that one sum takes in each cycle, and how many of them make a rank of o2h_skew.
int conv_terms(const ConvPlan *conv);
int conv_rank_terms(const ConvPlan *conv);

// The bits of a stored weight.
int conv_weight_bits(const ConvPlan *conv);

// The bits of an activation times a weight of at most this magnitude.
int conv_product_bits(const Node *node, ConvForm form, int largest_weight);

Dot conv_dot(const Node *node, const ConvPlan *conv, const Family *family);
