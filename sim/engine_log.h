// What the monitor tells of the shared engine: the end of each compute instruction.
#pragma once

#include "export/shared/program/instructions.h"
#include "sim/workspace.h"

// Cycles of the array in one frame.
typedef struct {
    int64_t busy;
    int64_t waiting; // idle before one of the layer's instructions
} ArrayCycles;

// Instructions of the frame that is under way.
typedef struct {
    int64_t begun, ended;
} TrackState;

// A node whose codes, as the engine wrote them in a frame, do not add up to the golden model's.
typedef struct {
    const Node *node; // NULL if there is none
    int64_t frame;
    uint32_t actual, expected; // modulo 2^32
} WrongSum;

typedef struct {
    const Workspace *workspace;
    int64_t instructions;           // of the compute track, per frame
    int64_t ended;                  // since the first input beat
    const Node *last_node;          // that an instruction wrote, or NULL
    TrackState tracks[TRACK_COUNT]; // in the last cycle

    ArrayCycles *measured; // by layer of the schedule, of the last whole frame
    int64_t frame_cycles;  // their total; 0 until a frame has ended
    WrongSum first_wrong;

    // Of the frame so far.
    ArrayCycles *current, unassigned;
    int64_t *sums; // by node; -1 if nothing was written
} EngineLog;

// The design must use DRAM.
EngineLog *engine_log_new(const Workspace *workspace);
void engine_log_free(EngineLog *log);

// Forgets all that came before.
void engine_log_restart(EngineLog *log);

static inline int64_t engine_log_frame(const EngineLog *log) {
    return log->ended / log->instructions;
}

// An instruction has ended. It wrote codes of `node` that add up to `sum`, unless that is NO_LAYER.
// `trace` has the golden codes of its frame, or is NULL.
void engine_log_take(EngineLog *log, int64_t node, ArrayCycles cycles, uint32_t sum,
                     const GPtrArray *trace);
