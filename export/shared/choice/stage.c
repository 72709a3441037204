#include "export/shared/choice/needs.h"
#include "export/shared/choice/trial.h"
#include "export/shared/compiler/compile.h"
#include "export/shared/program/check.h"

enum { FINAL_PROGRAMS = 3 }; // that are timed for the engine that is built

// A layer is all the tasks that serve one node. The one that yields it says how it is done.
static GArray *list_layers(const SharedRequest *request, const TaskList *list) {
    guint node_count = request->graph->nodes->len;
    g_autofree SharedLayer *by_node = g_new0(SharedLayer, node_count);
    for (int i = 0; i < list_task_count(list); i++) {
        const Task *task = list_task(list, i);
        SharedLayer *layer = &by_node[task->node->id];
        if (!layer->node || task->yields_node || task->gather)
            layer->method = task->method;
        layer->node = task->node;
        layer->macs += task->conv ? node_macs(task->conv) : 0;
        layer->macs += task->product ? node_macs(task->product) : 0;
    }
    GArray *layers = g_array_new(FALSE, FALSE, sizeof(SharedLayer));
    for (guint id = 0; id < node_count; id++)
        if (by_node[id].node)
            g_array_append_val(layers, by_node[id]);
    return layers;
}

// Addresses have 32 bits, and a blob is one block of memory.
static bool check_size(const SharedEngine *engine, int64_t dram_bytes, GError **error) {
    int64_t limit = MIN(engine->dram.bytes, INT32_MAX);
    return dram_bytes <= limit ||
           fail(error,
                "the design needs %.1f MiB of DRAM, and may take %.1f MiB; use fewer --bits, a "
                "smaller input, or a board with more DRAM",
                (double)dram_bytes / (1 << 20), (double)limit / (1 << 20));
}

SharedStage *shared_stage_new(SharedProblem *problem, const SharedEngine *engine, GError **error) {
    const TaskList *list = problem_tasks(problem, engine->word_bytes);
    const Surroundings *surroundings = &problem->request.surroundings;
    if (!engine_check_needs(engine, list, error))
        return NULL;
    int64_t cycles;
    g_autoptr(Layout) layout = best_layout(problem, engine, FINAL_PROGRAMS, &cycles);
    g_autoptr(SharedStage) stage = g_new0(SharedStage, 1);
    stage->engine = *engine;
    g_autoptr(Blob) sizes = blob_new(engine, false);
    program_free(compile_program(list, engine, layout, sizes, &stage->dram_bytes));
    if (!check_size(engine, stage->dram_bytes, error))
        return NULL;

    g_autoptr(Blob) blob = blob_new(engine, true);
    stage->program = compile_program(list, engine, layout, blob, &stage->dram_bytes);
    GByteArray *contents = blob_take(blob);
    program_seal(stage->program, engine, contents);
    stage->blob = g_byte_array_free_to_bytes(contents);
    if (!program_check(stage->program, engine, surroundings, (int64_t)g_bytes_get_size(stage->blob),
                       stage->dram_bytes, error))
        return NULL;
    stage->timeline = timeline_new(stage->program, engine, surroundings);
    stage->layers = list_layers(&problem->request, list);
    return g_steal_pointer(&stage);
}

void shared_stage_free(SharedStage *stage) {
    if (!stage)
        return;
    program_free(stage->program);
    g_clear_pointer(&stage->timeline, timeline_free);
    g_clear_pointer(&stage->layers, g_array_unref);
    g_clear_pointer(&stage->blob, g_bytes_unref);
    g_free(stage);
}
