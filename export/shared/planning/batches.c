#include "export/shared/planning/batches.h"

#include "export/shared/lowering/sums.h"
#include "ir/ops/conv.h"

// A batch with this many rows of weights takes long enough to hide the pause between instructions.
enum { AMPLE_WEIGHT_ROWS = 512 };

BatchLimits batch_limits(const SharedEngine *engine) {
    int rows = engine->weight_rows;
    int chunk_rows = engine->word_bytes / engine->lanes;
    // A broadcast operand of two planes may take an eighth of the scratch memory.
    int chunks = MIN(engine->record_rows / 2 / chunk_rows, engine->scratch_words / 16);
    return (BatchLimits){.weight_rows = MAX(rows / 8, MIN(rows / 3, AMPLE_WEIGHT_ROWS)),
                         .output_chunks = MIN(chunks, MAX_INSTRUCTION_COUNT)};
}

int batch_folds(const Task *task, const SharedEngine *engine, const Batch *batch) {
    return (int)ceil_div(batch->outputs.count, task_fold_chunks(task, engine));
}

int64_t batch_weight_rows(const Task *task, const SharedEngine *engine, const Batch *batch) {
    if (task->mode == WEIGHTS_ONES)
        return 0;
    int64_t beats = (int64_t)batch_folds(task, engine, batch) * batch->tap_rows.count *
                    batch->tap_columns.count * batch->inputs.count * task->digits;
    return task->mode == WEIGHTS_DENSE ? beats : ceil_div(beats, engine_outputs(engine));
}

Stretch batch_all_inputs(const Task *task, const SharedEngine *engine, const Batch *batch) {
    int later_folds = batch_folds(task, engine, batch) - 1;
    return (Stretch){batch->inputs.first, batch->inputs.count + later_folds * batch->input_step};
}

// The input chunks that these output chunks read.
static Stretch inputs_of(const Task *task, int word_bytes, int phase, Stretch outputs) {
    int channels = task->output.channels;
    int first = outputs.first * word_bytes;
    int last = MIN(channels, stretch_end(outputs) * word_bytes) - 1;
    int lowest = first, highest = last;
    if (task->conv) {
        lowest = conv_first_input(task->conv, first);
        highest = conv_first_input(task->conv, last) + conv_group_inputs(task->conv) - 1;
    } else if (task->sources) {
        lowest = task->input.channels - 1;
        highest = 0;
        for (int c = first; c <= last; c++) {
            int source = task->sources[phase * channels + c];
            lowest = source == NONE ? lowest : MIN(lowest, source);
            highest = MAX(highest, source);
        }
        lowest = MIN(lowest, highest);
    }
    return (Stretch){lowest / word_bytes, highest / word_bytes - lowest / word_bytes + 1};
}

// Adds the next fold to the batch, if its inputs follow the batch's pattern and there is room.
static bool extend(const Task *task, const SharedEngine *engine, BatchLimits limits, Batch *batch,
                   const Batch *fold) {
    int folds = batch_folds(task, engine, batch);
    Batch longer = *batch;
    longer.outputs.count += fold->outputs.count;
    if (folds == 1)
        longer.input_step = fold->inputs.first - batch->inputs.first;
    if (longer.input_step < 0 || fold->inputs.count != batch->inputs.count ||
        fold->inputs.first != batch->inputs.first + folds * longer.input_step ||
        longer.outputs.count > limits.output_chunks ||
        batch_weight_rows(task, engine, &longer) > limits.weight_rows)
        return false;
    *batch = longer;
    return true;
}

GArray *task_batches(const Task *task, const SharedEngine *engine, BatchLimits limits) {
    GArray *batches = g_array_new(FALSE, FALSE, sizeof(Batch));
    int chunks = (int)ceil_div(task->output.channels, engine->word_bytes);
    int fold_chunks = task_fold_chunks(task, engine);
    for (int phase = 0; phase < task_phases(task); phase++)
        for (int first = 0; first < chunks; first += fold_chunks) {
            Batch fold = {.phase = phase,
                          .outputs = {first, MIN(fold_chunks, chunks - first)},
                          .tap_rows = {0, task->window.rows.size},
                          .tap_columns = {0, task->window.columns.size}};
            fold.inputs = inputs_of(task, engine->word_bytes, phase, fold.outputs);
            if (first == 0 || !extend(task, engine, limits,
                                      &g_array_index(batches, Batch, batches->len - 1), &fold))
                g_array_append_val(batches, fold);
        }
    return batches;
}

ComputeInstruction batch_instruction(const Task *task, const Batch *batch) {
    int planes = bits_planes(task->input.bits);
    return (ComputeInstruction){.rows = {.count = 1, .taps = batch->tap_rows.count},
                                .columns = {.count = 1, .taps = batch->tap_columns.count},
                                .input_chunks = batch->inputs.count,
                                .input_planes = planes,
                                .centres_high_plane = centres_high_plane(task->input.bits),
                                .fold_input_words = batch->input_step * planes,
                                .weight_mode = task->mode,
                                .digits = task->digits,
                                .output_chunks = batch->outputs.count,
                                .output_planes = bits_planes(task->output.bits),
                                .operand_planes =
                                    task->operand.channels ? bits_planes(task->operand.bits) : 0,
                                .takes_maximum = task->takes_maximum};
}
