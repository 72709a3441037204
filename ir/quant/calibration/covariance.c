#include "ir/quant/calibration/covariance.h"

#include "base/integers.h"
#include "ir/golden/loops.h"
#include "ir/ops/conv.h"
#include "ir/run/frame.h"
#include "ir/run/sample_work.h"

enum {
    LARGEST_BLOCK = 576, // columns: a 3 x 3 window of 64 channels
    MOST_SAMPLES = 1024,
    WIDEST_WEIGHTS = 10, // bits; for wider weights, plain rounding is exact enough
    // Values are counted in units of this share of their grid's range. Sums are rounded to whole
    // squared units, so that the order in which threads add them makes no difference.
    UNITS_PER_RANGE = 256,
    MOST_UNITS = 4 * UNITS_PER_RANGE, // outliers are clipped to this
    // Over all samples, a conv contributes this many windows per column, and at least so many.
    WINDOWS_PER_COLUMN = 8,
    LEAST_WINDOWS = 2048,
};

// The golden ratio's multiples fill the unit interval evenly and never repeat.
static const double golden_fraction = 0.6180339887498949;

// The entries of a lower triangle with its diagonal, which is also where row `size` starts.
static int64_t triangle(int64_t size) {
    return size * (size + 1) / 2;
}

CovarianceBlock covariance_block(const Covariance *covariance, int index) {
    int first = index % covariance->block_count * covariance->block_size;
    return (CovarianceBlock){index / covariance->block_count, first,
                             MIN(covariance->block_size, covariance->depth - first),
                             covariance->sums + index * triangle(covariance->block_size + 1)};
}

int covariance_channel(const Covariance *covariance, CovarianceBlock block, int column) {
    return block.group * covariance->group_inputs + (block.first + column) / covariance->taps;
}

int covariance_weight(const Covariance *covariance, CovarianceBlock block, int column) {
    int index = block.first + column;
    return index % covariance->taps * covariance->group_inputs + index / covariance->taps;
}

static double mean_product(const Covariance *covariance, CovarianceBlock block, int a, int b) {
    return block.sums[triangle(MAX(a, b)) + MIN(a, b)] / (double)covariance->rows;
}

// A column's mean, from its product with the constant last column.
static double mean_units(const Covariance *covariance, CovarianceBlock block, int column) {
    return mean_product(covariance, block, column, block.size) / UNITS_PER_RANGE;
}

double covariance_mean(const Covariance *covariance, CovarianceBlock block, int column) {
    int channel = covariance_channel(covariance, block, column);
    return covariance->origin[channel] +
           covariance->unit[channel] * mean_units(covariance, block, column);
}

double covariance_between(const Covariance *covariance, CovarianceBlock block, int a, int b) {
    return (mean_product(covariance, block, a, b) -
            mean_units(covariance, block, a) * mean_units(covariance, block, b)) *
           covariance->unit[covariance_channel(covariance, block, a)] *
           covariance->unit[covariance_channel(covariance, block, b)];
}

static Covariance *covariance_new(const QuantState *state, const Node *node) {
    const Conv *conv = node->params;
    int depth = (int)conv_depth(node);
    int channels = node->inputs[0]->shape.channels;
    int block_size = (int)ceil_div(depth, ceil_div(depth, LARGEST_BLOCK));
    int blocks = (int)ceil_div(depth, block_size);
    int64_t sum_count = (int64_t)conv->groups * blocks * triangle(block_size + 1);
    Covariance *covariance = g_new(Covariance, 1);
    *covariance = (Covariance){.depth = depth,
                               .taps = window_taps(conv->window),
                               .group_inputs = conv_group_inputs(node),
                               .block_size = block_size,
                               .block_count = blocks,
                               .origin = g_new(double, channels),
                               .unit = g_new(double, channels),
                               .sums = g_new0(double, sum_count)};
    for (int c = 0; c < channels; c++) {
        const Grid *grid = quant_grid(state, node->inputs[0], c);
        covariance->origin[c] = range_nearest(grid->range, 0);
        covariance->unit[c] = grid->scale * MAX(grid->top, 1) / UNITS_PER_RANGE;
    }
    return covariance;
}

void covariance_free(Covariance *covariance) {
    if (!covariance)
        return;
    g_free(covariance->origin);
    g_free(covariance->unit);
    g_free(covariance->sums);
    g_free(covariance);
}

typedef struct {
    QuantState *state;
    const PreparedGraph *prepared_graph;
    int64_t count, stride; // of the samples that are used
} WindowSurvey;

// For some of a sample's windows, spread evenly and differently each time: the input pixel that
// each tap reads, or -1 for padding, as [tap][window].
static int32_t *pick_windows(const Node *node, int64_t sample, int count) {
    Window window = ((const Conv *)node->params)->window;
    Shape input = node->inputs[0]->shape;
    int64_t pixels = shape_pixels(node->shape);
    int32_t *sources = g_new(int32_t, (int64_t)window_taps(window) * count);
    for (int i = 0; i < count; i++) {
        double jitter = fmod((double)(sample * count + i) * golden_fraction, 1);
        int pixel = (int)fmin((i + jitter) * (double)pixels / count, (double)pixels - 1);
        int y = pixel / node->shape.width, x = pixel % node->shape.width;
        for (int tap = 0; tap < window_taps(window); tap++)
            sources[(int64_t)tap * count + i] =
                (int32_t)window_pixel(window, input.height, input.width, y, x, tap);
    }
    return sources;
}

