#include "export/shared/choice/needs.h"

// A table memory takes as many RAM blocks for fewer entries.
enum { LEAST_TABLE_ENTRIES = 2048 };

// With headroom: sums of 4,096 products of 8 bits at their extremes, and inputs of two planes.
enum { AMPLE_SUM_BITS = 28, AMPLE_SHIFT = 1 };

static int task_shift(const Task *task) {
    return bits_planes(task->input.bits) - 1 + task->digits - 1;
}

static void describe_streams(const SharedRequest *request, const Node *const *nodes, int count,
                             EngineStream *streams) {
    for (int k = 0; k < count; k++) {
        int code_bytes = bits_planes(nodes[k]->format.bits);
        streams[k] = (EngineStream){.beat_bytes = MAX(request->stream_bytes, code_bytes),
                                    .frame_bytes = shape_size(nodes[k]->shape) * code_bytes};
    }
}

static void cover_task(SharedEngine *engine, const Task *task) {
    engine->sum_bits = MAX(engine->sum_bits, task->epilogue.sum_bits);
    engine->most_shift = MAX(engine->most_shift, task_shift(task));
    engine->has_maximum |= task->takes_maximum;
    engine->has_products |= task->product != NULL;
    epilogue_shape_cover(&engine->epilogue, &task->epilogue);
    int entries = epilogue_table_entries(task->epilogue.lookup);
    if (entries)
        engine->table_entries =
            MAX(MAX(engine->table_entries, LEAST_TABLE_ENTRIES), 1 << unsigned_bits(entries - 1));
}

SharedEngine bare_engine(const SharedRequest *request, const TaskList *list) {
    // The sums of a single beat, and a maximum of the widest codes, must always fit.
    SharedEngine engine = {.word_bytes = list->word_bytes,
                           .sum_bits = MAX_BITS + unsigned_bits(list->word_bytes),
                           .dram = request->dram,
                           .input_count = request->input_count,
                           .output_count = request->output_count};
    describe_streams(request, request->inputs, request->input_count, engine.inputs);
    describe_streams(request, request->outputs, request->output_count, engine.outputs);
    // Even an engine that only moves bytes has an epilogue.
    const int64_t no_offset = 0;
    epilogue_shape_cover(
        &engine.epilogue,
        &(Epilogue){.sum_offsets = &no_offset, .channels = 1, .sum_bits = 9, .bits = 8});
    for (int i = 0; i < list_task_count(list); i++) {
        engine.has_embedding |= list_task(list, i)->is_embedding;
        if (list_task(list, i)->kind == TASK_COMPUTE)
            cover_task(&engine, list_task(list, i));
    }
    if (request->wants_headroom) {
        engine.sum_bits = MAX(engine.sum_bits + 1, AMPLE_SUM_BITS);
        engine.most_shift = MAX(engine.most_shift, AMPLE_SHIFT);
        engine.has_maximum = true;
        epilogue_shape_add_headroom(&engine.epilogue);
    }
    return engine;
}

// NULL if it lacks nothing.
static char *task_lack(const SharedEngine *engine, const Task *task) {
    int entries = epilogue_table_entries(task->epilogue.lookup);
    if (task->takes_maximum && !engine->has_maximum)
        return g_strdup("max pooling");
    if (task->product && !engine->has_products)
        return g_strdup("products of two activations");
    if (task_shift(task) > engine->most_shift)
        return g_strdup_printf("products of %d-bit codes and weights of %d bytes", task->input.bits,
                               task->digits);
    if (task->epilogue.sum_bits > engine->sum_bits)
        return g_strdup_printf("sums of %d bits, where it has %d", task->epilogue.sum_bits,
                               engine->sum_bits);
    char *lack = epilogue_shape_lacks(&engine->epilogue, &task->epilogue);
    if (!lack && entries > engine->table_entries)
        return g_strdup_printf("a table of %d entries, where it has %d", entries,
                               engine->table_entries);
    return lack;
}

bool engine_check_needs(const SharedEngine *engine, const TaskList *list, GError **error) {
    for (int i = 0; i < list_task_count(list); i++) {
        const Task *task = list_task(list, i);
        g_autofree char *lack = task->kind == TASK_COMPUTE ? task_lack(engine, task) : NULL;
        if (task->is_embedding && !engine->has_embedding)
            lack = g_strdup("the indexed loads that an embedding needs");
        if (lack)
            return fail(error, "for layer '%s' the engine lacks %s", task->node->name, lack);
    }
    return true;
}
