#include "export/shared/choice/estimate.h"

#include <math.h>

// The shares below were set by hand, to follow the timelines of the benchmark's networks.

// Of the memories, that tensors and prefetched weights can fill.
static const double usable_share = 0.85;
// Of the tensors that are too large to stay on chip, those that go through DRAM in spite of fusion.
static const double spilled_share = 0.4;
// Of the cycles of loads and stores, those that computation does not hide.
static const double exposed_share = 0.25;

// Words in each bank, for all of the tensor.
static double slice_words(const TaskList *list, Banking banking, Slice slice) {
    if (slice.tensor == NONE)
        return 0;
    const Tensor *tensor = list_tensor(list, slice.tensor);
    return (double)banking_slots(banking, tensor->shape.height, tensor->shape.width) *
           list_chunks(list, slice.channels) * tensor->planes;
}

static double working_words(const TaskList *list, Banking banking, const Task *task) {
    bool is_in_place = task->operand.tensor == task->output.tensor;
    return slice_words(list, banking, task->input) + slice_words(list, banking, task->output) +
           (is_in_place ? 0 : slice_words(list, banking, task->operand));
}

// The words that the task loads and stores for certain, since they come from or go to DRAM.
static double port_words(const TaskList *list, int index) {
    const Task *task = list_task(list, index);
    int64_t words = 0;
    if (task->kind == TASK_EXPORT)
        words = tensor_words(list, task_shape(list, task), bits_planes(task->input.bits));
    for (int k = 0; k < task->read_count; k++) {
        const Tensor *part = list_tensor(list, task->reads[k].part);
        if (part->producer == NONE && part->first_reader == index)
            words += tensor_words(list, part->shape, part->planes);
    }
    return (double)words;
}

double estimate_cycles(SharedProblem *problem, const SharedEngine *engine) {
    const TaskList *list = problem_tasks(problem, engine->word_bytes);
    const TaskWork *works = problem_works(problem, engine);
    const int64_t *task_cycles = problem_task_cycles(problem, engine);
    Banking banking = *problem_bankings(problem, engine->pixels);
    double weight_room = usable_share * engine->weight_rows * engine_weight_row_bytes(engine);
    double weight_rate = engine_weight_rate(engine), rate = engine->dram.bytes_per_cycle;
    double record_bytes = (double)engine_record_row_bytes(engine) / engine->lanes;
    double cycles = 4.0 * engine->dram.latency; // from one frame to the next
    double dram_bytes = (double)problem->request.surroundings.other_dram_bytes;
    double prefetched = 0; // bytes of weights
    for (int i = 0; i < list_task_count(list); i++) {
        const Task *task = list_task(list, i);
        double weights = (double)works[i].weight_rows * engine_weight_row_bytes(engine);
        double moved_words = port_words(list, i), busy = (double)task_cycles[i];
        double overflow = working_words(list, banking, task) / usable_share / engine->scratch_words;
        if (overflow > 1 && task->kind == TASK_COMPUTE) {
            moved_words += 2 * spilled_share * (double)engine->pixels *
                           slice_words(list, banking, task->output);
            double strips = fmin(4 * overflow, task_shape(list, task).height);
            busy += (strips - 1) * (double)works[i].pause_cycles;
            weights *= weights > weight_room ? strips / 2 : 1;
        }
        if (works[i].fold_weight_rows > engine->weight_rows) // they come again for each tile
            weights *= busy / (double)works[i].tile_cycles;
        else if (works[i].fold_weight_rows > engine->weight_rows / 2) // a fold waits for its own
            busy += weights / weight_rate;
        double others = moved_words * engine->word_bytes + record_bytes * task->output.channels;
        double missing = weights - prefetched;
        double duration = fmax(fmax(busy, moved_words / 2) + exposed_share * moved_words,
                               fmax(missing / weight_rate, (missing + others) / rate));
        double fetched = fmin(duration * weight_rate, duration * rate - others);
        prefetched = fmin(weight_room, fetched - missing);
        cycles += duration;
        dram_bytes += weights + others;
    }
    for (int i = 0; i < problem->request.surroundings.detour_count; i++)
        cycles += (double)problem->request.surroundings.detours[i].cycles;
    return fmax(cycles, dram_bytes / rate);
}

int64_t useful_scratch_words(SharedProblem *problem, const SharedEngine *engine) {
    const TaskList *list = problem_tasks(problem, engine->word_bytes);
    Banking banking = *problem_bankings(problem, engine->pixels);
    double most = 0;
    for (int i = 0; i < list_task_count(list); i++)
        most = fmax(most, working_words(list, banking, list_task(list, i)));
    return (int64_t)(2 * most);
}

int64_t useful_weight_rows(SharedProblem *problem, const SharedEngine *engine) {
    const TaskWork *works = problem_works(problem, engine);
    int64_t rows = 0;
    for (int i = 0; i < list_task_count(problem_tasks(problem, engine->word_bytes)); i++)
        rows += works[i].weight_rows;
    return rows;
}
