#include "export/schedule/mixed/reuse.h"

#include "export/schedule/schedule.h"
#include "export/schedule/shortfall.h"

#include "ir/loops.h"
#include "ir/ops/input.h"

#include <inttypes.h>

#define NEW_BITSTREAM "compile with --dram on and without --reuse for a new bitstream"

static bool check_all_shared(const Graph *graph, const Cut *cut, GError **error) {
    if (cut && cut->stages->len == 1)
        return true;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (node_is_state(node))
            return fail(error,
                        "the state '%s' needs a dataflow unit, and the reused design has only its "
                        "shared engine; leave out --state, and feed the state back in software",
                        node->name);
        bool is_shared = cut ? g_ptr_array_find(cut->shared->part.nodes, node, NULL) : false;
        bool is_layer = node->op != &input_operator && node->op != &reshape_operator;
        if (is_layer && !is_shared && !shared_can_build(node))
            return fail(error,
                        "layer '%s' (%s) needs a dataflow unit, and the reused design has only its "
                        "shared engine; end the hardware before it with --stop-at",
                        node->name, node_kind(node));
    }
    return fail(error, "the model has no layer for a shared engine; leave out --reuse");
}

// One side of the core.
typedef struct {
    const char *name;         // "input" or "output"
    const char *width_option; // that sets the width of its codes
    const GPtrArray *ports;   // of the graph
    const ScheduledStream *built;
    int built_count;
} Side;

// The bus shell and the engine count the codes of a frame in hardware.
static bool check_side(Side side, GError **error) {
    if ((int)side.ports->len != side.built_count)
        return fail(error, "the model has %u %ss, and the reused design has %d; " NEW_BITSTREAM,
                    side.ports->len, side.name, side.built_count);
    for (int k = 0; k < side.built_count; k++) {
        const Port *port = g_ptr_array_index(side.ports, k);
        const ScheduledStream *built = &side.built[k];
        int64_t codes = shape_size(port->node->shape);
        if (codes != built->period)
            return fail(error,
                        "%s '%s' has %" PRId64 " values, and the reused design's port carries "
                        "%" PRId64 " in each frame; give the model that size, or " NEW_BITSTREAM,
                        side.name, port->name, codes, built->period);
        if (8 * node_code_bytes(port->node) != built->bits)
            return fail(error,
                        "%s '%s' has codes of %d bits, and the reused design's port carries those "
                        "of %d to %d; give %s %d, or " NEW_BITSTREAM,
                        side.name, port->name, port->node->format.bits, MAX(built->bits - 7, 2),
                        built->bits, side.width_option, built->bits);
    }
    return true;
}

static bool check_ports(const Graph *graph, const Schedule *reused, GError **error) {
    Side inputs = {"input", "--activation-bits", graph->inputs, reused->inputs,
                   reused->input_count};
    Side outputs = {"output", "--output-bits", graph->outputs, reused->outputs,
                    reused->output_count};
    return check_side(inputs, error) && check_side(outputs, error);
}

Mixture *mixture_for_reuse(MixContext *context, Shortfall *shortfall, GError **error) {
    const Graph *graph = context->graph;
    const DesignOptions *options = &context->options;
    g_autoptr(Cut) cut = cut_new(graph, 0, (int)graph->nodes->len, LOOPS_IN_ENGINE);
    if (!check_all_shared(graph, cut, error) || !check_ports(graph, options->reused, error))
        return NULL;
    g_autoptr(Mixture) mixture = mixture_new(context, g_steal_pointer(&cut), shortfall, error);
    if (!mixture)
        return NULL;
    mixture->engine.engine = options->reused->shared.engine;
    g_autoptr(GError) lack = NULL;
    if (!mixture_compile(context, mixture, &(Shortfall){0}, &lack)) {
        (void)fail(error,
                   "the reused design cannot run this model: %s\nTo keep the model as it "
                   "is, " NEW_BITSTREAM ".",
                   lack->message);
        return NULL;
    }
    int64_t interval = mixture_interval(context, mixture);
    if (interval <= allowed_cycles(options))
        return g_steal_pointer(&mixture);
    // The engine is given, so there is no shortfall for other options to make up.
    shortfall_of_rate(options, interval, "reused engine", &(Shortfall){0}, error);
    return NULL;
}
