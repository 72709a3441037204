#include "sim/engine_log.h"

EngineLog *engine_log_new(const Workspace *workspace) {
    const Folder *folder = workspace->folder;
    EngineLog *log = g_new0(EngineLog, 1);
    log->workspace = workspace;
    log->instructions = MAX(1, workspace->compute_instructions);
    log->measured = g_new0(ArrayCycles, folder->schedule->layer_count);
    log->current = g_new(ArrayCycles, folder->schedule->layer_count);
    log->sums = g_new(int64_t, folder->graph->nodes->len);
    engine_log_restart(log);
    return log;
}

void engine_log_free(EngineLog *log) {
    g_free(log->measured);
    g_free(log->current);
    g_free(log->sums);
    g_free(log);
}

static void start_frame(EngineLog *log) {
    const Folder *folder = log->workspace->folder;
    for (int i = 0; i < folder->schedule->layer_count; i++)
        log->current[i] = (ArrayCycles){0};
    for (guint id = 0; id < folder->graph->nodes->len; id++)
        log->sums[id] = -1;
}

void engine_log_restart(EngineLog *log) {
    log->ended = 0;
    log->frame_cycles = 0;
    log->last_node = NULL;
    log->first_wrong.node = NULL;
    log->unassigned = (ArrayCycles){0};
    start_frame(log);
}

static void add_cycles(ArrayCycles *total, ArrayCycles more) {
    total->busy += more.busy;
    total->waiting += more.waiting;
}

// An instruction that writes no layer's result prepares that of a later instruction.
static void assign_cycles(EngineLog *log, int64_t node, ArrayCycles cycles) {
    const Schedule *schedule = log->workspace->folder->schedule;
    add_cycles(&log->unassigned, cycles);
    for (int i = 0; i < schedule->layer_count; i++)
        if (schedule->layers[i].node == node) {
            add_cycles(&log->current[i], log->unassigned);
            log->unassigned = (ArrayCycles){0};
            return;
        }
}

// Nodes come after their inputs, so the first wrong one is a cause.
static void compare_sums(EngineLog *log, const GPtrArray *trace) {
    const Graph *graph = log->workspace->folder->graph;
    for (guint id = 0; id < graph->nodes->len && !log->first_wrong.node; id++) {
        if (log->sums[id] < 0)
            continue;
        const Node *node = graph_node(graph, id);
        const Code *codes = trace->pdata[id];
        uint32_t expected = 0;
        for (int64_t i = 0, count = shape_size(node->shape); i < count; i++)
            expected += codes[i];
        if (log->sums[id] != expected)
            log->first_wrong =
                (WrongSum){node, engine_log_frame(log), (uint32_t)log->sums[id], expected};
    }
}

static void end_frame(EngineLog *log) {
    log->frame_cycles = 0;
    for (int i = 0; i < log->workspace->folder->schedule->layer_count; i++) {
        log->measured[i] = log->current[i];
        log->frame_cycles += log->current[i].busy + log->current[i].waiting;
    }
    start_frame(log);
}

void engine_log_take(EngineLog *log, int64_t node, ArrayCycles cycles, uint32_t sum,
                     const GPtrArray *trace) {
    const Graph *graph = log->workspace->folder->graph;
    assign_cycles(log, node, cycles);
    if (node != NO_LAYER && node < graph->nodes->len) {
        log->last_node = graph_node(graph, node);
        log->sums[node] = (uint32_t)(MAX(log->sums[node], 0) + sum);
    }
    if ((log->ended + 1) % log->instructions == 0) {
        if (trace)
            compare_sums(log, trace);
        end_frame(log);
    }
    log->ended++;
}
