#include "ir/ops/conv.h"

#include "ir/golden/tiling.h"
#include "ir/quant/weights.h"

#include <string.h>

static int64_t count_weights(const Node *node) {
    const Conv *conv = node->params;
    double count = (double)conv->window.rows.size * conv->window.columns.size *
                   conv_group_inputs(node) * node->shape.channels;
    return (int64_t)fmin(count, 0x1p50); // this is also asked of damaged designs
}

static const Field fields[] = {
    WINDOW_AXIS_FIELDS(Conv, rows),
    WINDOW_AXIS_FIELDS(Conv, columns),
    SCALAR_FIELD(Conv, groups, FIELD_INT, 1, MAX_TENSOR_SIZE),
    SCALAR_FIELD(Conv, weight_bits, FIELD_INT, 0, MAX_BITS),
    FLOAT_FIELD(Conv, weights),
    FLOAT_FIELD(Conv, bias),
    FLOAT_FIELD(Conv, pad_values),
    FLOAT_FIELD(Conv, weight_scale),
    ARRAY_FIELD(Conv, weight_codes, FIELD_INT16, count_weights),
    ARRAY_FIELD(Conv, pad_codes, FIELD_CODE, count_input_channels),
    {0},
};

static const char *check(const Node *node) {
    const Conv *conv = node->params;
    const Node *input = node->inputs[0];
    if (input->shape.channels % conv->groups || node->shape.channels % conv->groups)
        return "its groups do not divide its channels";
    if (!node->format.bits)
        return conv->weights && conv->bias ? check_window(node, conv->window) : "it lacks weights";
    if (conv->weight_bits < 2 ||
        !codes_fit(conv->pad_codes, input->shape.channels, input->format.bits))
        return "its widths do not suit its codes";
    int limit = 1 << (conv->weight_bits - 1);
    for (int64_t i = count_weights(node); i-- > 0;)
        if (conv->weight_codes[i] < -limit || conv->weight_codes[i] >= limit)
            return "a weight is too large";
    return check_window(node, conv->window);
}

typedef struct {
    Tiling tiling;
    float *weights;   // [block][depth][lane]
    int32_t *offsets; // [depth]
} PreparedConv;

static void *prepare(const Node *node) {
    const Conv *conv = node->params;
    Tiling tiling = tiling_of(node);
    int64_t depth = tiling.depth;
    PreparedConv *prepared = g_malloc0(sizeof *prepared + depth * sizeof(int32_t) +
                                       (tiling.block_count * depth + 1) * LANES * sizeof(float));
    *prepared = (PreparedConv){.tiling = tiling, .offsets = (int32_t *)(prepared + 1)};
    prepared->weights = lane_aligned((float *)(prepared->offsets + depth));
    tiling_offsets(&tiling, prepared->offsets);
    for (int b = 0; b < tiling.block_count; b++) {
        TileBlock block = tiling_block(&tiling, b);
        for (int64_t k = 0; k < depth; k++)
            for (int lane = 0; lane < block.count; lane++)
                prepared->weights[(b * depth + k) * LANES + lane] =
                    conv->weights[(block.first_output + lane) * depth + k];
    }
    return prepared;
}

static void copy_floats(const void *source, int64_t first, int64_t count, float *values) {
    memcpy(values, (const float *)source + first, count * sizeof *values);
}

float *conv_image_new(const Node *node, const float *input) {
    const Conv *conv = node->params;
    Tiling tiling = tiling_unstripped(node);
    float *image = tiling_image_new(&tiling, copy_floats, conv->pad_values);
    tiling_fill(&tiling, 0, copy_floats, input, conv->pad_values, image);
    return image;
}

typedef struct {
    const PreparedConv *prepared;
    const float *image, *bias;
    float *result;
} Job;

