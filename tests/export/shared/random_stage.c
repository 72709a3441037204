#include "tests/export/shared/random_stage.h"

#include "ir/ops/input.h"
#include "ir/run/evaluate.h"
#include "tests/support/machine.h"

#include <string.h>

static bool is_read_across(const Graph *graph, const bool *is_shared, const Node *node) {
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *reader = graph_node(graph, id);
        for (int i = 0; i < reader->input_count; i++)
            if (reader->inputs[i] == node && is_shared[id] != is_shared[node->id])
                return true;
    }
    return false;
}

static bool *shared_nodes(const Graph *graph) {
    bool *is_shared = g_new(bool, graph->nodes->len);
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        is_shared[id] = node->op != &input_operator && shared_can_build(node);
    }
    return is_shared;
}

static void find_streams(SharedRequest *request) {
    const Graph *graph = request->graph;
    GPtrArray *inputs = g_ptr_array_new(), *outputs = g_ptr_array_new();
    for (guint id = 0; id < graph->nodes->len; id++)
        if (is_read_across(graph, request->is_shared, graph_node(graph, id)))
            g_ptr_array_add(request->is_shared[id] ? outputs : inputs, graph_node(graph, id));
    for (guint k = 0; k < graph->outputs->len; k++) {
        Node *node = graph_output(graph, k)->node;
        if (request->is_shared[node->id] || g_ptr_array_find(inputs, node, NULL))
            g_ptr_array_add(outputs, node);
    }
    request->input_count = (int)inputs->len;
    request->output_count = (int)outputs->len;
    request->inputs = (const Node *const *)g_ptr_array_free(inputs, FALSE);
    request->outputs = (const Node *const *)g_ptr_array_free(outputs, FALSE);
}

static void find_detours(SharedRequest *request) {
    GArray *detours = g_array_new(FALSE, FALSE, sizeof(Detour));
    for (int input = 0; input < request->input_count; input++)
        for (int output = 0; output < request->output_count; output++)
            if (request->inputs[input]->op != &input_operator &&
                request->outputs[output]->id < request->inputs[input]->id)
                g_array_append_val(detours, ((Detour){output, input, 100}));
    request->surroundings.detour_count = (int)detours->len;
    request->surroundings.detours = (const Detour *)g_array_free(detours, FALSE);
}

RandomStage *random_stage_of(Graph *graph, GRand *random) {
    static const char *const families[] = {"xc7", "xcup", "ecp5"};
    RandomStage *stage = g_new0(RandomStage, 1);
    stage->graph = graph;
    stage->request = (SharedRequest){
        .graph = stage->graph,
        .is_shared = shared_nodes(stage->graph),
        .family = family_find(families[g_rand_int_range(random, 0, G_N_ELEMENTS(families))]),
        .dram = {.ports = g_rand_int_range(random, 1, 4),
                 .beat_bytes = 4 << g_rand_int_range(random, 0, 3),
                 .address_bits = 32,
                 .bytes_per_cycle = 1 << g_rand_int_range(random, 0, 6),
                 .latency = 40,
                 .bytes = 1 << 28},
        .stream_bytes = 1 << g_rand_int_range(random, 0, 4)};
    stage->request.wants_headroom = g_rand_boolean(random);
    find_streams(&stage->request);
    find_detours(&stage->request);
    if (!stage->request.input_count || !stage->request.output_count) {
        random_stage_free(stage);
        return NULL;
    }
    stage->problem = shared_problem_new(&stage->request);
    return stage;
}

RandomStage *random_stage_new(GRand *random, GraphSize size) {
    return random_stage_of(random_graph(random, size), random);
}

void random_stage_free(RandomStage *stage) {
    if (!stage)
        return;
    if (stage->problem)
        shared_problem_free(stage->problem);
    g_free((void *)stage->request.is_shared);
    g_free((void *)stage->request.inputs);
    g_free((void *)stage->request.outputs);
    g_free((void *)stage->request.surroundings.detours);
    graph_free(stage->graph);
    g_free(stage);
}

// The codes of every node, for random codes at the inputs.
static GPtrArray *random_trace(const Graph *graph, GRand *random) {
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    for (guint k = 0; k < graph->inputs->len; k++) {
        const Node *node = graph_input(graph, k)->node;
        Code *codes = g_new(Code, shape_size(node->shape));
        for (int64_t i = 0; i < shape_size(node->shape); i++)
            codes[i] = (Code)g_rand_int_range(random, 0, 1 << node->format.bits);
        g_ptr_array_add(inputs, codes);
    }
    return graph_trace_codes(graph, (const Code *const *)inputs->pdata);
}

static uint8_t *plain_form(const Node *node, const GPtrArray *trace) {
    const Code *codes = trace->pdata[node->id];
    int code_bytes = node_code_bytes(node);
    uint8_t *bytes = g_malloc(shape_size(node->shape) * code_bytes);
    for (int64_t i = 0; i < shape_size(node->shape) * code_bytes; i++)
        bytes[i] = (uint8_t)(codes[i / code_bytes] >> 8 * (i % code_bytes));
    return bytes;
}

// Delivers one more input, if there is one that can have arrived by now.
static bool deliver_one(const SharedRequest *request, const GPtrArray *trace, Machine *machine) {
    uint32_t held = machine->arrived_inputs;
    for (int k = 0; k < request->surroundings.detour_count; k++) {
        const Detour *detour = &request->surroundings.detours[k];
        if (!(machine->posted_outputs >> detour->output & 1))
            held |= 1U << detour->input;
    }
    for (int input = 0; input < request->input_count; input++)
        if (!(held >> input & 1)) {
            g_autofree uint8_t *bytes = plain_form(request->inputs[input], trace);
            machine_receive(machine, input, bytes);
            return true;
        }
    return false;
}

static char *compare_output(const Node *node, const GPtrArray *trace, const uint8_t *actual) {
    g_autofree uint8_t *expected = plain_form(node, trace);
    int code_bytes = node_code_bytes(node), channels = node->shape.channels;
    for (int i = 0; i < shape_size(node->shape) * code_bytes; i++)
        if (actual[i] != expected[i])
            return g_strdup_printf("byte %d of %s, in pixel %d and channel %d, is %d and not %d", i,
                                   node->name, i / code_bytes / channels, i / code_bytes % channels,
                                   actual[i], expected[i]);
    return NULL;
}

static char *run_frame(const SharedRequest *request, const Program *program, Machine *machine,
                       GRand *random) {
    g_autoptr(GPtrArray) trace = random_trace(request->graph, random);
    while (!machine_run(machine, program, random))
        if (!deliver_one(request, trace, machine))
            return g_strdup("the program is stuck");
    char *difference = NULL;
    for (int k = 0; k < request->output_count && !difference; k++)
        difference = compare_output(request->outputs[k], trace, machine_output(machine, k));
    return difference;
}

char *random_stage_run(const RandomStage *stage, const SharedStage *compiled, GRand *random) {
    g_autoptr(Machine) machine = machine_new(&compiled->engine, compiled->dram_bytes);
    gsize size;
    const void *blob = g_bytes_get_data(compiled->blob, &size);
    memcpy(machine_dram(machine, engine_blob_address(&compiled->engine), (int64_t)size), blob,
           size);
    char *difference = NULL;
    for (; machine->frame < 2 && !difference; machine_next_frame(machine))
        difference = run_frame(&stage->request, compiled->program, machine, random);
    return difference;
}
