// An operator is one file here and one row in operator.c: its invariants, its float evaluation, its
// rule for quantization and its kernel in the golden model.
#pragma once

#include "base/range.h"
#include "base/vectorized.h"
#include "ir/golden/kernel.h"
#include "ir/ops/window.h"
#include "ir/store/member.h"

// How the hardware uses a tensor, which decides what its width costs. The costliest comes first.
typedef enum {
    USE_STORED,   // multiplied, or kept in a line buffer or FIFO
    USE_STREAMED, // used element by element
    USE_REDUCED,  // summed up or compared as it arrives
    USE_OUTPUT,   // leaves the design
} TensorUse;

typedef struct {
    bool moves;          // passes codes on unchanged; see `sources`
    bool delays;         // an end of a backward edge; passes codes on too (ir/ops/feedback.h)
    bool rescales;       // has a Rescale
    bool finishes;       // may have a clamp and a Quantizer
    bool adapts;         // can yield any scale at no cost, so it is quantized after the others
    bool reads_floating; // can take inputs with floating codes
    TensorUse input_use; // how it uses its inputs; USE_OUTPUT if only its own readers matter
} Traits;

typedef struct QuantState QuantState;

// Says that `channel` of a node takes values from `source_channel` of its input number `input`.
typedef void SourceVisitor(void *context, int channel, int input, int source_channel);

enum { ANY_INPUTS = -1, OPTIONAL_INPUT = -2 }; // at least one; and one or none

// Only `evaluate` and `kernel` are needed, and not by the input operator.
struct Operator {
    const char *name;
    int input_count;
    const char *params_type; // as C spells it
    size_t params_size;
    const Member *members;
    Traits traits;
    Traits (*traits_of)(const Node *node); // if they depend on the params

    // Describes the invariant that the node breaks, or returns NULL. Its stored numbers have been
    // checked against their ranges.
    const char *(*check)(const Node *node);

    // Evaluation in float, with the roles of a Kernel's two functions. The clamp and quantizer come
    // afterwards.
    const void *(*prepare)(const Node *node, Arena *arena);
    void (*evaluate)(const Node *node, const void *prepared, const float *const *inputs,
                     float *result);
    // For operators that move codes: visits each pair of a channel and a source of it.
    void (*sources)(const Node *node, SourceVisitor *visit, void *context);
    // What each channel can hold before the clamp, given the same for the inputs.
    void (*bound)(const Node *node, const Range *const *inputs, Range *result);

    // The three steps of ir/quant/state.h.
    bool (*link)(QuantState *state, const Node *node);
    void (*claim)(QuantState *state, Node *node);
    void (*quantize)(QuantState *state, Node *node);

    const Kernel *kernel;
};

#define OPERATOR_PARAMS(Struct, table)                                                             \
    .params_type = #Struct, .params_size = sizeof(Struct), .members = (table)

enum { MAX_WINDOW_SIZE = 1 << 24 };

#define WINDOW_AXIS_MEMBERS(key, Struct, axis)                                                     \
    SCALAR_MEMBER(key ".size", Struct, window.axis.size, MEMBER_INT, 1, MAX_WINDOW_SIZE),          \
        SCALAR_MEMBER(key ".stride", Struct, window.axis.stride, MEMBER_INT, 1, MAX_WINDOW_SIZE),  \
        SCALAR_MEMBER(key ".dilation", Struct, window.axis.dilation, MEMBER_INT, 1,                \
                      MAX_WINDOW_SIZE),                                                            \
        SCALAR_MEMBER(key ".pad", Struct, window.axis.pad, MEMBER_INT, 0, MAX_WINDOW_SIZE)

// NULL if there is none of that name.
const Operator *operator_find(const char *name);

static inline bool operator_takes(const Operator *op, int input_count) {
    if (op->input_count == OPTIONAL_INPUT)
        return input_count <= 1;
    return op->input_count == ANY_INPUTS ? input_count >= 1 : input_count == op->input_count;
}

static inline Traits node_traits(const Node *node) {
    return node->op->traits_of ? node->op->traits_of(node) : node->op->traits;
}

// Whether the node's codes are those of other nodes, moved or delayed.
static inline bool node_keeps_codes(const Node *node) {
    return node_traits(node).moves || node_traits(node).delays;
}

// For the operators' `check`.
const char *check_same_shape(const Node *node);
const char *check_window(const Node *node, Window window);
bool codes_fit(const Code *codes, int64_t count, int bits);
bool format_is_shared(const Node *node);

// Whether any tap of the node's window falls outside its input.
bool window_is_padded(const Node *node, Window window);
