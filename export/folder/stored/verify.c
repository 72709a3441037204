#include "export/folder/stored/verify.h"

static bool is_index(int index, int count) {
    return index >= 0 && index < count;
}

static bool are_indices(const int *indices, int length, int count) {
    for (int i = 0; i < length; i++)
        if (!is_index(indices[i], count))
            return false;
    return true;
}

static bool streams_suit(const ScheduledStream *streams, int count, const Graph *graph) {
    for (int i = 0; i < count; i++) {
        if (!is_index(streams[i].node, (int)graph->nodes->len))
            return false;
        const Node *node = graph_node(graph, streams[i].node);
        if (streams[i].bits != node->format.bits && streams[i].bits != 8 * node_code_bytes(node))
            return false;
    }
    return count > 0;
}

static bool ports_suit(const Schedule *schedule, const Graph *graph) {
    return schedule->input_count == (int)graph->inputs->len &&
           schedule->output_count == (int)graph->outputs->len &&
           streams_suit(schedule->inputs, schedule->input_count, graph) &&
           streams_suit(schedule->outputs, schedule->output_count, graph);
}

static bool layers_suit(const Schedule *schedule, const Graph *graph) {
    for (int i = 0; i < schedule->layer_count; i++)
        if (!is_index(schedule->layers[i].node, (int)graph->nodes->len))
            return false;
    return is_index(schedule->bottleneck, MAX(schedule->layer_count, 1));
}

static bool units_suit(const Schedule *schedule) {
    for (int i = 0; i < schedule->unit_count; i++) {
        const ScheduledUnit *unit = &schedule->units[i];
        if (!are_indices(unit->inputs, unit->input_count, schedule->stream_count) ||
            !are_indices(unit->outputs, unit->output_count, schedule->stream_count) ||
            (unit->layer != -1 && !is_index(unit->layer, schedule->layer_count)))
            return false;
    }
    return true;
}

// One after the other, the stages must list each layer once, in order.
static bool stages_suit(const Schedule *schedule) {
    int next_layer = 0;
    for (int s = 0; s < schedule->stage_count; s++)
        for (int i = 0; i < schedule->stages[s].layer_count; i++, next_layer++)
            if (schedule->stages[s].layers[i] != next_layer)
                return false;
    return schedule->stage_count > 0 && next_layer == schedule->layer_count;
}

static bool engine_suits(const Schedule *schedule) {
    int shared_stages = 0;
    for (int s = 0; s < schedule->stage_count; s++)
        shared_stages += schedule->stages[s].kind == STAGE_SHARED;
    if (!schedule->uses_dram)
        return shared_stages == 0;
    const ScheduledEngine *shared = &schedule->shared;
    for (int i = 0; i < shared->span_count; i++)
        if (!is_index(shared->spans[i].layer, schedule->layer_count))
            return false;
    return shared_stages == 1 && shared->engine.dram.bytes_per_cycle > 0 &&
           engine_blob_address(&shared->engine) + shared->blob_bytes <= shared->dram_bytes;
}

static bool account_suits(const Account *account, const Graph *graph) {
    for (int id = 0; id < account->node_count; id++)
        if (account->nodes[id].node != id)
            return false;
    return account->node_count == (int)graph->nodes->len;
}

bool is_plain_file_name(const char *name) {
    return g_regex_match_simple("\\A\\w[\\w.-]*\\z", name, G_REGEX_RAW, 0);
}

bool stored_design_verify(const StoredDesign *design, const Graph *graph, GError **error) {
    const Schedule *schedule = &design->schedule;
    // Not folder_check_name: a later release may reserve more words.
    if (!is_plain_file_name(schedule->name))
        return fail(error, "the design's name is not valid");
    if (!ports_suit(schedule, graph) || !layers_suit(schedule, graph) || !units_suit(schedule) ||
        !stages_suit(schedule) || !engine_suits(schedule) ||
        !streams_suit(schedule->streams, schedule->stream_count, graph))
        return fail(error, "its schedule does not suit its graph");
    if (!account_suits(&design->account, graph))
        return fail(error, "its account of the quantization does not suit its graph");
    for (int i = 0; i < design->memory_image_count; i++)
        if (!is_plain_file_name(design->memory_images[i]))
            return fail(error, "the name of a memory image is not valid");
    return true;
}
