#include "export/shared/planning/rounds.h"

enum { MOST_RINGS = 3 * MOST_GROUP_TASKS };

Rounds *rounds_new(const TaskList *list) {
    Rounds *rounds = g_new(Rounds, 1);
    *rounds = (Rounds){.list = list,
                       .rings = g_array_new(FALSE, FALSE, sizeof(GroupRing)),
                       .loads = g_array_new(FALSE, FALSE, sizeof(int)),
                       .stores = g_array_new(FALSE, FALSE, sizeof(int)),
                       .part_rows = g_new0(int, list->tensors->len + 1)};
    return rounds;
}

void rounds_free(Rounds *rounds) {
    g_array_unref(rounds->rings);
    g_array_unref(rounds->loads);
    g_array_unref(rounds->stores);
    g_free(rounds->part_rows);
    g_free(rounds);
}

GroupRing *rounds_ring(const Rounds *rounds, int tensor) {
    for (guint i = 0; i < rounds->rings->len; i++)
        if (g_array_index(rounds->rings, GroupRing, i).tensor == tensor)
            return &g_array_index(rounds->rings, GroupRing, i);
    return NULL;
}

GroupRing whole_ring(const TaskList *list, int tensor) {
    Shape shape = list_tensor(list, tensor)->shape;
    return (GroupRing){.tensor = tensor,
                       .end_chunk = list_chunks(list, shape.channels),
                       .is_kept = true,
                       .rows = shape.height};
}

int64_t ring_words(const TaskList *list, Banking banking, const GroupRing *ring) {
    const Tensor *tensor = list_tensor(list, ring->tensor);
    return banking_slots(banking, ring->rows, tensor->shape.width) *
           (ring->end_chunk - ring->first_chunk) * tensor->planes;
}

// Returns the ring, which now has the part's chunks.
static GroupRing *hold_part(Rounds *rounds, const bool *may_stay, const Tensor *part) {
    const Tensor *outer = list_tensor(rounds->list, part->outer);
    GroupRing *ring = rounds_ring(rounds, part->outer);
    if (!ring) {
        bool outlives =
            outer->first_task < rounds->first_task || outer->last_task >= rounds->end_task;
        GroupRing fresh = {.tensor = part->outer, .first_chunk = part->first_chunk};
        if (outlives && may_stay[part->outer])
            fresh = whole_ring(rounds->list, part->outer);
        g_array_append_val(rounds->rings, fresh);
        ring = rounds_ring(rounds, part->outer);
    }
    ring->first_chunk = MIN(ring->first_chunk, part->first_chunk);
    ring->end_chunk =
        MAX(ring->end_chunk, part->first_chunk + list_chunks(rounds->list, part->shape.channels));
    return ring;
}

static bool is_listed(const GArray *parts, int part) {
    for (guint i = 0; i < parts->len; i++)
        if (g_array_index(parts, int, i) == part)
            return true;
    return false;
}

void rounds_set_group(Rounds *rounds, const bool *may_stay, int first_task, int end_task) {
    rounds->first_task = first_task;
    rounds->end_task = end_task;
    rounds->rings->len = rounds->loads->len = rounds->stores->len = 0;
    for (int i = first_task; i < end_task; i++) {
        const Task *task = list_task(rounds->list, i);
        for (int k = 0; k < task->read_count; k++) {
            int index = task->reads[k].part;
            const Tensor *part = list_tensor(rounds->list, index);
            GroupRing *ring = hold_part(rounds, may_stay, part);
            bool is_on_chip = part->producer >= first_task;
            if (ring->is_kept)
                is_on_chip = part->producer != NONE || part->first_reader < first_task;
            if (is_on_chip || is_listed(rounds->loads, index))
                continue;
            g_array_append_val(rounds->loads, index);
            ring->meets_dram = true;
        }
        if (task->kind == TASK_EXPORT) {
            rounds_ring(rounds, task->input.tensor)->meets_dram = true;
            continue;
        }
        const Tensor *part = list_tensor(rounds->list, task->output_part);
        GroupRing *ring = hold_part(rounds, may_stay, part);
        if (!ring->is_kept && part->last_reader >= end_task) {
            g_array_append_val(rounds->stores, task->output_part);
            ring->meets_dram = true;
        }
    }
}

// The first row of its input that the task reads for output row `row`, and the one after the last
// that it reads for the rows before `row`. Both may be outside the input.