VECTORIZED static void compute_tile(const void *context, const Tile *tile) {
    const Job *job = context;
    const Tiling *tiling = &job->prepared->tiling;
    int64_t block_stride = (int64_t)tiling->depth * LANES;
    TileFilters filters = {job->prepared->offsets,
                           job->prepared->weights + tile->index * block_stride, block_stride,
                           tiling->depth, tiling->depthwise};
    _Alignas(KERNEL_ALIGNMENT) float sums[TILE_BLOCKS * TILE_SUMS];
    tile_multiply(job->image, tile, &filters, sums);
    for (int64_t b = 0; b < tile->block_count; b++) {
        const float *restrict bias = job->bias + tile->blocks[b].first_output;
        float *restrict result = job->result + tile->first_result + b * LANES;
        for (int p = 0; p < tile->pixels->count; p++, result += tiling->output.channels)
            for (int lane = 0; lane < tile->blocks[b].count; lane++)
                result[lane] = sums[b * TILE_SUMS + p * LANES + lane] + bias[lane];
    }
}

static void evaluate(const Node *node, const void *prepared, const float *const *inputs,
                     float *result) {
    const Conv *conv = node->params;
    const Tiling *tiling = &((const PreparedConv *)prepared)->tiling;
    g_autofree float *image = tiling_image_new(tiling, copy_floats, conv->pad_values);
    for (int top = 0; top < node->shape.height; top += tiling->strip_rows) {
        tiling_fill(tiling, top, copy_floats, inputs[0], conv->pad_values, image);
        tiling_visit(tiling, top, compute_tile, &(Job){prepared, image, conv->bias, result});
    }
}

static void bound(const Node *node, const Range *const *inputs, Range *result) {
    const Conv *conv = node->params;
    int group_inputs = conv_group_inputs(node), channels = node->inputs[0]->shape.channels;
    g_autofree Range *read = g_memdup2(inputs[0], channels * sizeof *read);
    for (int c = 0; c < channels && window_is_padded(node, conv->window); c++)
        read[c] = range_include(read[c], conv->pad_values ? conv->pad_values[c] : 0);
    const float *weight = conv->weights;
    for (int o = 0; o < node->shape.channels; o++) {
        const Range *group = read + conv_first_input(node, o);
        Range sum = {conv->bias[o], conv->bias[o]};
        for (int tap = 0; tap < window_taps(conv->window); tap++)
            for (int c = 0; c < group_inputs; c++) {
                Range product = range_affine(group[c], *weight++, 0);
                sum = (Range){sum.low + product.low, sum.high + product.high};
            }
        result[o] = sum;
    }
}

static bool link(FormatPlan *plan, const Node *node) {
    const Conv *conv = node->params;
    const Node *input = node->inputs[0];
    bool ok = true;
    for (int c = 0; c < input->shape.channels && window_is_padded(node, conv->window); c++)
        ok &= grid_require(plan_grid(plan, input, c), conv->pad_values ? conv->pad_values[c] : 0);
    // The file's integer weights fit only inputs of one scale.
    int group_inputs = conv_group_inputs(node);
    for (int c = 0; plan_layer(plan, node)->keeps_weights && c < input->shape.channels; c++)
        grid_tie(plan_grid(plan, input, c), plan_grid(plan, input, c - c % group_inputs));
    return ok;
}

// Sums of the file's integer weights and quantized inputs can stay exact.
static void claim(FormatPlan *plan, Node *node) {
    const Conv *conv = node->params;
    for (int o = 0; plan_layer(plan, node)->keeps_weights && o < node->shape.channels; o++) {
        const Grid *input = plan_grid(plan, node->inputs[0], conv_first_input(node, o));
        Grid *output = plan_grid(plan, node, o);
        if (input->kind == GRID_PINNED && output->kind == GRID_FREE && output->top > 255)
            output->exact_step = conv->weight_scale[o] * input->scale;
    }
}

const Operator conv_operator = {
    .name = "conv",
    .input_count = 1,
    OPERATOR_PARAMS(Conv, fields),
    .traits = {.rescales = true, .finishes = true, .adapts = true, .holds = HOLD_STORED},
    .check = check,
    .prepare = prepare,
    .evaluate = evaluate,
    .bound = bound,
    .link = link,
    .claim = claim,
    .quantize = quantize_weights,
    .kernel = &conv_kernel,
};
