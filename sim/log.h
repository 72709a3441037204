// Reads what a bench prints while it runs: the lines of the monitor (export/rtl/harness.h), and
//   @out OUTPUT HEX    the next bytes of an output, in order; any past a frame's end are padding
//   @stuck             the bench has given up waiting
//   PASS, or FAIL: ... its own verdict
#pragma once

#include "sim/engine_log.h"

typedef struct {
    int64_t beats;
    bool valid, ready; // in the last cycle
} StreamState;

typedef struct {
    int64_t starved, blocked;
} LayerCycles;

// One code that is not the golden model's.
typedef struct {
    const Node *node; // NULL if there is none
    int stream;       // -1 at an output of the top level
    int64_t frame, element;
    int actual; // -1 if unknown (X)
    int expected;
} Difference;

// When the last beat of a frame left.
typedef struct {
    int64_t cycle, dram_bytes;
} FrameEnd;

typedef struct OutputReader OutputReader;

typedef struct {
    const Workspace *workspace;
    int64_t frames;    // that the bench sends
    int64_t delivered; // frames that have left every output
    int64_t mismatches;
    Difference first_at_output, first_inside;
    bool has_passed, is_stuck;
    char *complaint; // the first FAIL line, or NULL

    int64_t cycles;
    FrameEnd first_end, next_to_last_end, last_end;
    StreamState *streams;
    LayerCycles *layers;
    EngineLog *engine; // NULL without DRAM

    // For `first_inside`: the golden traces of the tapped frames, from `first_tapped` on.
    GPtrArray *traces;
    int64_t first_tapped;

    OutputReader *outputs;
} Log;

// With `traces`, which it takes over, the log only looks for `first_inside`. Without, it fills the
// simulation's optional results.
Log *log_new(const Workspace *workspace, int64_t frames, GPtrArray *traces, int64_t first_tapped,
             GError **error);
void log_free(Log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Log, log_free)

// For Process.take_line.
bool log_take_line(void *context, const char *line);
