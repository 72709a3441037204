#include "export/schedule/mixed/mixture.h"

#include "ir/loops.h"

#include <math.h>

// With every DSP busy on two products, or the DRAM on the weights.
static int64_t guess_cycles(const MixContext *context) {
    double macs = 0, weight_bytes = 0;
    for (guint id = 0; id < context->graph->nodes->len; id++) {
        const Node *node = graph_node(context->graph, id);
        macs += (double)node_macs(node);
        // A frame reads only a few rows of an embedding's table.
        weight_bytes += node_macs(node) ? node_weight_bytes(node) : 0;
    }
    double cycles = fmax(macs / (2 * fmax(context->limits.resources.dsps, 1)),
                         weight_bytes / context->options.dram.bytes_per_cycle);
    return MAX(llround(cycles), context->port_cycles);
}

void mix_context_init(MixContext *context, const Graph *graph, const DesignOptions *options) {
    *context = (MixContext){.graph = graph, .options = *options};
    // A frame arrives whole before the engine reads it, so a wide bus shortens the latency.
    if (options->bus == BUS_MEMORY_MAPPED)
        context->options.stream_bits = REGISTER_BITS;
    else if (!options->stream_bits)
        context->options.stream_bits = MIN(8 * options->dram.beat_bytes, WIDEST_BUS_BITS);
    int bits = context->options.stream_bits;
    int ports = (int)(graph->inputs->len + graph->outputs->len);
    ShellLogic shell = shell_logic(&context->options, (ShellPorts){ports, ports * bits, 0});
    context->shell = (Usage){shell_cost(&shell, options->device->family), 0};
    context->limits = usage_add(design_limits(options), context->shell, -1);
    Problem on_bus = problem_of_ports(graph, &context->options);
    context->port_cycles = port_cycles(&on_bus, bits);
    context->rough_cycles = options->fps ? allowed_cycles(options) : guess_cycles(context);
    context->side_stages =
        side_stages_new(&context->options, context->limits, context->rough_cycles);
}

void mix_context_clear(MixContext *context) {
    side_stages_free(context->side_stages);
}

// As the DRAM charges it.
static int64_t tensor_dram_bytes(const Node *node) {
    return ceil_div(node_frame_bytes(node), DRAM_LINE_BYTES) * DRAM_LINE_BYTES;
}

static bool has_role(Terminal terminal, Role role) {
    return terminal.stage && terminal.stage->role == role;
}

// What a crossing costs in DRAM outside the engine's tracks: once for the engine's buffer, and once
// for the DMA.
static int64_t crossing_dram_bytes(const MixContext *context, const Crossing *crossing) {
    bool is_at_bus = !crossing->from.stage || !crossing->to.stage;
    bool has_dma = is_at_bus && context->options.bus == BUS_AXI_STREAM;
    bool has_buffer = has_role(crossing->from, ROLE_SHARED) || has_role(crossing->to, ROLE_SHARED);
    return (has_dma + has_buffer) * tensor_dram_bytes(crossing->node);
}

// The state leaves the engine and comes back too.
static bool is_on_detour(const Crossing *crossing) {
    return has_role(crossing->from, ROLE_DETOUR) || has_role(crossing->to, ROLE_DETOUR) ||
           has_role(crossing->from, ROLE_STATE) || has_role(crossing->to, ROLE_STATE);
}

Network *mixture_network(const Mixture *mixture, const CutStage *stage) {
    guint index = 0;
    g_ptr_array_find(mixture->cut->stages, stage, &index);
    const DataflowStage *dataflow = g_ptr_array_index(mixture->dataflow, index);
    return dataflow ? dataflow->network : NULL;
}

