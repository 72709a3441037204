#include "export/shared/unrolling/repeats.h"

// The copies of a node share its params.
static const void *params_of(const Node *node) {
    return node ? node->params : NULL;
}

// All that a task's weights, records and table follow from.
static GBytes *constants_key(const Task *task, const Node *original) {
    const Epilogue *epilogue = &task->epilogue;
    const void *nodes[] = {original, params_of(task->conv), params_of(epilogue->rescaled),
                           params_of(epilogue->lookup), params_of(epilogue->combined)};
    const int numbers[] = {task->input.bits,      task->input.channels, task->output.bits,
                           task->output.channels, (int)task->mode,      epilogue->chained_input,
                           epilogue->bits};
    GByteArray *key = g_byte_array_new();
    g_byte_array_append(key, (const uint8_t *)nodes, sizeof nodes);
    g_byte_array_append(key, (const uint8_t *)numbers, sizeof numbers);
    if (task->sources)
        g_byte_array_append(key, (const uint8_t *)task->sources,
                            task->output.channels * sizeof *task->sources);
    return g_byte_array_free_to_bytes(key);
}

static bool is_of_one_step(const Task *task, const Node *original) {
    return task->kind == TASK_COMPUTE && !shape_equal(task->node->shape, original->shape);
}

void tasks_mark_repeats(TaskList *list, const GPtrArray *originals) {
    g_autoptr(GHashTable) firsts = // Task *, by its key
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GHashTable) yields = // int64_t *: the pixels that tasks yield of each original
        g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (int i = 0; i < list_task_count(list); i++) {
        Task *task = list_task(list, i);
        const Node *original = g_ptr_array_index(originals, task->node->id);
        if (!g_hash_table_contains(yields, original))
            g_hash_table_insert(yields, (void *)original, g_new0(int64_t, 1));
        if (task->yields_node)
            *(int64_t *)g_hash_table_lookup(yields, original) += shape_pixels(task->node->shape);
        if (is_of_one_step(task, original)) {
            g_autoptr(GBytes) key = constants_key(task, original);
            const Task *first = g_hash_table_lookup(firsts, key);
            if (first)
                task->constants_of = first->output_part;
            else
                g_hash_table_insert(firsts, g_steal_pointer(&key), task);
        }
        task->node = original;
    }
    // A simulation compares the sum of a whole tensor, but some steps may have fused the node away.
    for (int i = 0; i < list_task_count(list); i++) {
        Task *task = list_task(list, i);
        task->yields_node &=
            *(int64_t *)g_hash_table_lookup(yields, task->node) == shape_pixels(task->node->shape);
    }
}
