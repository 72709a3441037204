#include "export/shared/lowering/tasks.h"

TaskList *task_list_new(int word_bytes) {
    TaskList *list = g_new(TaskList, 1);
    *list = (TaskList){.word_bytes = word_bytes,
                       .regions = g_array_new(FALSE, FALSE, sizeof(Region)),
                       .tensors = g_array_new(FALSE, FALSE, sizeof(Tensor)),
                       .tasks = g_array_new(FALSE, FALSE, sizeof(Task)),
                       .allocations = allocations_new()};
    return list;
}

void task_list_free(TaskList *list) {
    if (!list)
        return;
    g_array_unref(list->regions);
    g_array_unref(list->tensors);
    g_array_unref(list->tasks);
    g_ptr_array_unref(list->allocations);
    g_free(list);
}

int task_list_add_region(TaskList *list, Region region) {
    g_array_append_val(list->regions, region);
    return (int)list->regions->len - 1;
}

int task_list_add_tensor(TaskList *list, Shape shape, int planes) {
    Tensor tensor = {.shape = shape,
                     .planes = planes,
                     .producer = NONE,
                     .home.region = NONE,
                     .outer = NONE,
                     .first_task = NONE,
                     .last_task = NONE,
                     .first_reader = NONE,
                     .last_reader = NONE};
    g_array_append_val(list->tensors, tensor);
    return (int)list->tensors->len - 1;
}

int task_list_add_task(TaskList *list, Task task) {
    int index = list_task_count(list);
    g_array_append_val(list->tasks, task);
    if (task.kind == TASK_COMPUTE)
        list_tensor(list, task.output_part)->producer = index;
    else
        list_region(list, task.destination.region)->ready_task = index + 1;
    return index;
}

Task task_new(TaskKind kind, const Node *node, const char *method) {
    return (Task){.kind = kind,
                  .node = node,
                  .method = method,
                  .input.tensor = NONE,
                  .operand.tensor = NONE,
                  .output.tensor = NONE,
                  .output_part = NONE,
                  .constants_of = NONE,
                  .broadcast.region = NONE,
                  .window = POINT_WINDOW,
                  .row_phases = 1,
                  .column_phases = 1,
                  .mode = WEIGHTS_ONES,
                  .second_operand.region = NONE,
                  .digits = 1,
                  .source.region = NONE,
                  .destination.region = NONE,
                  .fill.region = NONE};
}

static void find_outermost(TaskList *list, int index) {
    Tensor *tensor = list_tensor(list, index);
    if (tensor->outer == NONE)
        tensor->outer = index;
    if (tensor->outer == index)
        return;
    find_outermost(list, tensor->outer);
    const Tensor *joint = list_tensor(list, tensor->outer);
    tensor->first_chunk += joint->first_chunk;
    tensor->outer = joint->outer;
}

static void move_to_outermost(TaskList *list, Slice *slice, int task) {
    if (slice->tensor == NONE)
        return;
    const Tensor *tensor = list_tensor(list, slice->tensor);
    slice->first_chunk += tensor->first_chunk;
    slice->tensor = tensor->outer;
    Tensor *outermost = list_tensor(list, slice->tensor);
    if (outermost->first_task == NONE)
        outermost->first_task = task;
    outermost->last_task = task;
    outermost->users++;
}

static void await_home(const TaskList *list, int index, Home home) {
    if (home.region == NONE)
        return;
    // Later tasks may write other pieces of the region.
    int ready = MIN(index, list_region(list, home.region)->ready_task);
    list_task(list, index)->earliest_start = MAX(list_task(list, index)->earliest_start, ready);
}

// `next_parts` links the parts of each outermost tensor, starting from `first_parts`.
static void list_reads(TaskList *list, int index, const int *first_parts, const int *next_parts) {
    Task *task = list_task(list, index);
    GArray *reads = g_array_new(FALSE, FALSE, sizeof(PartRead));
    const Slice slices[] = {task->input, task->operand};
    for (int k = 0; k < 2; k++) {
        Slice slice = slices[k];
        int end_chunk = slice.first_chunk + list_chunks(list, slice.channels);
        int first = slice.tensor == NONE ? NONE : first_parts[slice.tensor];
        for (int i = first; i != NONE; i = next_parts[i]) {
            Tensor *part = list_tensor(list, i);
            if (part->first_chunk >= end_chunk ||
                part->first_chunk + list_chunks(list, part->shape.channels) <= slice.first_chunk)
                continue;
            g_array_append_vals(reads, &(PartRead){.part = i, .is_operand = k == 1}, 1);
            if (part->first_reader == NONE)
                part->first_reader = index;
            part->last_reader = index;
            if (part->producer == NONE)
                await_home(list, index, part->home);
        }
    }
    task->read_count = (int)reads->len;
    task->reads = allocations_keep(list->allocations, g_array_free(reads, FALSE));
    await_home(list, index, task->broadcast);
    await_home(list, index, task->second_operand);
}

void task_list_finish(TaskList *list) {
    int count = (int)list->tensors->len;
    g_autofree int *first_parts = g_new(int, count + 1);
    g_autofree int *next_parts = g_new(int, count + 1);
    for (int i = 0; i < count; i++) {
        find_outermost(list, i);
        first_parts[i] = NONE;
    }
    for (int i = count - 1; i >= 0; i--) {
        Tensor *tensor = list_tensor(list, i);
        if (tensor->is_joint)
            continue;
        next_parts[i] = first_parts[tensor->outer];
        first_parts[tensor->outer] = i;
        Region spill = {.kind = REGION_WORK, .bytes = shape_size(tensor->shape) * tensor->planes};
        if (tensor->producer != NONE)
            tensor->home = (Home){task_list_add_region(list, spill), 0};
    }
    for (int i = 0; i < list_task_count(list); i++) {
        Task *task = list_task(list, i);
        move_to_outermost(list, &task->input, i);
        move_to_outermost(list, &task->operand, i);
        move_to_outermost(list, &task->output, i);
        list_reads(list, i, first_parts, next_parts);
    }
}
