#include "export/shared/lowering/in_place.h"

static int part_read_as(const Task *task, bool is_operand) {
    int part = NONE;
    for (int k = 0; k < task->read_count; k++) {
        if (task->reads[k].is_operand != is_operand)
            continue;
        if (part != NONE)
            return NONE; // there are several
        part = task->reads[k].part;
    }
    return part;
}

static bool keeps_rows(const Task *task) {
    WindowAxis rows = task->window.rows;
    return task->kind == TASK_COMPUTE && task->row_phases == 1 && rows.stride == 1 &&
           rows.pad >= 0 && rows.pad < window_span(rows);
}

// Whether each row of the part is done with once the task has added it. That holds if its only
// other reader reads it a row at a time, and leads to the task, so that it is ahead in any round.
static bool is_spent_by(const TaskList *list, int part, int index) {
    int first = list_tensor(list, part)->first_reader;
    if (list_tensor(list, part)->last_reader != index ||
        part_read_as(list_task(list, index), false) == part)
        return false;
    for (int i = first + 1; i <= index; i++) {
        const Task *task = list_task(list, i), *previous = list_task(list, i - 1);
        if (!keeps_rows(task) || !keeps_rows(previous) ||
            (i < index && task_reads_part(task, part)) ||
            part_read_as(task, false) != previous->output_part)
            return false;
    }
    return first == index || list_task(list, first)->window.rows.size == 1;
}

static bool has_own_room(const TaskList *list, const Tensor *part) {
    return !list_tensor(list, part->outer)->is_joint;
}

static void move_slice(Slice *slice, int from, int to) {
    if (slice->tensor == from)
        slice->tensor = to;
}

void overwrite_operands(TaskList *list) {
    for (int i = 0; i < list_task_count(list); i++) {
        const Task *task = list_task(list, i);
        int part = part_read_as(task, true);
        if (part == NONE)
            continue;
        const Tensor *operand = list_tensor(list, part);
        Tensor *result = list_tensor(list, task->output_part);
        if (!has_own_room(list, operand) || !has_own_room(list, result) ||
            !shape_equal(operand->shape, result->shape) || operand->planes != result->planes ||
            !is_spent_by(list, part, i))
            continue;
        for (int later = i; later <= result->last_task; later++) {
            Task *user = list_task(list, later);
            move_slice(&user->input, result->outer, operand->outer);
            move_slice(&user->operand, result->outer, operand->outer);
            move_slice(&user->output, result->outer, operand->outer);
        }
        list_tensor(list, operand->outer)->last_task = result->last_task;
        list_tensor(list, operand->outer)->users += result->users;
        result->outer = operand->outer;
    }
}
