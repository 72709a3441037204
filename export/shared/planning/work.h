// Estimates of what a task asks of an engine, for choices that are made before there is a program.
#pragma once

#include "export/shared/planning/batches.h"
#include "export/shared/planning/skew.h"

// The sums over the batches of a compute task. All zero for other tasks.
typedef struct {
    int batches;
    int64_t tile_cycles;
    int64_t pause_cycles; // between instructions
    int64_t weight_rows;
    int64_t batch_weight_rows, fold_weight_rows; // of the largest one
} TaskWork;

// For each task. Only the pauses depend on the engine's pixels, and only a little.
TaskWork *tasks_work(const TaskList *list, const SharedEngine *engine, BatchLimits limits);

// Cycles of the compute track, if the task is cut into so many strips of rows.
int64_t work_cycles(const TaskList *list, const Task *task, const TaskWork *work, Banking banking,
                    int strips);

// Cycles of the load track for the task's records and table.
int64_t work_constant_cycles(const TaskList *list, const Task *task, const SharedEngine *engine);

// Cycles of a copy task.
int64_t work_copy_cycles(const Task *task, const SharedEngine *engine);

// Words of all banks together, which is also the cycles of a load or a store.
static inline int64_t tensor_words(const TaskList *list, Shape shape, int planes) {
    return shape_pixels(shape) * list_chunks(list, shape.channels) * planes;
}

// The most bytes per cycle that the weights track gets.
static inline double engine_weight_rate(const SharedEngine *engine) {
    return MIN(engine->dram.bytes_per_cycle, engine->weight_ports * engine->dram.beat_bytes);
}
