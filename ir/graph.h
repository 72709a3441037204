// The graph says what is computed, for one sample. It is float after import; quantization adds
// integer formats and constants to the same nodes, which makes it the fixed-point dataflow IR.
//
// Every node has one result, a height x width x channels tensor in that order (channels last),
// which is also the order of its hardware stream. The model's own layouts exist only in the ports.
#pragma once

#include "ir/error.h"

#include <stdint.h>

enum { MAX_RANK = 12, MAX_BITS = 16 };

typedef struct {
    int height, width, channels;
} Shape;

static inline int64_t shape_pixels(Shape shape) {
    return (int64_t)shape.height * shape.width;
}

static inline int64_t shape_size(Shape shape) {
    return shape_pixels(shape) * shape.channels;
}

// An activation in fixed point. Codes are always unsigned, below 2^bits.
typedef uint16_t Code;

// real = scale[c] * (code - zero[c]). `bits` is 0 until the graph is quantized.
typedef struct {
    int bits;
    double *scale; // [channels], positive
    int32_t *zero; // [channels]; may lie outside the range of codes
} Format;

typedef enum {
    ROUND_HALF_UP,
    ROUND_HALF_EVEN,
    ROUND_HALF_AWAY,
    ROUND_HALF_TOWARD_ZERO,
    ROUND_FLOOR,
    ROUND_CEIL,
    ROUND_TOWARD_ZERO,
    ROUND_AWAY,
} Rounding;

// How a wide sum becomes a code, per channel:
//   code = clamp(round((sum * multiplier + offset) / 2^shift) + zero, low, high)
typedef struct {
    int64_t offset;
    int32_t multiplier; // signed
    int32_t shift;      // 0..62
    int32_t zero, low, high;
} ChannelRescale;

// A multiplier whose magnitude fits this many bits is a few adders; a wider one takes DSPs.
enum { ADDER_MULTIPLIER_BITS = 6 };

typedef struct {
    Rounding rounding;
    ChannelRescale *channels; // NULL for operators that only move codes
} Rescale;

// A quantizer that the model file itself applies:
//   y = scale[c] * (clamp(round(x / scale[c]) + zero[c], low, high) - zero[c])
typedef struct {
    double *scale; // [channels]
    int32_t *zero; // [channels]
    int32_t low, high;
    Rounding rounding;
} Quantizer;

typedef struct Operator Operator;
typedef struct Node Node;

struct Node {
    const Operator *op;
    char *name; // of the ONNX tensor that it yields; any text, so never emit it unescaped
    int id;     // position in Graph.nodes
    int input_count;
    Node **inputs;
    Shape shape;
    void *params; // the operator's own struct, from its header in ir/ops

    // Applied in this order to the float result of conv, affine, elementwise and sum pooling.
    float low, high;      // clamp; infinite by default
    Quantizer *quantizer; // usually NULL

    Format format;
    Rescale rescale;
};

// Numbered as in ONNX.
typedef enum {
    TYPE_FLOAT = 1,
    TYPE_UINT8 = 2,
    TYPE_INT8 = 3,
    TYPE_UINT16 = 4,
    TYPE_INT16 = 5,
    TYPE_INT32 = 6,
    TYPE_INT64 = 7,
    TYPE_BOOL = 9,
    TYPE_FLOAT16 = 10,
    TYPE_DOUBLE = 11,
} ElementType;

// An input or output of the model as its user sees it.
typedef struct {
    char *name;
    ElementType type;
    int rank; // of one sample, so without the batch axis
    int64_t dims[MAX_RANK];
    // Counting through `layout_dims` in row-major order visits the sample in the model's order;
    // the sum of index * stride is each element's position in the node's tensor. One to one.
    int layout_rank;
    int64_t layout_dims[MAX_RANK], layout_strides[MAX_RANK];
    Node *node;
    // Inputs of a design quantized without samples: the range that it was built for.
    bool range_is_assumed;
    double range_low, range_high;
} Port;

typedef struct {
    GPtrArray *nodes;   // Node *, each after its inputs
    GPtrArray *inputs;  // Port *
    GPtrArray *outputs; // Port *
} Graph;

Graph *graph_new(void);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

// Appends a node, which takes over `params` and the g_malloc'ed arrays in it.
Node *graph_add(Graph *graph, const Operator *op, const char *name, Shape shape,
                Node *const *inputs, int input_count, void *params);

// Appends a port for `node` to graph->inputs or graph->outputs. It starts as a float tensor in
// the node's own shape and order.
Port *graph_add_port(GPtrArray *ports, const char *name, Node *node);

static inline Node *graph_node(const Graph *graph, guint id) {
    return g_ptr_array_index(graph->nodes, id);
}

static inline Port *graph_input(const Graph *graph, guint index) {
    return g_ptr_array_index(graph->inputs, index);
}

static inline Port *graph_output(const Graph *graph, guint index) {
    return g_ptr_array_index(graph->outputs, index);
}

// Multiply-accumulates per sample of direct convolution, padding taps included.
int64_t node_macs(const Node *node);

// Checks every invariant stated here and in the operators' headers.
bool graph_verify(const Graph *graph, GError **error);

// One line per node.
char *graph_dump(const Graph *graph);
