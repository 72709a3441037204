#include "ir/run/kept_state.h"

#include "ir/loops.h"

typedef struct {
    const Node *feedback, *carry;
    void *tensor; // NULL after a reset
    size_t bytes;
} KeptTensor;

struct KeptState {
    GArray *tensors; // KeptTensor
};

KeptState *kept_state_new(const Graph *graph) {
    KeptState *kept = g_new(KeptState, 1);
    kept->tensors = g_array_new(FALSE, FALSE, sizeof(KeptTensor));
    g_autofree Node **partners = graph_edge_partners(graph);
    for (guint id = 0; id < graph->nodes->len; id++) {
        KeptTensor entry = {.feedback = graph_node(graph, id), .carry = partners[id]};
        if (node_is_state(entry.feedback))
            g_array_append_val(kept->tensors, entry);
    }
    return kept;
}

void kept_state_clear(KeptState *kept) {
    for (guint i = 0; i < kept->tensors->len; i++)
        g_clear_pointer(&g_array_index(kept->tensors, KeptTensor, i).tensor, g_free);
}

void kept_state_free(KeptState *kept) {
    kept_state_clear(kept);
    g_array_unref(kept->tensors);
    g_free(kept);
}

void kept_state_take(KeptState *kept, void *const *values, Arithmetic arithmetic) {
    kept_state_clear(kept);
    for (guint i = 0; i < kept->tensors->len; i++) {
        KeptTensor *entry = &g_array_index(kept->tensors, KeptTensor, i);
        entry->bytes = shape_size(entry->carry->shape) * arithmetic_bytes(arithmetic);
        entry->tensor = g_memdup2(values[entry->carry->id], entry->bytes);
    }
}

void kept_state_give(const KeptState *kept, void **values) {
    for (guint i = 0; i < kept->tensors->len; i++) {
        const KeptTensor *entry = &g_array_index(kept->tensors, KeptTensor, i);
        values[entry->feedback->id] = g_memdup2(entry->tensor, entry->bytes);
    }
}
