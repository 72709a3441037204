#include "export/shared/choice/trial.h"

#include "export/shared/compiler/compile.h"

#include <string.h>

// Of the scratch memory: the largest tensor that may stay on chip.
static const double stay_shares[] = {0.7, 0.4, 0.2};

static int64_t time_layout(const SharedProblem *problem, const TaskList *list,
                           const SharedEngine *engine, const Layout *layout) {
    g_autoptr(Blob) blob = blob_new(engine, false);
    int64_t dram_bytes;
    g_autoptr(Program) program = compile_program(list, engine, layout, blob, &dram_bytes);
    g_autoptr(Timeline) timeline = timeline_new(program, engine, &problem->request.surroundings);
    return timeline->cycles;
}

Layout *best_layout(SharedProblem *problem, const SharedEngine *engine, int64_t *cycles) {
    const TaskList *list = problem_tasks(problem, engine->word_bytes);
    Banking banking = problem_banking(problem, engine->pixels);
    Layout *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(stay_shares); i++) {
        g_autoptr(Layout) layout = layout_new(list, engine, banking, stay_shares[i]);
        if (best && memcmp(best->may_stay, layout->may_stay, list->tensors->len) == 0)
            continue;
        int64_t own_cycles = time_layout(problem, list, engine, layout);
        if (!best || own_cycles < *cycles) {
            layout_free(best);
            best = g_steal_pointer(&layout);
            *cycles = own_cycles;
        }
    }
    return best;
}
