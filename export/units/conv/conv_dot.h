// How a convolution's operands share multipliers, and how their products are summed: the C side of
// o2h_dot. docs/convolution.md ("Products per DSP" and "Sums") explains both.
#pragma once

#include "export/rtl/instance.h"

// The most that a unit may have, for the sake of simulators and synthesis.
enum { MAX_MULTIPLIERS = 1 << 14 };

// What one sum multiplies.
typedef struct {
    int products;                  // in each cycle
    int64_t run_beats;             // cycles that add up to one result
    int pack_pixels, pack_outputs; // activations in one port of a multiplier, weights in the other
    // Signed widths of one value. The upper value of a pack has the same.
    int activation_bits, weight_bits, product_bits, sum_bits;
    // The closest that packed products may lie. Below product_bits they overlap, which needs a
    // cascade, and the activations as the only pack.
    int least_field_bits;
} DotOperands;

// The parameters of o2h_dot.
typedef struct {
    DotOperands operands;
    bool fits;          // the operands fit one multiplier of the family
    int a_bits, b_bits; // of the multiplier's operands
    int field_bits;
    int chain;  // DSPs in a cascade, or 0
    int leaves; // chains, or else products
    bool accumulates, counts_wraps, has_wrap_stage;
    int latency;
} Dot;

// The longest cascades that the family allows, with the fields as far apart as they need or can be.
Dot dot_new(DotOperands operands, const Family *family);

// The products whose operands come in the same cycle: a rank of o2h_skew.
static inline int dot_rank_products(const Dot *dot) {
    return dot->chain ? MIN(2 * dot->leaves, dot->operands.products) : dot->operands.products;
}

// Sets the parameters whose names start with DOT_, and declares the multipliers of `copies` dots.
void dot_describe(const Dot *dot, int copies, Instance *instance);

// Adds the cost of the other logic of `copies` dots, whose products may be narrower than planned.
void dot_add_logic(const Dot *dot, int product_bits, int copies, Instance *instance);
