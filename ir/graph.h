// The graph says what is computed, for one sample. It is float after import; quantization adds
// integer formats and constants to the same nodes, which makes it the fixed-point dataflow IR.
//
// Tensors are channels last (ir/node.h). The model's own layouts exist only in the ports.
#pragma once

#include "base/error.h"
#include "ir/limits.h"
#include "ir/node.h"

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

// The least and the greatest valid value of an index or a mask.
typedef struct {
    int32_t low, high;
} WholeLimits;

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
    // Of an input. If `range_is_assumed`, the design was quantized without samples for range_low to
    // range_high, and refuses other data. Before quantization, these are the range that
    // graph_simplify read from the input's leading scaling, or 0 to 0.
    bool range_is_assumed;
    double range_low, range_high;
    // Of an input: the largest magnitude in the faintest calibration sample that is not all zeros,
    // or 0 if that is unknown.
    double least_peak;
    // Of an input, after import: a recurrent layer takes its initial state from it.
    bool starts_recurrence;
    // Of an input of indices or a mask (ir/whole_inputs.h), and otherwise NULL. The entries repeat
    // along the node's tensor.
    WholeLimits *limits;
    int limit_count;
    bool is_mask;
    bool counts_from_end; // as in ONNX, -1 stands for `high`, -2 for the index before, and so on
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

// The place in the node's tensor of the port's element `index`.
int64_t port_node_position(const Port *port, int64_t index);

// Between a sample in the model's order and a tensor in the node's.
float *port_to_tensor(const Port *port, const float *sample);
void port_from_tensor(const Port *port, const float *tensor, float *sample);

// Makes `order` the graph's nodes and takes it over. Nodes that no port needs are freed; the inputs
// of the others must come before them. A feedback needs its carry.
void graph_reorder(Graph *graph, GPtrArray *order);

// By id: the carry of a feedback and the feedback of a carry (ir/ops/feedback.h), or else NULL.
Node **graph_edge_partners(const Graph *graph);

// How many node inputs and graph outputs read each node, by id.
int *graph_count_readers(const Graph *graph);

// By id: the first node that has this one as its first input, or NULL.
const Node **graph_first_readers(const Graph *graph);

// The operator's name, such as "conv".
const char *node_kind(const Node *node);

// What one of its codes takes on the bus and in DRAM.
static inline int node_code_bytes(const Node *node) {
    return node->format.bits > 8 ? 2 : 1;
}

static inline int64_t node_frame_bytes(const Node *node) {
    return shape_size(node->shape) * node_code_bytes(node);
}

// Of a quantized node's weights, packed at their width.
double node_weight_bytes(const Node *node);

// Multiply-accumulates per sample of a product, or of direct convolution with its padding taps.
int64_t node_macs(const Node *node);

// Checks every invariant stated here and in the operators' headers.
bool graph_verify(const Graph *graph, GError **error);

// One line per node.
char *graph_dump(const Graph *graph);

// Whether the type is an integer of at most 16 bits, whose values can serve as codes. If so, `low`
// and `high` get its limits.
bool element_type_codes(ElementType type, int *low, int *high);
