// Finds the nodes that the outputs need, and sorts them topologically, since files need not be
// sorted. --stop-at and --ignore take effect here, and the outputs of --state leave the results.
#pragma once

#include "frontend/onnx/file/model_file.h"
#include "frontend/onnx/import_options.h"

typedef struct {
    const Onnx__NodeProto *proto;
    GPtrArray *reads; // names of tensors, those that its branches read included
    bool ignored;     // passes its first input through
    bool in_cycle;
} OrderedNode;

typedef struct {
    GPtrArray *outputs;   // names, each once
    GHashTable *needed;   // names of the tensors that the outputs depend on
    GPtrArray *nodes;     // OrderedNode *, each after those that it reads, else as in the file
    GHashTable *states;   // --state: the name of an input -> that of its output
    OrderedNode *storage; // of all the file's nodes
    size_t stored;        // entries of `storage` that are filled in
} NodeOrder;

// Names point into `graph` and `options`.
NodeOrder *node_order_new(const Onnx__GraphProto *graph, const ImportOptions *options,
                          GError **error);
void node_order_free(NodeOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeOrder, node_order_free)

// A layer is named after its first output.
const char *layer_name(const Onnx__NodeProto *node);

// The names of the tensors that a node reads, directly or in its subgraphs.
GPtrArray *node_reads(const Onnx__NodeProto *outer);
