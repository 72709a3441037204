// What the quantizer knows and has decided while it works on a graph.
//
// Its central object is the Grid: the evenly spaced values that a channel's codes stand for, given
// by a scale, a zero point and a largest code. Channels that must have the same format are tied,
// and then share one grid. A grid first gets a range to cover, and is later settled, which makes
// its scale and zero point final. Every node's operator takes part in three steps:
//   link      ties channels together and says which values need a code; it fails if a format that
//             the file imposes stands in the way, and the node then gets a format change in front
//   claim     once each grid has a range and a width, settles the scales that the node dictates
//   quantize  makes the node's integer constants. A scale that is not yet settled may grow a
//             little, so that the multipliers come out small. Nodes with the trait `adapts` go
//             last.
#pragma once

#include "ir/ops/operator.h"
#include "ir/quant/calibration/selection.h"
#include "ir/quant/options.h"

typedef enum {
    GRID_MOVED,   // of a node that only moves codes, until it is tied to their source
    GRID_FREE,    // the quantizer chooses it from the data
    GRID_CLAIMED, // one operator will choose it, as a softmax does for its input
    GRID_PINNED,  // fixed: by a quantizer of the file, an integer type, or whole numbers
} GridKind;

typedef struct Grid Grid;
struct Grid {
    Grid *parent; // union-find over tied grids; NULL for the root, which holds the facts
    GridKind kind;
    TensorUse use;
    Range required;        // values that need a code whatever the data holds
    Range range;           // to be covered
    double headroom_limit; // if not 0: headroom should not make the range wider than this
    double exact_step;     // if not 0: the step of the exact sums; the scale is this times 2^n
    int top;               // the largest code
    bool is_centred;       // of a product's operand, whose zero point is fixed (ir/ops/product.h)
    bool settled;          // scale and zero are final
    double scale;          // until it is settled, the finest that covers the range
    int32_t zero;
};

typedef struct Statistics Statistics;
typedef struct Covariance Covariance;

// How the golden model differs from the float model: in one sample, or summed over many.
typedef struct {
    double noise;                  // squared errors, or the expected share of changed decisions
    double changed;                // the share of decisions that did change
    double clipped, values;        // counts
    double samples, squared_noise; // the square of each sample's noise, for their scatter
} Loss;

// What the float model shows of a channel on all samples, after the clamp.
typedef struct {
    Range seen;
    double mean, variance;
    double sensitivity; // the power at the outputs of an error of power 1 (sensitivity.c)
} ChannelProfile;

// The network is quantized twice: on some samples, to be measured on the others, and then on all.
typedef enum { VALIDATION_ROUND, FINAL_ROUND, ROUNDS } Round;

// What the quantizer knows about a node's result, and about its weights.
typedef struct {
    Grid *grids;    // [channel]; use quant_grid
    bool is_pinned; // the format of its own results is given
    TensorUse use;
    bool is_shared; // its codes have several readers, here or before they were moved here
    int activation_bits, weight_bits;            // as chosen; a tensor that is not stored gets more
    bool activation_is_pinned, weight_is_pinned; // the user chose for this layer
    bool keeps_weights;                          // the file's integer weights stay as they are
    Range *bounds;                               // [channel]: what no input can exceed
    Range unsaturated;                           // values beyond it saturate on purpose, at no loss
    bool is_memory;                              // a loop accumulates it; see memories.c
    bool is_sum_in_loop;                         // likewise
    bool is_score;           // a sigmoid or the like near an output; see calibration/scores.c
    Range transition;        // the values over which a score that reads it goes from low to high
    ChannelProfile *profile; // [channel]
    double least_peak;       // the largest magnitude in the faintest sample that is not all zeros
    double *own_widths;      // [channel]: the width of its range if it shared no grid
    Statistics *statistics;
    Covariance *covariance; // of a conv's windows; may be NULL
    Loss losses[ROUNDS];    // all zero until measured
} TensorState;

struct QuantState {
    Graph *graph;
    const QuantizeOptions *options;
    const Samples *calibration; // the distinct samples, as a selection; may be NULL
    const Samples *samples;     // being fitted now: calibration data, or made-up patterns
    bool is_imported;           // the file quantizes activations
    TensorState *tensors;       // by node id
    Node **partners;            // by node id; see graph_edge_partners
    GArray *metrics;            // Metric
    const Port *silent_output;  // one that no sample makes fire or decide otherwise; usually NULL
};

static inline TensorState *quant_tensor(const QuantState *state, const Node *node) {
    return &state->tensors[node->id];
}

// Whether the quantizer chooses the format of the node's own results.
static inline bool quant_is_free(const QuantState *state, const Node *node) {
    return !node_traits(node).moves && !quant_tensor(state, node)->is_pinned;
}

// Whether there are enough samples to hold some out, without which the accuracy on other data is
// unknown.
static inline bool quant_can_validate(const QuantState *state) {
    return state->calibration && state->calibration->count >= HOLD_OUT_GROUP;
}

// Whether the samples stand for the data that the design will meet. If not, formats are wide and
// leave much room.
static inline bool quant_trusts_samples(const QuantState *state) {
    return quant_can_validate(state) && !state->silent_output;
}

// Whether the quantizer chooses the widths, and so must widen layers or fail if the accuracy is
// poor.
static inline bool quant_guards_accuracy(const QuantState *state) {
    return !state->options->weight_bits && !state->options->activation_bits && !state->is_imported;
}

// Whether the node is a lookup or a softmax: one function for all channels, whose results thus have
// the same unit.
bool node_is_function(const Node *node);

// Roughly how long a node takes to evaluate, in multiply-accumulates. An element counts as 50.
static inline double node_work(const Node *node) {
    return (double)node_macs(node) + 50 * (double)shape_size(node->shape);
}

// The grid of a node's channel, which it shares with the channels that it is tied to.
Grid *quant_grid(const QuantState *state, const Node *node, int channel);

// For `link`: makes two grids one. Returns false if their kinds or their pinned formats conflict.
bool grid_tie(Grid *a, Grid *b);

// For `link`: ties `count` channels of a node from `first` on. Returns false on a conflict.
bool quant_tie_channels(QuantState *state, const Node *node, int first, int count);

// For `link`: demands a code for `value`. Returns false if the grid is pinned and has none.
bool grid_require(Grid *grid, double value);

// Fixes the grid's format. `top` is its largest code.
void grid_pin(Grid *grid, double scale, int32_t zero, int top);

// Makes an unsettled grid cover `range` and what it requires.
void grid_cover(Grid *grid, Range range);

// Settles the grid with this scale, unless it is settled already. Returns the grid.
Grid *grid_settle_at(Grid *grid, double scale);

// Settles it at the finest scale that covers its range.
static inline Grid *grid_settle(Grid *grid) {
    return grid_settle_at(grid, grid->scale);
}

// The code nearest to a value, on a settled grid.
Code grid_encode(const Grid *grid, double value);

// The codes of a value per channel of the node, or of zeros if `values` is NULL.
Code *quant_encode_channels(const QuantState *state, const Node *node, const float *values);