static int64_t first_input_row(const Task *task, int row) {
    return (int64_t)(row / task->row_phases) * task->window.rows.stride - task->window.rows.pad;
}

static int64_t end_input_row(const Task *task, int row) {
    return row ? first_input_row(task, row - 1) + window_span(task->window.rows) : 0;
}

void rounds_advance(Rounds *rounds, int done, int count) {
    const TaskList *list = rounds->list;
    for (guint i = 0; i < rounds->loads->len; i++) {
        int part = g_array_index(rounds->loads, int, i);
        rounds->part_rows[part] = done == count ? list_tensor(list, part)->shape.height : 0;
    }
    for (int i = rounds->first_task; i < rounds->end_task; i++)
        if (list_task(list, i)->kind == TASK_COMPUTE)
            rounds->part_rows[list_task(list, i)->output_part] = 0;
    for (int i = rounds->end_task - 1; i >= rounds->first_task; i--) {
        const Task *task = list_task(list, i);
        int rows = (int)((int64_t)task_shape(list, task).height * done / count);
        if (task->kind == TASK_COMPUTE) {
            rows = MAX(rows, rounds->part_rows[task->output_part]);
            rows = (int)ceil_div(rows, task->row_phases) * task->row_phases;
            rounds->part_rows[task->output_part] = rows;
        }
        rounds->task_rows[i - rounds->first_task] = rows;
        for (int k = 0; k < task->read_count; k++) {
            PartRead read = task->reads[k];
            int64_t needed = read.is_operand ? rows : end_input_row(task, rows);
            needed = MIN(needed, list_tensor(list, read.part)->shape.height);
            rounds->part_rows[read.part] = (int)MAX(rounds->part_rows[read.part], needed);
        }
    }
}

// For each ring: the rows from `low` on are still to be read or written, and those from `high` on
// are not written yet.
typedef struct {
    int low[MOST_RINGS], high[MOST_RINGS];
} RingRows;

static int ring_index(const Rounds *rounds, int tensor) {
    return (int)(rounds_ring(rounds, tensor) - (const GroupRing *)rounds->rings->data);
}

static void note_writer(const Rounds *rounds, int part, RingRows *rows) {
    int ring = ring_index(rounds, list_tensor(rounds->list, part)->outer);
    rows->low[ring] = MIN(rows->low[ring], rounds->part_rows[part]);
    rows->high[ring] = MAX(rows->high[ring], rounds->part_rows[part]);
}

static void note_reader(const Rounds *rounds, Slice slice, int64_t row, RingRows *rows) {
    if (slice.tensor == NONE)
        return;
    int ring = ring_index(rounds, slice.tensor);
    rows->low[ring] = (int)MIN(rows->low[ring], MAX(0, row));
}

static RingRows rows_in_use(Rounds *rounds, int done, int count) {
    RingRows rows = {0};
    for (guint i = 0; i < rounds->rings->len; i++)
        rows.low[i] = INT32_MAX;
    rounds_advance(rounds, done, count);
    for (guint i = 0; i < rounds->loads->len; i++)
        note_writer(rounds, g_array_index(rounds->loads, int, i), &rows);
    for (int i = rounds->first_task; i < rounds->end_task; i++) {
        const Task *task = list_task(rounds->list, i);
        int row = rounds->task_rows[i - rounds->first_task];
        if (task->kind == TASK_COMPUTE)
            note_writer(rounds, task->output_part, &rows);
        if (row == task_shape(rounds->list, task).height)
            continue;
        note_reader(rounds, task->input, first_input_row(task, row), &rows);
        note_reader(rounds, task->operand, row, &rows);
    }
    return rows;
}

void rounds_size_rings(Rounds *rounds, int count) {
    for (guint i = 0; i < rounds->rings->len; i++)
        if (!g_array_index(rounds->rings, GroupRing, i).is_kept)
            g_array_index(rounds->rings, GroupRing, i).rows = 1;
    RingRows before = rows_in_use(rounds, 0, count), earlier = before;
    for (int done = 1; done <= count; done++) {
        RingRows now = rows_in_use(rounds, done, count);
        for (guint i = 0; i < rounds->rings->len; i++) {
            GroupRing *ring = &g_array_index(rounds->rings, GroupRing, i);
            int low = ring->meets_dram ? earlier.low[i] : before.low[i];
            ring->rows = MAX(ring->rows, now.high[i] - low);
        }
        earlier = before;
        before = now;
    }
}
