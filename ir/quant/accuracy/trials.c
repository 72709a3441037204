#include "ir/quant/accuracy/trials.h"

#include "base/integers.h"
#include "ir/finish.h"
#include "ir/ops/conv.h"
#include "ir/quant/accuracy/metric.h"
#include "ir/quant/steps.h"
#include "ir/run/encoding.h"
#include "ir/run/frame.h"
#include "ir/run/sample_work.h"

enum {
    LEAST_SAMPLES = 2,
    MOST_SAMPLES = 32,
    WANTED_SAMPLES = 4, // spans are made longer to afford this many
    LEAST_SPANS = 16,   // into which the graph is cut, however long a run takes
    MOST_TRIALS = 1024, // spans times samples, so that the time grows only as the graph does
};

// The multiply-accumulates that the trials may take.
static const double trial_budget = 2e11;

// A copy of a conv with the float weights that its integer weights stand for.
typedef struct {
    Node node;
    Conv conv;
    const void *prepared;
    Arena arena;
} RoundedConv;

typedef struct {
    const QuantState *state;
    GArray *spans; // NodeSpan
    const Samples *samples;
    int64_t stride; // between the samples that are used
    const PreparedGraph *prepared_graph;
    RoundedConv *rounded; // by node id
} Trials;

static void round_conv(const Node *node, RoundedConv *rounded) {
    const Conv *conv = node->params;
    const Format *input = &node->inputs[0]->format;
    int64_t depth = conv_depth(node);
    int group_inputs = conv_group_inputs(node);
    *rounded = (RoundedConv){.node = *node, .conv = *conv};
    rounded->node.params = &rounded->conv;
    g_autofree float *weights = g_new(float, depth * node->shape.channels);
    rounded->conv.weights = weights;
    rounded->conv.bias = g_new(float, node->shape.channels);
    for (int o = 0; o < node->shape.channels; o++) {
        const ChannelRescale *rescale = &node->rescale.channels[o];
        double step = ldexp(node->format.scale[o], -rescale->shift);
        int64_t offset = rescale->offset;
        int first = conv_first_input(node, o);
        for (int64_t k = 0; k < depth; k++) {
            int64_t c = first + k % group_inputs;
            int64_t product = (int64_t)conv->weight_codes[o * depth + k] * rescale->multiplier;
            weights[o * depth + k] = (float)(step * (double)product / input->scale[c]);
            offset += product * input->zero[c];
        }
        rounded->conv.bias[o] =
            (float)(step * (double)offset +
                    node->format.scale[o] * (rescale->zero - node->format.zero[o]));
    }
    rounded->prepared = node->op->prepare(&rounded->node, &rounded->arena);
    rounded->conv.weights = NULL; // `prepared` has its own copy
}

// Computes a node from inputs and weights that have been through their formats.
static void step_rounded(const Trials *trials, Frame *frame, const Node *node) {
    if (node->input_count == 0 || node_keeps_codes(node)) {
        frame_step(frame, node);
        return;
    }
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    for (int k = 0; k < node->input_count; k++) {
        const Node *input = node->inputs[k];
        g_autofree Code *codes = g_new(Code, shape_size(input->shape));
        g_ptr_array_add(inputs, g_new(float, shape_size(input->shape)));
        node_encode(input, frame->values[input->id], codes);
        node_decode(input, codes, inputs->pdata[k]);
    }
    const RoundedConv *rounded = &trials->rounded[node->id];
    float *result = g_new(float, shape_size(node->shape));
    frame->values[node->id] = result;
    const void *prepared =
        rounded->prepared ? rounded->prepared : trials->prepared_graph->prepared[node->id];
    node->op->evaluate(rounded->prepared ? &rounded->node : node, prepared,
                       (const float **)inputs->pdata, result);
    finish_result(node, result);
    frame_release(frame, node);
}

// Runs the rest of the graph on a copy of `start`, with the nodes of the span quantized. The frame
// keeps what the metrics measure.
static Frame *run_trial(const Trials *trials, const Frame *start, NodeSpan span) {
    const Graph *graph = trials->state->graph;
    Frame *frame = frame_new(trials->prepared_graph);
    for (guint id = 0; id < graph->nodes->len; id++)
        frame->values[id] =
            g_memdup2(start->values[id], shape_size(graph_node(graph, id)->shape) * sizeof(float));
    for (guint id = span.first; id < graph->nodes->len; id++)
        if (id < span.end)
            step_rounded(trials, frame, graph_node(graph, id));
        else
            frame_step(frame, graph_node(graph, id));
    return frame;
}

