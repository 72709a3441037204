// The state of one import, its memory, and its error handling.
//
// An import is a series of steps: one for each input, node and output. A step that cannot go on
// calls refuse(), which jumps out of it as an exception would, and the import continues with the
// next step. So a step keeps its memory in import_alloc() or in the graph, never in a local pointer
// that it would have to free.
//
// All memory is counted against a budget that grows with the size of the file, so that a small
// damaged file cannot exhaust the machine.
#pragma once

#include "frontend/onnx/file/model_file.h"
#include "frontend/onnx/import_options.h"
#include "ir/graph.h"

#include <setjmp.h>

typedef struct OnnxOperator OnnxOperator;

// The body of a model's own function, while one of its calls is imported. All zero outside.
typedef struct {
    const Onnx__FunctionProto *function;
    const Onnx__NodeProto *call;
    const char *prefix; // keeps its tensors' names apart
    int depth;          // counts branches too
} Scope;

typedef struct {
    const ModelFile *file;
    const ImportOptions *options;
    Graph *graph;
    // Samples in the file's tensors. The graph computes one of them; see values/stream.h.
    int64_t batch;
    bool samples_interact; // a step mixed samples, so the import must start again with a batch of 1
    int edges;             // backward edges so far, which numbers them (ir/ops/feedback.h)

    // Tensor name -> const Value *. NULL for a tensor that an obstacle kept from being imported.
    GHashTable *values;
    // The names of those NULL tensors that depend on an input's data, and so cannot be constants.
    GHashTable *computed;
    GHashTable *initializers;   // tensor name -> Onnx__TensorProto *
    GHashTable *functions;      // domain and name -> Onnx__FunctionProto *; NULL if overloaded
    GHashTable *streams;        // description of a gather or reshape -> Node *
    GHashTable *external_files; // paths read so far

    // The step in progress.
    const char *step_name; // given to the nodes that it adds
    const Onnx__NodeProto *node;
    const OnnxOperator *row; // the node's entry in the table of operators
    int64_t opset;
    Scope scope;
    jmp_buf escape;     // where refuse() jumps to
    const char *reason; // why the step was refused

    GPtrArray *blocks; // all that is freed when the import ends
    GArray *objects;   // likewise, those of import_own
    char *slab;        // small blocks are cut from its end
    size_t slab_left;
    int64_t budget; // bytes that may still be allocated
} Importer;

Importer *importer_new(const ModelFile *file, const ImportOptions *options);
void importer_free(Importer *im);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Importer, importer_free)

// Runs one step. Returns false if it ended early: `reason` is then set if it was refused, and NULL
// if it was abandoned.
bool import_try(Importer *im, void (*step)(Importer *im, const void *subject), const void *subject);

// Ends the step as an obstacle. The message speaks of the node as "it", and gives the remedy.
_Noreturn void refuse(Importer *im, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Ends a step that depends on the result of a refused one, without a message of its own.
_Noreturn void abandon(Importer *im);
// Ends a step that mixes the samples of a batch, or treats them differently.
_Noreturn void refuse_interacting_samples(Importer *im);

// Takes bytes from the budget, or refuses. Long loops charge too, which bounds an import's time.
void import_charge(Importer *im, int64_t bytes);
// Zeroed memory that the caller must hand to the graph before the step can end.
void *import_alloc_for_graph(Importer *im, int64_t count, size_t size);
// Zeroed memory that lasts until the import ends.
void *import_alloc(Importer *im, int64_t count, size_t size);
#define import_new(im, Type, count) ((Type *)import_alloc(im, count, sizeof(Type)))
#define import_new_for_graph(im, Type, count)                                                      \
    ((Type *)import_alloc_for_graph(im, count, sizeof(Type)))
// Frees g_malloc'ed memory when the import ends.
void *import_keep(Importer *im, void *block);
// The same for an object with its own way of being freed.
void *import_own(Importer *im, void *object, GDestroyNotify destroy);
// Formats text that lasts until the import ends.
const char *import_text(Importer *im, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Text from the file in quotes, on one line and of bounded length.
const char *quoted(Importer *im, const char *text);

// Appends a node named after the step, with zeroed parameters.
Node *import_add_node(Importer *im, const Operator *op, Shape shape, Node *const *inputs,
                      int input_count);
