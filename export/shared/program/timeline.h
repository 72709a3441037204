// Predicts when each instruction of a program runs, with the DRAM of docs/simulation.md.
#pragma once

#include "export/shared/program/program.h"

typedef struct {
    int64_t start, end; // cycles from the start of the frame
    int64_t dram_bytes; // as the DRAM charges them
    Track held_by;      // the track that it waited for last; its own if it waited for no other
} Span;

// An input stream that depends on an output stream of the same frame, through a dataflow stage.
typedef struct {
    int output, input;
    int64_t cycles; // from the output's posting until the input has arrived
} Detour;

typedef struct {
    const Detour *detours; // other inputs have arrived when the frame starts
    int detour_count;
    // Per frame, at an even pace: those of the other streams, and those of the bus's DMA.
    int64_t other_dram_bytes;
    const Detour *returns; // of state: these outputs come back as inputs of the next frame
    int return_count;
} Surroundings;

typedef struct {
    Span *spans[TRACK_COUNT]; // one for each instruction
    int64_t cycles;           // from the start of one frame to that of the next
    int64_t dram_bytes;       // per frame, of the tracks and the detours
} Timeline;

Timeline *timeline_new(const Program *program, const SharedEngine *engine,
                       const Surroundings *surroundings);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)