// Yields the losses as [span][metric]. `start` advances in float, so that each trial begins at its
// span.
static bool try_sample(void *context, int64_t index, void **result, GError **error) {
    const Trials *trials = context;
    const QuantState *state = trials->state;
    const Graph *graph = state->graph;
    g_autoptr(Frame) start = frame_new(trials->prepared_graph);
    if (!frame_load(start, trials->samples, index * trials->stride, error))
        return false;
    g_autoptr(Frame) exact = run_trial(trials, start, (NodeSpan){0});
    Loss *loss = g_new(Loss, (gsize)trials->spans->len * state->metrics->len);
    *result = loss;
    for (guint p = 0; p < trials->spans->len; p++) {
        NodeSpan span = g_array_index(trials->spans, NodeSpan, p);
        g_autoptr(Frame) trial = run_trial(trials, start, span);
        for (guint r = 0; r < state->metrics->len; r++) {
            const Metric *metric = quant_metric(state, r);
            int id = metric->node->id;
            *loss++ = metric_loss(metric, exact->values[id], trial->values[id]);
        }
        for (guint id = span.first; id < span.end; id++)
            frame_step(start, graph_node(graph, id));
    }
    return true;
}

static void add_losses(void *context, void *result) {
    const Trials *trials = context;
    g_autofree Loss *losses = result;
    guint metrics = trials->state->metrics->len;
    for (guint i = 0; i < trials->spans->len * metrics; i++)
        loss_add(&g_array_index(trials->spans, NodeSpan, i / metrics).losses[i % metrics],
                 losses[i]);
}

// Makes spans with equal numbers of computing layers. Returns how many samples the budget then
// allows.
static int64_t cut_into_spans(Trials *trials) {
    const Graph *graph = trials->state->graph;
    double work = 0;
    double layers = 0;
    for (guint id = 0; id < graph->nodes->len; id++) {
        work += node_work(graph_node(graph, id)) / 2; // a trial runs half the graph on average
        if (!node_traits(graph_node(graph, id)).moves)
            layers++;
    }
    double most_spans = MOST_TRIALS / fmin((double)trials->samples->count, MOST_SAMPLES);
    double affordable_spans = trial_budget / (WANTED_SAMPLES * work);
    double spans = fmin(CLAMP(affordable_spans, LEAST_SPANS, most_spans), layers);
    double seen = 0;
    NodeSpan span = {0};
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (!node_traits(node).moves)
            seen++;
        span.cost += (double)(node_macs(node) + shape_size(node->shape));
        span.end = id + 1;
        if (seen * spans >= (trials->spans->len + 1) * layers) {
            span.losses = g_new0(Loss, trials->state->metrics->len);
            g_array_append_val(trials->spans, span);
            span = (NodeSpan){.first = id + 1};
        }
    }
    return (int64_t)CLAMP(trial_budget / (spans * work), LEAST_SAMPLES, MOST_SAMPLES);
}

static void clear_span(void *span) {
    g_free(((NodeSpan *)span)->losses);
}

GArray *quant_try_spans(const QuantState *state, const Samples *samples, GError **error) {
    const Graph *graph = state->graph;
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(graph, IN_FLOAT);
    for (guint r = 0; r < state->metrics->len; r++)
        prepared_graph_keep(prepared_graph, quant_metric(state, r)->node);
    g_autofree RoundedConv *rounded = g_new0(RoundedConv, graph->nodes->len);
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(NodeSpan));
    g_array_set_clear_func(spans, clear_span);
    Trials trials = {.state = state,
                     .spans = spans,
                     .samples = samples,
                     .prepared_graph = prepared_graph,
                     .rounded = rounded};
    int64_t affordable_samples = cut_into_spans(&trials);
    trials.stride = ceil_div(samples->count, affordable_samples);
    for (guint id = 0; id < graph->nodes->len; id++)
        if (graph_node(graph, id)->op == &conv_operator)
            round_conv(graph_node(graph, id), &rounded[id]);
    SampleWork work = {
        try_sample, add_losses, &trials, "finding sensitive layers", state->options->progress,
        graph};
    bool ok = for_each_sample(&work, ceil_div(samples->count, trials.stride), error);
    for (guint id = 0; id < graph->nodes->len; id++) {
        g_free(rounded[id].conv.bias);
        arena_clear(&rounded[id].arena);
    }
    return ok ? g_steal_pointer(&spans) : NULL;
}