// Where a column's values start in a table of `rows` rows. They lie LANES apart, as the weights of
// a Product do.
static int32_t column_start(int column, int rows) {
    return column / LANES * LANES * rows + column % LANES;
}

// Adds the part of a panel that lies on or below the diagonal.
VECTORIZED static void add_panel(const float *restrict panel, const Product *product, int first_a,
                                 int first_b, double *restrict sums) {
    for (int a = first_a; a < first_a + product->pixels; a++, panel += PANEL_CHANNELS) {
        double *restrict row = sums + triangle(a) + first_b;
        for (int b = 0; b < MIN(product->channels, a - first_b + 1); b++)
            row[b] += truncf(panel[b] + 0.5F);
    }
}

// Adds the products of every two columns of the table.
static void add_products(CovarianceBlock block, const float *table, const int32_t *row_offsets,
                         int rows) {
    const Loops *loops = loops_for_processor();
    int size = block.size + 1;
    int32_t origins[PANEL_PIXELS];
    float panel[PANEL_PIXELS * PANEL_CHANNELS];
    Product product = {.packing = ONE_FLOAT,
                       .words = rows,
                       .image = table,
                       .origins = origins,
                       .offsets = row_offsets,
                       .block_stride = (int64_t)rows * LANES};
    for (int a = 0; a < size; a += PANEL_PIXELS) {
        product.pixels = MIN(PANEL_PIXELS, size - a);
        for (int p = 0; p < PANEL_PIXELS; p++)
            origins[p] = column_start(MIN(a + p, size - 1), rows);
        for (int b = 0; b < a + product.pixels; b += PANEL_CHANNELS) {
            product.channels = MIN(PANEL_CHANNELS, a + product.pixels - b);
            product.weights = (const void *)(table + column_start(b, rows));
            loops->multiply(&product, panel);
#pragma omp critical(covariance)
            add_panel(panel, &product, a, b, block.sums);
        }
    }
}

// For each block, fills a table with a row per window and a column per weight, and adds the product
// of the table with itself.
static void add_sample(const WindowSurvey *survey, const Node *node, const float *input,
                       int64_t sample) {
    Covariance *covariance = quant_tensor(survey->state, node)->covariance;
    const Conv *conv = node->params;
    int64_t channels = node->inputs[0]->shape.channels;
    int64_t size = covariance->block_size + 1;
    int64_t wanted = MAX(LEAST_WINDOWS, WINDOWS_PER_COLUMN * size);
    int rows = (int)MIN(shape_pixels(node->shape), ceil_div(wanted, survey->count));
    g_autofree int32_t *sources = pick_windows(node, sample, rows);
    g_autofree float *table = g_new0(float, (int64_t)lane_blocks((int)size) * LANES * rows);
    g_autofree int32_t *row_offsets = g_new(int32_t, rows);
    for (int row = 0; row < rows; row++)
        row_offsets[row] = row * LANES;
    for (int index = 0; index < conv->groups * covariance->block_count; index++) {
        CovarianceBlock block = covariance_block(covariance, index);
        for (int column = 0; column < block.size; column++) {
            float *values = table + column_start(column, rows);
            int channel = covariance_channel(covariance, block, column);
            int64_t tap = (block.first + column) % covariance->taps;
            float pad = conv_pad_value(conv, channel);
            double origin = covariance->origin[channel];
            double per_unit = 1 / covariance->unit[channel];
            for (int row = 0; row < rows; row++) {
                int64_t pixel = sources[tap * rows + row];
                float read = pixel < 0 ? pad : input[pixel * channels + channel];
                double units = (read - origin) * per_unit;
                values[row_offsets[row]] = (float)CLAMP(units, -MOST_UNITS, MOST_UNITS);
            }
        }
        for (int row = 0; row < rows; row++)
            table[column_start(block.size, rows) + row_offsets[row]] = UNITS_PER_RANGE;
        add_products(block, table, row_offsets, rows);
    }
#pragma omp atomic
    covariance->rows += rows;
}

static bool survey_sample(void *context, int64_t index, void **result G_GNUC_UNUSED,
                          GError **error) {
    const WindowSurvey *survey = context;
    const QuantState *state = survey->state;
    g_autoptr(Frame) frame = frame_new(survey->prepared_graph);
    if (!frame_load(frame, state->samples, index * survey->stride, error))
        return false;
    for (guint id = 0; id < state->graph->nodes->len; id++) {
        const Node *node = graph_node(state->graph, id);
        if (state->tensors[id].covariance)
            add_sample(survey, node, frame->values[node->inputs[0]->id], index);
        frame_step(frame, node);
    }
    frame_pass_state_on(frame);
    return true;
}

bool quant_gather_covariances(QuantState *state, GError **error) {
    const Samples *samples = state->samples;
    bool any = false;
    for (guint id = 0; state->calibration && id < state->graph->nodes->len; id++) {
        const Node *node = graph_node(state->graph, id);
        TensorState *tensor = &state->tensors[id];
        g_clear_pointer(&tensor->covariance, covariance_free);
        if (node->op == &conv_operator && !tensor->keeps_weights &&
            tensor->weight_bits <= WIDEST_WEIGHTS) {
            tensor->covariance = covariance_new(state, node);
            any = true;
        }
    }
    if (!any)
        return true;
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(state->graph, IN_FLOAT);
    int64_t stride = ceil_div(samples->count, MOST_SAMPLES);
    WindowSurvey survey = {state, prepared_graph, ceil_div(samples->count, stride), stride};
    return for_each_sample(&(SampleWork){survey_sample, NULL, &survey, "fitting weights",
                                         state->options->progress, state->graph},
                           survey.count, error);
}
