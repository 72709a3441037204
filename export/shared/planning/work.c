#include "export/shared/planning/work.h"

#include "export/shared/engine/compute_time.h"
#include "ir/ops/gather.h"

static TaskWork task_work(const Task *task, const SharedEngine *engine, BatchLimits limits) {
    g_autoptr(GArray) batches = task_batches(task, engine, limits);
    TaskWork work = {.batches = (int)batches->len};
    for (guint i = 0; i < batches->len; i++) {
        const Batch *batch = &g_array_index(batches, Batch, i);
        ComputeInstruction instruction = batch_instruction(task, batch);
        int64_t tile_cycles = compute_tile_cycles(engine, &instruction);
        int64_t rows = batch_weight_rows(task, engine, batch);
        work.tile_cycles += tile_cycles;
        work.pause_cycles += compute_cycles(engine, &instruction) - tile_cycles + engine->pixels;
        work.weight_rows += rows;
        work.batch_weight_rows = MAX(work.batch_weight_rows, rows);
        work.fold_weight_rows =
            MAX(work.fold_weight_rows, ceil_div(rows, batch_folds(task, engine, batch)));
    }
    return work;
}

TaskWork *tasks_work(const TaskList *list, const SharedEngine *engine, BatchLimits limits) {
    TaskWork *works = g_new0(TaskWork, list_task_count(list) + 1);
    for (int i = 0; i < list_task_count(list); i++)
        if (list_task(list, i)->kind == TASK_COMPUTE)
            works[i] = task_work(list_task(list, i), engine, limits);
    return works;
}

int64_t work_cycles(const TaskList *list, const Task *task, const TaskWork *work, Banking banking,
                    int strips) {
    Shape shape = task_shape(list, task);
    int rows = shape.height / task->row_phases;
    strips = task->product ? rows : MIN(strips, rows); // each row has weights of its own
    int taller = rows % strips;
    int64_t tiles = (strips - taller) * banking_tiles(banking, list, task, rows / strips);
    if (taller)
        tiles += taller * banking_tiles(banking, list, task, rows / strips + 1);
    int64_t walk_cycles = shape_pixels(shape) / task_phases(task) * work->batches;
    return MAX(tiles * work->tile_cycles, walk_cycles) + strips * work->pause_cycles;
}

int64_t work_constant_cycles(const TaskList *list, const Task *task, const SharedEngine *engine) {
    int64_t record_rows =
        (int64_t)list_chunks(list, task->output.channels) * engine->word_bytes / engine->lanes;
    return record_rows * engine_record_row_bytes(engine) / engine->word_bytes +
           epilogue_table_entries(task->epilogue.lookup) / 2;
}

int64_t work_copy_cycles(const Task *task, const SharedEngine *engine) {
    int64_t pieces = task->is_embedding ? shape_pixels(task->node->shape) : 0;
    if (task->gather) {
        const int32_t *offsets = ((const Gather *)task->gather->params)->channel_offsets;
        pieces = 1;
        for (int c = 1; c < task->gather->shape.channels; c++)
            pieces += offsets[c] != offsets[c - 1] + 1;
        pieces *= shape_pixels(task->gather->shape);
    }
    double piece_cycles = MAX((double)engine->dram.latency / DRAM_OPEN_BURSTS,
                              2 * DRAM_LINE_BYTES / engine->dram.bytes_per_cycle);
    double byte_cycles = MAX(1.0 / engine->word_bytes, 2 / engine->dram.bytes_per_cycle);
    return (int64_t)MAX((double)pieces * piece_cycles, (double)task->bytes * byte_cycles) +
           INT64_C(3) * engine->dram.latency;
}
