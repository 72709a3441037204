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

static Stretch stretch_with(Stretch stretch, int item) {
    if (stretch.count == 0)
        return (Stretch){item, 1};
    int first = MIN(stretch.first, item);
    return (Stretch){first, MAX(stretch_end(stretch), item + 1) - first};
}

// Narrows a fold of a selection to the chunks and taps that its channels come from.
static void cover_sources(const Source *sources, Stretch channels, int word_bytes, Batch *fold) {
    fold->inputs = fold->tap_rows = fold->tap_columns = (Stretch){0};
    for (int c = channels.first; c < stretch_end(channels); c++) {
        if (sources[c].channel == NONE)
            continue;
        fold->inputs = stretch_with(fold->inputs, sources[c].channel / word_bytes);
        fold->tap_rows = stretch_with(fold->tap_rows, sources[c].tap_row);
        fold->tap_columns = stretch_with(fold->tap_columns, sources[c].tap_column);
    }
    if (fold->inputs.count == 0)
        fold->inputs = fold->tap_rows = fold->tap_columns = (Stretch){0, 1};
}

// The batch of one fold, which has these output chunks.
static Batch fold_of(const Task *task, int word_bytes, int phase, Stretch outputs) {
    Batch fold = {.phase = phase,
                  .outputs = outputs,
                  .inputs = outputs,
                  .tap_rows = {0, task->window.rows.size},
                  .tap_columns = {0, task->window.columns.size}};
    int first = outputs.first * word_bytes;
    int end = MIN(task->output.channels, stretch_end(outputs) * word_bytes);
    if (task->conv) {
        int lowest = conv_first_input(task->conv, first);
        int highest = conv_first_input(task->conv, end - 1) + conv_group_inputs(task->conv) - 1;
        fold.inputs = stretch_with((Stretch){lowest / word_bytes, 1}, highest / word_bytes);
    } else if (task->sources) {
        cover_sources(task->sources + (int64_t)phase * task->output.channels,
                      (Stretch){first, end - first}, word_bytes, &fold);
    } else if (task->product || task->channel_pooling) {
        fold.inputs = (Stretch){0, (int)ceil_div(task->input.channels, word_bytes)};
    }
    return fold;
}

// Adds the next fold to the batch, if its inputs follow the batch's pattern and there is room.
static bool extend(const Task *task, const SharedEngine *engine, BatchLimits limits, Batch *batch,
                   const Batch *fold) {
    int folds = batch_folds(task, engine, batch);
    Batch longer = *batch;
    longer.outputs.count += fold->outputs.count;
    if (folds == 1)
        longer.input_step = fold->inputs.first - batch->inputs.first;
    if (!batches_share_taps(batch, fold) || longer.input_step < 0 ||
        fold->inputs.count != batch->inputs.count ||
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
            Batch fold = fold_of(task, engine->word_bytes, phase,
                                 (Stretch){first, MIN(fold_chunks, chunks - first)});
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
