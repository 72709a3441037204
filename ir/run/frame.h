// Runs a graph node by node, for callers that look at the tensors in between. A Frame is one sample
// on its way through the graph; a result is kept only until its last reader has run.
//
// Loops stay hidden from those callers. The first feedback of a loop over steps runs all its steps,
// and state between frames is loaded with the inputs.
#pragma once

#include "ir/golden/step_loop.h"
#include "ir/run/arithmetic.h"
#include "ir/run/clipping.h"
#include "ir/run/kept_state.h"

typedef struct StreamCursor StreamCursor;

// What all samples share: the graph, and what its operators prepared.
typedef struct {
    const Graph *graph;
    Arithmetic arithmetic;
    const void **prepared; // by node id
    Arena *arenas;         // by node id
    int *last_readers;     // by node id; past the last node for outputs
    StepLoop **loops;      // by the id of their first feedback
    StreamCursor *cursor;  // how far the stream has run; NULL for a graph without state
} PreparedGraph;

PreparedGraph *prepared_graph_new(const Graph *graph, Arithmetic arithmetic);
void prepared_graph_free(PreparedGraph *prepared_graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PreparedGraph, prepared_graph_free)

// Has frames keep the node's result to the end, as they keep the outputs.
void prepared_graph_keep(PreparedGraph *prepared_graph, const Node *node);

typedef struct {
    const PreparedGraph *prepared_graph;
    void **values;    // float * or Code *, by node id
    ClipTally *tally; // counts what fixed point clips; may be NULL
    int64_t position; // in the stream of frame_load
} Frame;

Frame *frame_new(const PreparedGraph *prepared_graph);
void frame_free(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

// Sets the values of the input nodes. Fixed point refuses data outside an assumed range.
bool frame_load_inputs(Frame *frame, const Samples *samples, int64_t sample, GError **error);

// The same, and sets the state that the frames before this one leave. Those are run if need be,
// from the last one that was loaded or else from the start, so load samples in their order.
bool frame_load(Frame *frame, const Samples *samples, int64_t sample, GError **error);

// Offers the state that a frame of frame_load leaves, once all its nodes have run unaltered. That
// saves running it again for the next sample.
void frame_pass_state_on(const Frame *frame);

// Computes a node whose inputs are there. A float result still lacks its clamp and quantizer.
void frame_compute(Frame *frame, const Node *node);

// Frees the inputs that the node is the last to read.
void frame_release(Frame *frame, const Node *node);

// Computes, finishes and releases.
void frame_step(Frame *frame, const Node *node);
