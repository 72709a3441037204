#include "export/shared/planning/layout_search.h"

#include "export/shared/planning/grouping.h"
#include "export/shared/planning/packing.h"

// If the tensors cannot be packed, the search starts again with this share of the room.
static const double retry_share = 0.93;

static void clear_group(void *pointer) {
    Group *group = pointer;
    g_clear_pointer(&group->rings, g_array_unref);
}

void layout_free(Layout *layout) {
    if (!layout)
        return;
    g_free(layout->may_stay);
    g_array_unref(layout->groups);
    g_free(layout);
}

// Pads and broadcast operands each get room for two of the largest, within an eighth of the memory.
static void reserve_rows(Layout *layout, const TaskList *list, const SharedEngine *engine) {
    for (int i = 0; i < list_task_count(list); i++) {
        const Task *task = list_task(list, i);
        int pad = list_chunks(list, task->input.channels) * bits_planes(task->input.bits);
        int broadcast = list_chunks(list, task->operand.channels) * bits_planes(task->operand.bits);
        if (task->is_padded)
            layout->pad_words = MAX(layout->pad_words, 2 * pad);
        if (task->broadcast.region != NONE)
            layout->broadcast_words = MAX(layout->broadcast_words, broadcast);
    }
    layout->pad_words = MIN(layout->pad_words, engine->scratch_words / 8);
    layout->broadcast_words = MIN(layout->broadcast_words, engine->scratch_words / 8);
    layout->tensor_words = engine->scratch_words - layout->pad_words - layout->broadcast_words;
}

static int64_t whole_words(const GroupingProblem *problem, int tensor) {
    GroupRing ring = whole_ring(problem->list, tensor);
    return ring_words(problem->list, problem->layout->banking, &ring);
}

// Of the tensors that stay and are alive at this task, sends the one to DRAM that is most in the
// way for the use that it gets. False if there is none.
static bool evict_one(const GroupingProblem *problem, int task) {
    int worst = NONE;
    double most = 0;
    for (int i = 0; i < (int)problem->list->tensors->len; i++) {
        const Tensor *tensor = list_tensor(problem->list, i);
        if (!problem->layout->may_stay[i] || tensor->first_task > task || tensor->last_task < task)
            continue;
        double burden = (double)whole_words(problem, i) *
                        (tensor->last_task - tensor->first_task + 1) /
                        (tensor->users * tensor->users);
        if (burden > most) {
            most = burden;
            worst = i;
        }
    }
    if (worst != NONE)
        problem->layout->may_stay[worst] = false;
    return worst != NONE;
}

// Settles which tensors stay, and returns which tasks must go in rectangles.
static bool *choose_residents(const GroupingProblem *problem, double stay_share) {
    const TaskList *list = problem->list;
    for (int i = 0; i < (int)list->tensors->len; i++) {
        const Tensor *tensor = list_tensor(list, i);
        problem->layout->may_stay[i] =
            tensor->outer == i && tensor->first_task < tensor->last_task &&
            (double)whole_words(problem, i) <= stay_share * (double)problem->capacity;
    }
    bool *is_tiled = g_new0(bool, list_task_count(list) + 1);
    // An eviction gives earlier tasks a ring in place of a whole tensor, which is never larger.
    for (int task = 0; task < list_task_count(list); task++)
        while (!is_tiled[task] && !grouping_fits_alone(problem, task))
            is_tiled[task] = !evict_one(problem, task);
    return is_tiled;
}

static void list_rings(const GroupingProblem *problem, Rounds *rounds, Group *group) {
    group->rings = g_array_new(FALSE, FALSE, sizeof(PlacedRing));
    if (!group->rounds) {
        bool is_copy = list_task(problem->list, group->first_task)->kind == TASK_COPY;
        group->room_words = is_copy ? grouping_copy_words(problem) : problem->layout->tensor_words;
        return;
    }
    rounds_set_group(rounds, problem->layout->may_stay, group->first_task, group->end_task);
    rounds_size_rings(rounds, group->rounds);
    for (guint i = 0; i < rounds->rings->len; i++)
        g_array_append_vals(group->rings,
                            &(PlacedRing){.ring = g_array_index(rounds->rings, GroupRing, i)}, 1);
}

// Gives every ring its address. False if they take too much room.
static bool place_rings(const GroupingProblem *problem) {
    const Layout *layout = problem->layout;
    g_autoptr(Rounds) rounds = rounds_new(problem->list);
    g_autoptr(GArray) lodgers = g_array_new(FALSE, FALSE, sizeof(Lodger));
    // By tensor: the lodger of one that stays, plus one.
    g_autofree int *residents = g_new0(int, problem->list->tensors->len + 1);
    g_autofree int64_t *addresses = g_new0(int64_t, problem->list->tensors->len + 1);
    for (int g = 0; g < (int)layout->groups->len; g++) {
        Group *group = &g_array_index(layout->groups, Group, g);
        list_rings(problem, rounds, group);
        if (!group->rounds)
            g_array_append_vals(lodgers, &(Lodger){group->room_words, g, g, &group->room_address},
                                1);
        for (guint i = 0; i < group->rings->len; i++) {
            PlacedRing *placed = &g_array_index(group->rings, PlacedRing, i);
            int tensor = placed->ring.tensor;
            if (residents[tensor]) {
                g_array_index(lodgers, Lodger, residents[tensor] - 1).last = g;
                continue;
            }
            Lodger lodger = {ring_words(problem->list, layout->banking, &placed->ring), g, g,
                             placed->ring.is_kept ? &addresses[tensor] : &placed->address};
            g_array_append_val(lodgers, lodger);
            residents[tensor] = placed->ring.is_kept ? (int)lodgers->len : 0;
        }
    }
    int64_t words = pack_lodgers((Lodger *)lodgers->data, (int)lodgers->len);
    for (guint g = 0; g < layout->groups->len; g++) {
        const GArray *rings = g_array_index(layout->groups, Group, g).rings;
        for (guint i = 0; i < rings->len; i++) {
            PlacedRing *placed = &g_array_index(rings, PlacedRing, i);
            if (placed->ring.is_kept)
                placed->address = addresses[placed->ring.tensor];
        }
    }
    return words <= layout->tensor_words;
}

Layout *layout_new(const TaskList *list, const SharedEngine *engine, Banking banking,
                   double stay_share) {
    Layout *layout = g_new0(Layout, 1);
    layout->banking = banking;
    layout->may_stay = g_new0(bool, list->tensors->len + 1);
    layout->groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_array_set_clear_func(layout->groups, clear_group);
    reserve_rows(layout, list, engine);
    g_autofree TaskWork *works = tasks_work(list, engine, batch_limits(engine));
    GroupingProblem problem = {list, engine, works, layout, layout->tensor_words};
    // With no capacity left every task goes in rectangles, which always fits.
    for (;; problem.capacity = (int64_t)((double)problem.capacity * retry_share)) {
        g_autofree bool *is_tiled = choose_residents(&problem, stay_share);
        g_array_set_size(layout->groups, 0);
        layout->cycles = grouping_solve(&problem, is_tiled, layout->groups);
        if (place_rings(&problem))
            return layout;
    }
}
