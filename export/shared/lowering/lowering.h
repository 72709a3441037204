// The state of a lowering, for the files of this folder. A node's tensor can exist in two forms: as
// a slice in the scratch memory, and plain in DRAM. Each is made from the other when it is needed.
#pragma once

#include "export/shared/lowering/tasks.h"
#include "export/shared/stage.h"

// A place where a node's plain form must be written, in codes of `planes` bytes.
typedef struct {
    Home home;
    int planes;
} Destination;

typedef struct {
    Slice slice;
    Slice view; // as views.h describes; the same as `slice` if it has the node's own shape
    Home home;
    GArray *destinations; // Destination
    bool needs_home;      // any will do
    int readers;          // nodes of the stage, and output streams
    const Node *reader;   // one of those nodes
    bool is_done;
} NodeForms;

typedef struct {
    const SharedRequest *request;
    TaskList *list;
    NodeForms *forms;            // by node id
    GPtrArray *weight_summaries; // by node id; NULL until one is needed
} Lowering;

static inline NodeForms *lowering_forms(const Lowering *lowering, const Node *node) {
    return &lowering->forms[node->id];
}

static inline int node_planes(const Node *node) {
    return bits_planes(node->format.bits);
}

// NULL if the node's tensor is needed anywhere else.
static inline const Node *lowering_only_reader(const Lowering *lowering, const Node *node) {
    const NodeForms *forms = lowering_forms(lowering, node);
    return forms->readers == 1 ? forms->reader : NULL;
}

// Whether the node only moves codes.
bool node_is_move(const Node *node);

// The tensor of a node that is done, in the scratch memory: in the node's shape; in any shape.
Slice lowering_slice(Lowering *lowering, const Node *node);
Slice lowering_view(Lowering *lowering, const Node *node);

// The same, with codes of 0 behind its last channel.
Slice lowering_slice_with_zeros(Lowering *lowering, const Node *node, const Node *reader);

// Gives the node a tensor, which may be a view.
void lowering_set_tensor(Lowering *lowering, const Node *node, Slice slice);

// The rows, columns and channels of a slice.
Shape lowering_shape(const Lowering *lowering, Slice slice);

// Gives a compute task a new tensor as its output, and adds it. If the task has no `rescaled` node,
// its sums are codes of `sum_code_bits`. `fill_codes` is as in task_set_sums.
Slice lowering_add_compute(Lowering *lowering, Task task, Shape shape, int bits, int sum_code_bits,
                           const Code *fill_codes);

// The same codes in a new tensor, as wide as codes of `bits`. The task serves `node`.
Slice lowering_copy(Lowering *lowering, const Node *node, Slice slice, int bits);

// Adds a task that stores the slice's plain form. It serves `node`.
void lowering_export(Lowering *lowering, const Node *node, Slice slice, Home home);

Home lowering_add_work(Lowering *lowering, int64_t bytes);
Home lowering_add_constant(Lowering *lowering, const Code *codes, int64_t count, int planes);

// Marks the node as done, in the forms that it has by now, and writes it to its destinations.
void lowering_finish_node(Lowering *lowering, const Node *node);
