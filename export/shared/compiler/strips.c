#include "export/shared/compiler/computation.h"
#include "export/shared/compiler/groups.h"

typedef struct {
    Emitter *emitter;
    const Group *group;
    Rounds *rounds;
    int *loaded_rows;                // for each of the rounds' loads
    int done_rows[MOST_GROUP_TASKS]; // of each task, before this round
    GArray *batches[MOST_GROUP_TASKS];
} Strips;

static Seat seat_of(const Strips *strips, int index) {
    const TaskList *list = strips->emitter->list;
    Banking banking = strips->emitter->layout->banking;
    const Tensor *tensor = list_tensor(list, index);
    const PlacedRing *placed = (const PlacedRing *)strips->group->rings->data;
    while (placed->ring.tensor != tensor->outer)
        placed++;
    const GroupRing *ring = &placed->ring;
    Area all = area_of((Stretch){0, tensor->shape.height}, (Stretch){0, tensor->shape.width},
                       (Stretch){ring->first_chunk, ring->end_chunk - ring->first_chunk});
    return seat_new(banking, placed->address, ring_words(list, banking, ring), all, tensor->planes);
}

// Loads or stores whole rows of a plain form. `tensor` is the one that has them on chip.
static void move_rows(Strips *strips, const Task *task, Track track, Plain plain, int tensor,
                      Stretch rows) {
    Emitter *emitter = strips->emitter;
    Seat seat = seat_of(strips, tensor);
    Area area =
        area_of(rows, (Stretch){0, plain.shape.width},
                (Stretch){plain.first_chunk, list_chunks(emitter->list, plain.shape.channels)});
    Transfer transfer = plain_transfer(&plain, area, emitter->engine->word_bytes);
    if (track == TRACK_LOAD)
        emitter_load(emitter, task, transfer, plain.home.region, &seat, area);
    else
        emitter_store(emitter, task, transfer, plain.home.region, &seat, area);
}

static void load_for(Strips *strips, const Task *task) {
    const Rounds *rounds = strips->rounds;
    for (guint i = 0; i < rounds->loads->len; i++) {
        int part = g_array_index(rounds->loads, int, i);
        Stretch rows = {strips->loaded_rows[i], rounds->part_rows[part] - strips->loaded_rows[i]};
        if (rows.count == 0 || !task_reads_part(task, part))
            continue;
        move_rows(strips, task, TRACK_LOAD, emitter_part_plain(strips->emitter, part), part, rows);
        strips->loaded_rows[i] += rows.count;
    }
}

static bool read_same_input(const Batch *a, const Batch *b) {
    return a->input_step == 0 && b->input_step == 0 && stretch_equal(a->inputs, b->inputs) &&
           batches_share_taps(a, b);
}

static void compute_rows(Strips *strips, const Task *task, const GArray *batches, Stretch rows) {
    Emitter *emitter = strips->emitter;
    Computation computation = {
        .task = task,
        .rows = {rows.first / task->row_phases, rows.count / task->row_phases},
        .columns = {0, task_shape(emitter->list, task).width / task->column_phases},
        .input = seat_of(strips, task->input.tensor),
        .output = seat_of(strips, task->output.tensor)};
    if (task->operand.tensor != NONE)
        computation.operand = seat_of(strips, task->operand.tensor);
    for (guint i = 0; i < batches->len; i++) {
        const Batch *batch = &g_array_index(batches, Batch, i);
        computation.batch = *batch;
        computation.shares_input = i > 0 && i + 1 < batches->len &&
                                   read_same_input(batch - 1, batch) &&
                                   read_same_input(batch, batch + 1);
        emit_computation(emitter, &computation);
    }
    for (guint i = 0; i < strips->rounds->stores->len; i++)
        if (g_array_index(strips->rounds->stores, int, i) == task->output_part)
            move_rows(strips, task, TRACK_STORE, emitter_part_plain(emitter, task->output_part),
                      task->output_part, rows);
}

static void emit_round(Strips *strips) {
    const Group *group = strips->group;
    for (int i = 0; i < group->end_task - group->first_task; i++) {
        const Task *task = list_task(strips->emitter->list, group->first_task + i);
        Stretch rows = {strips->done_rows[i], strips->rounds->task_rows[i] - strips->done_rows[i]};
        strips->done_rows[i] += rows.count;
        load_for(strips, task);
        if (rows.count == 0)
            continue;
        if (task->product)
            for (int row = rows.first; row < stretch_end(rows); row++)
                compute_rows(strips, task, strips->batches[i], (Stretch){row, 1});
        else if (task->kind == TASK_COMPUTE)
            compute_rows(strips, task, strips->batches[i], rows);
        else
            move_rows(strips, task, TRACK_STORE, emitter_export_plain(strips->emitter, task),
                      task->input.tensor, rows);
    }
}

void emit_strips(Emitter *emitter, const Group *group) {
    g_autoptr(Rounds) rounds = rounds_new(emitter->list);
    rounds_set_group(rounds, emitter->layout->may_stay, group->first_task, group->end_task);
    g_autofree int *loaded_rows = g_new0(int, rounds->loads->len + 1);
    Strips strips = {
        .emitter = emitter, .group = group, .rounds = rounds, .loaded_rows = loaded_rows};
    int count = group->end_task - group->first_task;
    for (int i = 0; i < count; i++) {
        const Task *task = list_task(emitter->list, group->first_task + i);
        if (task->kind == TASK_COMPUTE)
            strips.batches[i] = task_batches(task, emitter->engine, batch_limits(emitter->engine));
    }
    for (int done = 1; done <= group->rounds; done++) {
        rounds_advance(rounds, done, group->rounds);
        emit_round(&strips);
    }
    for (int i = 0; i < count; i++)
        g_clear_pointer(&strips.batches[i], g_array_unref);
}
