// A batch is the share of a task that one instruction computes for some pixels: neighbouring folds
// of one phase, whose weights and records are on chip together.
#pragma once

#include "export/shared/engine/engine.h"
#include "export/shared/lowering/tasks.h"

typedef struct {
    int first, count;
} Stretch;

static inline int stretch_end(Stretch stretch) {
    return stretch.first + stretch.count;
}

static inline bool stretch_equal(Stretch a, Stretch b) {
    return a.first == b.first && a.count == b.count;
}

// Chunks count from the start of the task's slices. Every member is an int.
typedef struct {
    int phase;
    Stretch outputs; // chunks
    Stretch inputs;  // chunks, of the first fold
    int input_step;  // chunks from one fold's inputs to the next one's
    Stretch tap_rows, tap_columns;
} Batch;

static inline bool batches_share_taps(const Batch *a, const Batch *b) {
    return stretch_equal(a->tap_rows, b->tap_rows) && stretch_equal(a->tap_columns, b->tap_columns);
}

// What one batch may take. A batch of one fold may exceed it.
typedef struct {
    int64_t weight_rows;
    int output_chunks;
} BatchLimits;

// Small enough for the next batches' constants to arrive while one is computed.
BatchLimits batch_limits(const SharedEngine *engine);

// Returns a GArray of Batch, each with all the taps that it needs.
GArray *task_batches(const Task *task, const SharedEngine *engine, BatchLimits limits);

static inline int task_fold_chunks(const Task *task, const SharedEngine *engine) {
    return task->mode == WEIGHTS_DENSE ? engine->fold_chunks : 1;
}

int batch_folds(const Task *task, const SharedEngine *engine, const Batch *batch);
int64_t batch_weight_rows(const Task *task, const SharedEngine *engine, const Batch *batch);

// The input chunks of all its folds.
Stretch batch_all_inputs(const Task *task, const SharedEngine *engine, const Batch *batch);

// An instruction for one pixel, with the batch's loops and no addresses.
ComputeInstruction batch_instruction(const Task *task, const Batch *batch);
