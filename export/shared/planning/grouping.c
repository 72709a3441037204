#include "export/shared/planning/grouping.h"

#include <math.h>

enum { COPY_WORDS = 256 };

// What a cycle of DRAM traffic costs even where it is hidden, since it delays the weights.
static const double hidden_traffic_cost = 0.1;

typedef struct {
    int rounds; // 0 if the group does not fit
    double cycles;
} GroupChoice;

// What a group asks for, however many rounds it has.
typedef struct {
    int most_rounds;
    int64_t free_words;
    int64_t loaded_words, stored_words, moved_bytes;
    int64_t weight_bytes, constant_cycles;
    bool holds_weights, holds_constants; // they stay on chip from one round to the next
} GroupDemand;

int64_t grouping_copy_words(const GroupingProblem *problem) {
    return MIN(COPY_WORDS, problem->layout->tensor_words / 4);
}

static bool axis_fits_instruction(WindowAxis axis, int inputs, int outputs) {
    int64_t reach = (int64_t)outputs * axis.stride + window_span(axis) + ABS(axis.pad);
    return MAX(reach, inputs) <= MAX_INSTRUCTION_COUNT;
}

// Whether instructions can do whole rows of the task, with whole folds.
static bool can_do_rows(const GroupingProblem *problem, int index) {
    const TaskList *list = problem->list;
    const Task *task = list_task(list, index);
    if (task->kind == TASK_COPY)
        return false;
    Shape input = list_tensor(list, task->input.tensor)->shape, output = task_shape(list, task);
    int input_words = list_chunks(list, task->input.channels) * bits_planes(task->input.bits);
    return axis_fits_instruction(task->window.rows, input.height, output.height) &&
           axis_fits_instruction(task->window.columns, input.width, output.width) &&
           input_words <= (task->is_padded ? problem->layout->pad_words : MAX_INSTRUCTION_COUNT) &&
           problem->works[index].batch_weight_rows <=
               MIN(problem->engine->weight_rows, MAX_INSTRUCTION_COUNT);
}

static int64_t free_words(const GroupingProblem *problem, int first, int end) {
    int64_t words = problem->capacity;
    for (int i = 0; i < (int)problem->list->tensors->len; i++) {
        const Tensor *tensor = list_tensor(problem->list, i);
        if (!problem->layout->may_stay[i] || tensor->first_task >= end || tensor->last_task < first)
            continue;
        GroupRing ring = whole_ring(problem->list, i);
        if (tensor->first_task < first || tensor->last_task >= end)
            words -= ring_words(problem->list, problem->layout->banking, &ring);
    }
    return words;
}

static int64_t count_moves(const TaskList *list, const GArray *parts, GroupDemand *demand) {
    int64_t words = 0;
    for (guint i = 0; i < parts->len; i++) {
        const Tensor *part = list_tensor(list, g_array_index(parts, int, i));
        words += tensor_words(list, part->shape, part->planes);
        demand->moved_bytes += shape_size(part->shape) * part->planes;
    }
    return words;
}

static GroupDemand group_demand(const GroupingProblem *problem, const Rounds *rounds) {
    const TaskList *list = problem->list;
    const SharedEngine *engine = problem->engine;
    GroupDemand demand = {.free_words = free_words(problem, rounds->first_task, rounds->end_task)};
    demand.loaded_words = count_moves(list, rounds->loads, &demand);
    demand.stored_words = count_moves(list, rounds->stores, &demand);
    int64_t weight_rows = 0, largest_rows = 0, channels = 0, entries = 0;
    for (int i = rounds->first_task; i < rounds->end_task; i++) {
        const Task *task = list_task(list, i);
        Shape shape = task_shape(list, task);
        demand.most_rounds = MAX(demand.most_rounds, shape.height);
        if (task->kind == TASK_EXPORT) {
            demand.stored_words += tensor_words(list, shape, bits_planes(task->input.bits));
            demand.moved_bytes += task->bytes;
            continue;
        }
        weight_rows += problem->works[i].weight_rows;
        largest_rows = MAX(largest_rows, problem->works[i].batch_weight_rows);
        channels += shape.channels;
        entries += epilogue_table_entries(task->epilogue.lookup);
        demand.constant_cycles += work_constant_cycles(list, task, engine);
    }
    demand.weight_bytes = weight_rows * engine_weight_row_bytes(engine);
    // A batch does not wrap round the end of its memory, which may waste that much.
    demand.holds_weights = weight_rows + largest_rows <= engine->weight_rows;
    demand.holds_constants = 3 * channels <= INT64_C(2) * engine->record_rows * engine->lanes &&
                             entries <= engine->table_entries;
    return demand;
}

static bool rings_fit(const GroupingProblem *problem, Rounds *rounds, int count, int64_t words) {
    rounds_size_rings(rounds, count);
    for (guint i = 0; i < rounds->rings->len; i++) {
        const GroupRing *ring = &g_array_index(rounds->rings, GroupRing, i);
        if (!ring->is_kept)
            words -= ring_words(problem->list, problem->layout->banking, ring);
    }
    return words >= 0;
}