// Each result of a detour waits for each of its inputs.
static GArray *list_detours(const MixContext *context, const Mixture *mixture) {
    const Cut *cut = mixture->cut;
    GArray *detours = g_array_new(FALSE, FALSE, sizeof(Detour));
    for (guint i = 0; i < cut->crossings->len; i++) {
        const Crossing *back = cut_crossing(cut, i);
        if (!has_role(back->from, ROLE_DETOUR))
            continue;
        Network *network = mixture_network(mixture, back->from.stage);
        int64_t cycles =
            network_final_latency(network) + 2 * (int64_t)context->options.dram.latency;
        for (guint k = 0; k < cut->crossings->len; k++) {
            const Crossing *away = cut_crossing(cut, k);
            if (away->to.stage == back->from.stage)
                g_array_append_val(detours, ((Detour){away->from.port, back->to.port, cycles}));
        }
    }
    return detours;
}

// How long a tensor takes to stream through its feedback in the state's stage.
static int64_t return_cycles(const Network *network, const Node *feedback) {
    enum { LINK_CYCLES = 16 }; // about what the stage's links and the engine's streams add
    int layer = 0;
    while (network_choice(network, layer)->unit.node != feedback)
        layer++;
    return MAX(unit_cycles(&network_choice(network, layer)->unit),
               port_frame_cycles(network->problem, feedback, network->stream_bits)) +
           LINK_CYCLES;
}

// Each feedback of the state waits for the tensor of its carry, which streams through it.
static GArray *list_returns(const MixContext *context, const Mixture *mixture) {
    const Cut *cut = mixture->cut;
    const Dram *dram = &context->options.dram;
    g_autofree Node **partners = graph_edge_partners(context->graph);
    GArray *returns = g_array_new(FALSE, FALSE, sizeof(Detour));
    for (guint i = 0; i < cut->crossings->len; i++) {
        const Crossing *back = cut_crossing(cut, i);
        if (!has_role(back->from, ROLE_STATE) || !node_is_state(back->node))
            continue;
        int64_t cycles = return_cycles(mixture_network(mixture, back->from.stage), back->node) +
                         2 * (int64_t)dram->latency;
        for (guint k = 0; k < cut->crossings->len; k++) {
            const Crossing *away = cut_crossing(cut, k);
            if (away->to.stage == back->from.stage &&
                away->node == source_of(partners[back->node->id]->inputs[0]))
                g_array_append_val(returns, ((Detour){away->from.port, back->to.port, cycles}));
        }
    }
    return returns;
}

static void pose_shared_problem(const MixContext *context, Mixture *mixture) {
    const Subgraph *part = &mixture->cut->shared->part;
    g_autofree bool *is_shared = g_new0(bool, context->graph->nodes->len);
    for (guint i = 0; i < part->nodes->len; i++)
        is_shared[((const Node *)g_ptr_array_index(part->nodes, i))->id] = true;
    for (guint i = 0; i < mixture->cut->crossings->len; i++)
        if (!is_on_detour(cut_crossing(mixture->cut, i)))
            mixture->stream_bytes += crossing_dram_bytes(context, cut_crossing(mixture->cut, i));
    g_autoptr(GArray) detours = list_detours(context, mixture);
    g_autoptr(GArray) returns = list_returns(context, mixture);
    mixture->problem = shared_problem_new(&(SharedRequest){
        .graph = context->graph,
        .is_shared = is_shared,
        .family = context->options.device->family,
        .dram = context->options.dram,
        .inputs = (const Node *const *)part->inputs->pdata,
        .outputs = (const Node *const *)part->outputs->pdata,
        .input_count = (int)part->inputs->len,
        .output_count = (int)part->outputs->len,
        .stream_bytes = context->options.stream_bits / 8,
        .surroundings = {(const Detour *)detours->data, (int)detours->len, mixture->stream_bytes,
                         (const Detour *)returns->data, (int)returns->len},
        .wants_headroom = context->options.dram_use == DRAM_ON,
    });
}

