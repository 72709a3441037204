#include "export/shared/choice/trial.h"

#include "export/shared/compiler/compile.h"

enum { TRIED_SKEWS = 2 };

// Of the scratch memory: the largest tensor that may stay on chip.
static const double stay_shares[] = {0.8, 0.4, 0.2};

static int64_t time_layout(const SharedProblem *problem, const TaskList *list,
                           const SharedEngine *engine, const Layout *layout) {
    g_autoptr(Blob) blob = blob_new(engine, false);
    int64_t dram_bytes;
    g_autoptr(Program) program = compile_program(list, engine, layout, blob, &dram_bytes);
    g_autoptr(Timeline) timeline = timeline_new(program, engine, &problem->request.surroundings);
    return timeline->cycles;
}

static int compare_estimates(const void *first, const void *second) {
    double a = (*(Layout *const *)first)->cycles, b = (*(Layout *const *)second)->cycles;
    return (a > b) - (a < b);
}

// By their estimates, the best first.
static GPtrArray *list_layouts(SharedProblem *problem, const SharedEngine *engine) {
    const TaskList *list = problem_tasks(problem, engine->word_bytes);
    const Banking *bankings = problem_bankings(problem, engine->pixels);
    GPtrArray *layouts = g_ptr_array_new_with_free_func((GDestroyNotify)layout_free);
    for (int i = 0; i < MIN(engine->pixels, TRIED_SKEWS); i++)
        g_ptr_array_add(layouts, layout_new(list, engine, bankings[i], stay_shares[0]));
    g_ptr_array_add(layouts,
                    layout_new(list, engine, (Banking){engine->pixels, GAPLESS}, stay_shares[0]));
    g_ptr_array_sort(layouts, compare_estimates);
    Banking banking = ((const Layout *)g_ptr_array_index(layouts, 0))->banking;
    for (size_t i = 1; i < G_N_ELEMENTS(stay_shares); i++)
        g_ptr_array_add(layouts, layout_new(list, engine, banking, stay_shares[i]));
    g_ptr_array_sort(layouts, compare_estimates);
    return layouts;
}

Layout *best_layout(SharedProblem *problem, const SharedEngine *engine, int programs,
                    int64_t *cycles) {
    const TaskList *list = problem_tasks(problem, engine->word_bytes);
    g_autoptr(GPtrArray) layouts = list_layouts(problem, engine);
    guint best = 0;
    double last_estimate = -1;
    for (guint i = 0; i < layouts->len && programs > 0; i++) {
        const Layout *layout = g_ptr_array_index(layouts, i);
        if (layout->cycles == last_estimate) // the same layout again
            continue;
        last_estimate = layout->cycles;
        programs--;
        int64_t own_cycles = time_layout(problem, list, engine, layout);
        if (i == 0 || own_cycles < *cycles) {
            best = i;
            *cycles = own_cycles;
        }
    }
    return g_ptr_array_steal_index(layouts, best);
}