static double group_cycles(const GroupingProblem *problem, const Rounds *rounds,
                           const GroupDemand *demand, int count) {
    const Dram *dram = &problem->engine->dram;
    double compute = 0;
    for (int i = rounds->first_task; i < rounds->end_task; i++)
        if (list_task(problem->list, i)->kind == TASK_COMPUTE)
            compute += (double)work_cycles(problem->list, list_task(problem->list, i),
                                           &problem->works[i], problem->layout->banking, count);
    double constants = (double)demand->constant_cycles * (demand->holds_constants ? 1 : count);
    double weights = (double)demand->weight_bytes * (demand->holds_weights ? 1 : count);
    double waits = (double)dram->latency * count; // for each part that is moved
    double load = (double)demand->loaded_words + constants + waits * rounds->loads->len;
    double store = (double)demand->stored_words + waits * rounds->stores->len;
    double traffic = weights / engine_weight_rate(problem->engine) +
                     (double)demand->moved_bytes / dram->bytes_per_cycle;
    // Nothing hides the first round's loads, and the last one's stores.
    double ends = (double)(demand->loaded_words + demand->stored_words) / count;
    if (demand->moved_bytes)
        ends += 2 * dram->latency;
    return fmax(fmax(compute, traffic), fmax(load, store)) + ends +
           hidden_traffic_cost * (traffic + constants);
}

// 1, 2, 3, 4, 6, 8, 12, ... and at last `most`.
static int next_round_count(int count, int most) {
    int next = count + MAX(1, (1 << (unsigned_bits(count) - 1)) / 2);
    return count < most ? MIN(next, most) : 0;
}

static GroupChoice choose_rounds(const GroupingProblem *problem, Rounds *rounds, int first,
                                 int end) {
    rounds_set_group(rounds, problem->layout->may_stay, first, end);
    GroupDemand demand = group_demand(problem, rounds);
    GroupChoice best = {0, INFINITY};
    for (int count = 1; count; count = next_round_count(count, demand.most_rounds)) {
        if (!rings_fit(problem, rounds, count, demand.free_words))
            continue;
        double cycles = group_cycles(problem, rounds, &demand, count);
        if (cycles >= best.cycles)
            break;
        best = (GroupChoice){count, cycles};
    }
    return best;
}

bool grouping_fits_alone(const GroupingProblem *problem, int task) {
    if (list_task(problem->list, task)->kind == TASK_COPY)
        return free_words(problem, task, task + 1) >= grouping_copy_words(problem);
    g_autoptr(Rounds) rounds = rounds_new(problem->list);
    return can_do_rows(problem, task) && choose_rounds(problem, rounds, task, task + 1).rounds;
}

// Fusing a task with the one before it gains nothing if all that passes between them stays anyway.
static bool may_gain_by_fusion(const GroupingProblem *problem, int index) {
    const TaskList *list = problem->list;
    for (int i = index; i < MIN(index + MOST_GROUP_TASKS, list_task_count(list)); i++) {
        const Task *task = list_task(list, i);
        for (int k = 0; k < task->read_count; k++) {
            const Tensor *part = list_tensor(list, task->reads[k].part);
            int first_use = part->producer != NONE ? part->producer : part->first_reader;
            bool goes_to_dram =
                !problem->layout->may_stay[part->outer] || task->kind == TASK_EXPORT;
            if (first_use < index && goes_to_dram)
                return true;
        }
    }
    return false;
}

// Rectangles are the last resort, so this need only be worse than any rounds.
static double tiled_cycles(const GroupingProblem *problem, int index) {
    const Task *task = list_task(problem->list, index);
    if (task->kind != TASK_COMPUTE)
        return 0;
    return 2 * (double)work_cycles(problem->list, task, &problem->works[index],
                                   problem->layout->banking, INT32_MAX);
}

double grouping_solve(const GroupingProblem *problem, const bool *is_tiled, GArray *groups) {
    const TaskList *list = problem->list;
    int count = list_task_count(list);
    g_autoptr(Rounds) rounds = rounds_new(list);
    // The best first group for the tasks from each one on, and the cycles of all those tasks.
    g_autofree Group *firsts = g_new0(Group, count + 1);
    g_autofree double *cycles = g_new0(double, count + 1);
    g_autofree bool *joins_previous = g_new0(bool, count + 1);
    for (int first = count - 1; first >= 0; first--) {
        firsts[first] = (Group){.first_task = first, .end_task = first + 1};
        cycles[first] = cycles[first + 1] + (is_tiled[first] ? tiled_cycles(problem, first) : 0);
        if (is_tiled[first] || list_task(list, first)->kind == TASK_COPY)
            continue;
        joins_previous[first] = may_gain_by_fusion(problem, first);
        cycles[first] = INFINITY;
        for (int end = first + 1; end <= first + MOST_GROUP_TASKS; end++) {
            GroupChoice choice = choose_rounds(problem, rounds, first, end);
            if (choice.cycles + cycles[end] < cycles[first]) {
                cycles[first] = choice.cycles + cycles[end];
                firsts[first].end_task = end;
                firsts[first].rounds = choice.rounds;
            }
            if (!joins_previous[end] || list_task(list, end)->earliest_start > first)
                break;
        }
    }
    for (int first = 0; first < count; first = firsts[first].end_task)
        g_array_append_val(groups, firsts[first]);
    return cycles[0];
}
