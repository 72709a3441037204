#include "export/shared/choice/problem.h"

#include "export/shared/choice/needs.h"
#include "export/shared/lowering/lower.h"
#include "export/shared/unrolling/repeats.h"

// Batches of a size that most engines allow.
static const BatchLimits usual_batches = {.weight_rows = 512, .output_chunks = 64};

static void *copy_list(SharedProblem *problem, const void *items, size_t count, size_t size) {
    return allocations_keep(problem->allocations, g_memdup2(items, count * size));
}

SharedProblem *shared_problem_new(const SharedRequest *request) {
    SharedProblem *problem = g_new0(SharedProblem, 1);
    problem->allocations = allocations_new();
    SharedRequest *own = &problem->request;
    *own = *request;
    own->is_shared = copy_list(problem, own->is_shared, own->graph->nodes->len, sizeof(bool));
    own->inputs = copy_list(problem, own->inputs, own->input_count, sizeof(Node *));
    own->outputs = copy_list(problem, own->outputs, own->output_count, sizeof(Node *));
    own->surroundings.detours = copy_list(problem, own->surroundings.detours,
                                          own->surroundings.detour_count, sizeof(Detour));
    own->surroundings.returns = copy_list(problem, own->surroundings.returns,
                                          own->surroundings.return_count, sizeof(Detour));
    problem->unrolled = request_unroll(own);
    problem->lowering_memo = lowering_memo_new(own->graph);
    return problem;
}

void shared_problem_free(SharedProblem *problem) {
    if (!problem)
        return;
    for (int i = 0; i < WORD_SIZES; i++)
        task_list_free(problem->lists[i]);
    g_ptr_array_unref(problem->lowering_memo);
    g_clear_pointer(&problem->unrolled, unrolled_free);
    g_ptr_array_unref(problem->allocations);
    g_free(problem);
}

static int word_index(int word_bytes) {
    return __builtin_ctz(word_bytes / LEAST_WORD_BYTES);
}

const TaskList *problem_tasks(SharedProblem *problem, int word_bytes) {
    TaskList **list = &problem->lists[word_index(word_bytes)];
    if (*list)
        return *list;
    *list = lower_request(&problem->request, word_bytes, problem->lowering_memo);
    if (problem->unrolled)
        tasks_mark_repeats(*list, problem->unrolled->originals);
    return *list;
}

// The width of a word hardly matters to it.
const Banking *problem_bankings(SharedProblem *problem, int pixels) {
    Banking *ranked = problem->bankings[pixels];
    if (!ranked->banks)
        banking_rank(problem_tasks(problem, LEAST_WORD_BYTES), pixels, ranked);
    return ranked;
}

const SharedEngine *problem_bare_engine(SharedProblem *problem, int word_bytes) {
    SharedEngine **engine = &problem->bare_engines[word_index(word_bytes)];
    if (!*engine) {
        *engine = allocations_keep(problem->allocations, g_new(SharedEngine, 1));
        **engine = bare_engine(&problem->request, problem_tasks(problem, word_bytes));
    }
    return *engine;
}

const TaskWork *problem_works(SharedProblem *problem, const SharedEngine *engine) {
    TaskWork **works = &problem->works[word_index(engine->word_bytes)][engine->fold_chunks - 1]
                                      [__builtin_ctz(engine->lanes)];
    if (!*works)
        *works = allocations_keep(
            problem->allocations,
            tasks_work(problem_tasks(problem, engine->word_bytes), engine, usual_batches));
    return *works;
}

const int64_t *problem_task_cycles(SharedProblem *problem, const SharedEngine *engine) {
    int64_t **cycles =
        &problem->task_cycles[word_index(engine->word_bytes)][engine->fold_chunks - 1]
                             [__builtin_ctz(engine->lanes)][engine->pixels];
    if (*cycles)
        return *cycles;
    const TaskList *list = problem_tasks(problem, engine->word_bytes);
    const TaskWork *works = problem_works(problem, engine);
    Banking banking = *problem_bankings(problem, engine->pixels);
    *cycles = allocations_keep(problem->allocations, g_new0(int64_t, list_task_count(list) + 1));
    for (int i = 0; i < list_task_count(list); i++) {
        const Task *task = list_task(list, i);
        if (task->kind == TASK_COMPUTE)
            (*cycles)[i] = work_cycles(list, task, &works[i], banking, 1);
        else if (task->kind == TASK_COPY)
            (*cycles)[i] = work_copy_cycles(task, engine);
    }
    return *cycles;
}
