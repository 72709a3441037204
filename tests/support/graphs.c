#include "tests/support/graphs.h"

#include "ir/ops/affine.h"
#include "ir/ops/conv.h"
#include "ir/ops/input.h"
#include "ir/ops/lookup.h"
#include "ir/ops/reshape.h"
#include "ir/ops/softmax.h"

#include <criterion/criterion.h>
#include <math.h>

float *random_floats(GRand *random, int64_t count, double low, double high) {
    float *values = g_new(float, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)g_rand_double_range(random, low, high);
    return values;
}

typedef struct {
    Samples base;
    const Graph *graph;
    double low, high;
    guint32 seed;
} RandomSamples;

static bool read_sample(const Samples *base, int64_t sample, int index, float *values,
                        GError **error G_GNUC_UNUSED) {
    const RandomSamples *samples = (const RandomSamples *)base;
    const Port *port = graph_input(samples->graph, index);
    guint32 seeds[] = {samples->seed, (guint32)sample, (guint32)index};
    g_autoptr(GRand) random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));
    int low, high;
    bool is_integer = element_type_codes(port->type, &low, &high);
    for (int64_t i = 0; i < shape_size(port->node->shape); i++) {
        double value = g_rand_double_range(random, samples->low, samples->high);
        values[i] = (float)(is_integer ? rint(value) : value);
    }
    return true;
}

static void free_samples(Samples *samples) {
    g_free(samples);
}

Samples *random_samples(const Graph *graph, int64_t count, double low, double high, guint32 seed) {
    RandomSamples *samples = g_new(RandomSamples, 1);
    *samples = (RandomSamples){
        {.count = count, .read = read_sample, .free = free_samples}, graph, low, high, seed};
    return &samples->base;
}

Node *add_node(Graph *graph, const Operator *op, Shape shape, Node *const *inputs, int input_count,
               void *params) {
    g_autofree char *name = g_strdup_printf("n%u", graph->nodes->len);
    return graph_add(graph, op, name, shape, inputs, input_count, params);
}

Node *add_input(Graph *graph, Shape shape) {
    Node *node = add_node(graph, &input_operator, shape, NULL, 0, NULL);
    graph_add_port(graph->inputs, node->name, node);
    return node;
}

static int slide(WindowAxis axis, int length) {
    return MAX(length + 2 * axis.pad - window_span(axis), 0) / axis.stride + 1;
}

static Shape slid_shape(const Node *input, Window window, int channels) {
    return (Shape){slide(window.rows, input->shape.height),
                   slide(window.columns, input->shape.width), channels};
}

Node *add_conv(Graph *graph, GRand *random, Node *input, int outputs, Window window, int groups) {
    int64_t depth = (int64_t)window_taps(window) * (input->shape.channels / groups);
    double limit = sqrt(3.0 / (double)depth);
    Conv *conv = g_new(Conv, 1);
    *conv = (Conv){.window = window, .groups = groups};
    conv->weights = random_floats(random, outputs * depth, -limit, limit);
    conv->bias = random_floats(random, outputs, -0.2, 0.2);
    return add_node(graph, &conv_operator, slid_shape(input, window, outputs), &input, 1, conv);
}

Node *add_pool(Graph *graph, Node *input, PoolKind kind, Window window) {
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){.kind = kind, .window = window, .gain = 1.0 / window_taps(window)};
    return add_node(graph, &pool_operator, slid_shape(input, window, input->shape.channels), &input,
                    1, pool);
}

static float *repeated(float value, int count) {
    float *values = g_new(float, count);
    for (int i = 0; i < count; i++)
        values[i] = value;
    return values;
}

Node *add_affine(Graph *graph, Node *input, float gain, float bias) {
    int channels = input->shape.channels;
    Affine *affine = g_new(Affine, 1);
    *affine = (Affine){repeated(gain, channels), repeated(bias, channels)};
    return add_node(graph, &affine_operator, input->shape, &input, 1, affine);
}

Node *add_elementwise(Graph *graph, Combine combine, Node *first, Node *second) {
    int channels = first->shape.channels;
    Elementwise *params = g_new0(Elementwise, 1);
    params->combine = combine;
    for (int k = 0; k < 2; k++)
        params->terms[k] = (Term){.gain = repeated(1, channels), .bias = repeated(0, channels)};
    return add_node(graph, &elementwise_operator, first->shape, (Node *[]){first, second}, 2,
                    params);
}

Node *add_lookup(Graph *graph, Node *input, const char *function) {
    Lookup *lookup = g_new0(Lookup, 1);
    lookup->formula = (Formula){2, g_new0(FormulaStep, 2)};
    lookup->formula.steps[0].function = scalar_function_find("x");
    lookup->formula.steps[1].function = scalar_function_find(function);
    return add_node(graph, &lookup_operator, input->shape, &input, 1, lookup);
}

Node *add_softmax(Graph *graph, Node *input, bool logarithm) {
    Softmax *softmax = g_new0(Softmax, 1);
    softmax->logarithm = logarithm;
    return add_node(graph, &softmax_operator, input->shape, &input, 1, softmax);
}

Node *add_reshape(Graph *graph, Node *input, Shape shape) {
    return add_node(graph, &reshape_operator, shape, &input, 1, NULL);
}

Window square_window(int size, int stride) {
    WindowAxis axis = {size, stride, 1, (size - 1) / 2};
    return (Window){axis, axis};
}

void quantize_randomly(Graph *graph, int bits, guint32 seed) {
    g_autoptr(Samples) samples = random_samples(graph, 16, -1, 1, seed);
    QuantizeOptions options = {
        .calibration = samples, .weight_bits = bits, .activation_bits = bits};
    g_autoptr(GError) error = NULL;
    Account *account = graph_quantize(graph, &options, &error);
    cr_assert_not_null(account, "%s", error ? error->message : "");
    account_free(account);
}
