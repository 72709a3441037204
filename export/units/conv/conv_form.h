// The convolution's own part of a plan: which arithmetic it uses, how it sweeps its input, and how
// its operands share multipliers. docs/hardware.md explains the forms.
#pragma once

#include "export/units/window/sweep.h"
#include "ir/ops/conv.h"

typedef enum { FORM_DIRECT, FORM_DEPTHWISE, FORM_WINOGRAD, FORM_PAIRED } ConvForm;

// Winograd's F(2, 3) computes two pixels of a kernel three wide from four products.
enum { WINOGRAD_PIXELS = 2, WINOGRAD_TAPS = 3, WINOGRAD_POINTS = 4 };

// The details of a Plan of conv_unit. The plans that share them differ only in how many output
// channels they compute at once, which is Plan.fold_channels.
typedef struct {
    ConvForm form;
    Sweep sweep;
    int pack_pixels, pack_outputs; // activations in one port of a multiplier, weights in the other
    int weight_low, weight_high;   // the range of the weights, after Winograd's transform if any
    int sum_bits;                  // signed; no input can overflow them
} ConvPlan;

static inline const ConvPlan *conv_plan(const Plan *plan) {
    return plan->details;
}

// How often the engine reads each window: once for each fold of output channels.
static inline int conv_folds(const Plan *plan) {
    if (conv_plan(plan)->form == FORM_DEPTHWISE)
        return 1;
    return (int)ceil_div(plan->out.period, plan->fold_channels);
}

// The smallest plan of a form: one window, one lane and as few taps as it can take, unpacked.
ConvPlan conv_plan_new(const Node *node, ConvForm form);

// The weight that a form multiplies by. For Winograd, `column` is the point of the transform.
int conv_weight(const Node *node, ConvForm form, int output, int row, int column, int input);

// The array multiplies codes that are centred on zero. This is what must be added to its sum to get
// the sum of weight * code. The paired form needs conv_remove_weight_pairs as well.
int64_t conv_sum_bias(const Node *node, ConvForm form, int output);

// Widths as o2h_array and o2h_dot name them.
typedef struct {
    int weight_bits;
    int product_bits;   // of one activation times one weight
    int packed_levels;  // of the adder tree, before packed products are taken apart
    int a_bits, b_bits; // of the multiplier's operands
    bool fits;          // the operands fit one multiplier of the family
} Packing;

Packing conv_packing(const Node *node, const ConvPlan *conv, const Family *family);

// The terms that one sum takes in each cycle, and the multipliers that it needs for them.
int conv_terms(const ConvPlan *conv);
int conv_products(const ConvPlan *conv);
