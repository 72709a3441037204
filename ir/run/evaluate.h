// Runs a graph in float, or bit-accurately in fixed point (the golden model).
//
// If the graph has state, the samples of a call are consecutive frames, and the first of them comes
// after a reset. Starting over after the last sample is no reset.
#pragma once

#include "base/progress.h"
#include "ir/run/arithmetic.h"
#include "ir/run/clipping.h"
#include "ir/run/encoding.h"
#include "ir/run/kept_state.h"
#include "ir/samples.h"

// Runs samples first..first+count-1 on all cores. outputs[k] gets `count` samples of output k in
// the model's own layout and units. Fixed point refuses data that does not suit an assumed range.
bool graph_run(const Graph *graph, Arithmetic arithmetic, const Samples *samples, int64_t first,
               int64_t count, float *const *outputs, const Progress *progress, GError **error);

// The same in fixed point, starting over after the last sample, and counting what is clipped.
// `outputs` may be NULL.
bool graph_run_tallied(const Graph *graph, const Samples *samples, int64_t first, int64_t count,
                       float *const *outputs, ClipTally *tally, const Progress *progress,
                       GError **error);

// The same in fixed point, starting over after the last sample. codes[k] gets `count` samples of
// port k, the inputs and then the outputs, as the codes of its stream.
bool graph_run_codes(const Graph *graph, const Samples *samples, int64_t first, int64_t count,
                     Code *const *codes, GError **error);

// The same for a stream that comes in parts: it starts from the state in `kept`, and updates that.
bool graph_continue_codes(const Graph *graph, KeptState *kept, const Samples *samples,
                          int64_t first, int64_t count, Code *const *codes, GError **error);

// Runs one sample in fixed point and returns the codes of every node, indexed by node id.
// It refuses data as graph_run does.
GPtrArray *graph_trace(const Graph *graph, const Samples *samples, int64_t sample, GError **error);

// The same for frame `frame_number` of the stream that starts at sample `first`.
GPtrArray *graph_trace_in_stream(const Graph *graph, const Samples *samples, int64_t first,
                                 int64_t frame_number, GError **error);

// The same as graph_trace, from the codes of each input port.
GPtrArray *graph_trace_codes(const Graph *graph, const Code *const *inputs);

// The same from the state in `kept`, which it updates.
GPtrArray *graph_continue_trace(const Graph *graph, KeptState *kept, const Code *const *inputs);