static bool check_stream_counts(const Subgraph *shared, GError **error) {
    return MAX(shared->inputs->len, shared->outputs->len) <= MAX_ENGINE_STREAMS ||
           fail(error,
                "the shared engine would need %u input streams and %u output streams, and can have "
                "%d of each; concatenate some of the model's inputs or outputs, or end the "
                "hardware earlier with --stop-at",
                shared->inputs->len, shared->outputs->len, MAX_ENGINE_STREAMS);
}

Mixture *mixture_new(MixContext *context, Cut *cut, Shortfall *shortfall, GError **error) {
    g_autoptr(Mixture) mixture = g_new0(Mixture, 1);
    mixture->cut = cut;
    mixture->dataflow = g_ptr_array_new_with_free_func((GDestroyNotify)dataflow_stage_unref);
    if (!check_stream_counts(&cut->shared->part, error))
        return NULL;
    for (guint i = 0; i < cut->stages->len; i++) {
        const CutStage *stage = cut_stage(cut, i);
        DataflowStage *dataflow = NULL;
        if (stage->role == ROLE_HEAD)
            dataflow = mixture->head =
                dataflow_stage_new(context->graph, &stage->part, &context->options, error);
        else if (stage->role != ROLE_SHARED)
            dataflow = side_stages_get(context->side_stages, &stage->part, shortfall, error);
        if (!dataflow && stage->role != ROLE_SHARED)
            return NULL;
        g_ptr_array_add(mixture->dataflow, dataflow);
    }
    pose_shared_problem(context, mixture);
    return g_steal_pointer(&mixture);
}

void mixture_free(Mixture *mixture) {
    if (!mixture)
        return;
    g_clear_pointer(&mixture->compiled, shared_stage_free);
    g_clear_pointer(&mixture->problem, shared_problem_free);
    g_ptr_array_unref(mixture->dataflow);
    cut_free(mixture->cut);
    g_free(mixture);
}

Instance engine_instance(const SharedEngine *engine, const Family *family, bool wants_contents) {
    Instance instance = instance_new(family, wants_contents);
    engine_describe(engine, &instance);
    return instance;
}

static Usage engine_usage(const MixContext *context, const SharedEngine *engine) {
    g_auto(Instance) instance = engine_instance(engine, context->options.device->family, false);
    return instance_usage(&instance);
}

Usage mixture_dataflow_usage(const Mixture *mixture) {
    Usage usage = {0};
    for (guint i = 0; i < mixture->cut->stages->len; i++) {
        const Network *network = mixture_network(mixture, cut_stage(mixture->cut, i));
        if (network)
            usage = usage_add(usage, network->usage, 1);
    }
    return usage;
}

Usage mixture_usage(const MixContext *context, const Mixture *mixture) {
    return usage_add(mixture_dataflow_usage(mixture),
                     engine_usage(context, &mixture->engine.engine), 1);
}

// The cheapest engines by estimate may all miss the frame rate with their programs. Then it asks
// for fewer cycles, by as much as they missed.
static bool choose_within(const MixContext *context, Mixture *mixture, Resources limits,
                          Effort effort) {
    enum { MOST_ATTEMPTS = 5 };
    static const double least_step = 0.9;
    int64_t allowed = context->options.fps ? allowed_cycles(&context->options) : 0;
    int64_t asked = allowed;
    int attempts = allowed && effort != EFFORT_ESTIMATE ? MOST_ATTEMPTS : 1;
    for (int attempt = 0; attempt < attempts; attempt++) {
        if (!shared_choose_engine(mixture->problem, limits, asked, effort, &mixture->engine))
            return false;
        if (mixture->engine.cycles <= allowed)
            break;
        asked = llround((double)asked *
                        fmin((double)allowed / (double)mixture->engine.cycles, least_step));
    }
    return true;
}

// The engine's limits have no bytes, so a budget of them takes its RAM blocks away, step by step.
bool mixture_choose_engine(const MixContext *context, Mixture *mixture, Effort effort) {
    static const double most_shrinking = 0.9;
    Usage left = usage_add(context->limits, mixture_dataflow_usage(mixture), -1);
    if (!usage_within((Usage){0}, left))
        return false;
    Resources limits = left.resources;
    while (choose_within(context, mixture, limits, effort)) {
        Usage usage = engine_usage(context, &mixture->engine.engine);
        if (usage.bytes <= left.bytes)
            return true;
        if (usage.resources.ram_blocks + usage.resources.large_ram_blocks == 0)
            break;
        double share = fmin(left.bytes / usage.bytes, most_shrinking);
        limits.ram_blocks = floor(share * usage.resources.ram_blocks);
        limits.large_ram_blocks = floor(share * usage.resources.large_ram_blocks);
    }
    return false;
}

int64_t mixture_interval(const MixContext *context, const Mixture *mixture) {
    int64_t interval = MAX(context->port_cycles, mixture->engine.cycles);
    for (guint i = 0; i < mixture->cut->stages->len; i++) {
        const Network *network = mixture_network(mixture, cut_stage(mixture->cut, i));
        if (network)
            interval = MAX(interval, network->interval);
    }
    return interval;
}

static bool is_before_engine(const Crossing *crossing) {
    return !crossing->from.stage || has_role(crossing->from, ROLE_HEAD);
}

// How long a frame takes from the bus into the engine's buffers, or from those to the bus.
static int64_t passage_cycles(const MixContext *context, const Mixture *mixture, Role role) {
    const Cut *cut = mixture->cut;
    Problem on_bus = problem_of_ports(context->graph, &context->options);
    int64_t cycles = 0, bytes = 0;
    for (guint i = 0; i < cut->crossings->len; i++) {
        const Crossing *crossing = cut_crossing(cut, i);
        if (is_on_detour(crossing) || is_before_engine(crossing) != (role == ROLE_HEAD))
            continue;
        bytes += crossing_dram_bytes(context, crossing);
        if (!crossing->from.stage || !crossing->to.stage)
            cycles = MAX(cycles,
                         port_frame_cycles(&on_bus, crossing->node, context->options.stream_bits));
    }
    const CutStage *stage = cut_stage(cut, role == ROLE_HEAD ? 0 : cut->stages->len - 1);
    Network *network = stage->role == role ? mixture_network(mixture, stage) : NULL;
    int64_t stage_cycles = network ? network_final_latency(network) : 0;
    const Dram *dram = &context->options.dram;
    int64_t dram_cycles = llround((double)bytes / dram->bytes_per_cycle);
    return MAX(MAX(cycles, stage_cycles), dram_cycles) + dram->latency;
}

int64_t mixture_latency(const MixContext *context, const Mixture *mixture) {
    return passage_cycles(context, mixture, ROLE_HEAD) + mixture->engine.cycles +
           passage_cycles(context, mixture, ROLE_TAIL);
}

static bool check_dram_bytes(int64_t needed, const Dram *dram, Shortfall *shortfall,
                             GError **error) {
    if (needed <= dram->bytes)
        return true;
    double mebibyte = 1 << 20;
    g_snprintf(shortfall->summary, sizeof shortfall->summary,
               "needs %.2f MiB of DRAM, and the board offers %.2f", (double)needed / mebibyte,
               (double)dram->bytes / mebibyte);
    return fail(error, "the design %s", shortfall->summary);
}

bool mixture_compile(const MixContext *context, Mixture *mixture, Shortfall *shortfall,
                     GError **error) {
    mixture->compiled = shared_stage_new(mixture->problem, &mixture->engine.engine, error);
    if (!mixture->compiled)
        return false;
    mixture->engine.cycles = mixture->compiled->timeline->cycles;
    for (guint i = 0; i < mixture->dataflow->len; i++) {
        DataflowStage *stage = g_ptr_array_index(mixture->dataflow, i);
        if (stage)
            network_fill_weights(stage->network);
    }
    return check_dram_bytes(mixture->compiled->dram_bytes, &context->options.dram, shortfall,
                            error);
}
