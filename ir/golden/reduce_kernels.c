// Operators that reduce over a window or over the channels of a pixel.
#include "ir/golden/rescale.h"
#include "ir/ops/argmax.h"
#include "ir/ops/pool.h"
#include "ir/ops/softmax.h"

#include <stdlib.h>
#include <string.h>

static void *prepare_pool(const Node *node) {
    return node->rescale.channels ? rescale_prepare(node) : NULL;
}

VECTORIZED static void pool_tap(PoolKind kind, const Code *restrict tap, int channels,
                                int64_t *restrict sums, Code *restrict largest) {
    if (kind == POOL_SUM)
        for (int c = 0; c < channels; c++)
            sums[c] += tap[c];
    else
        for (int c = 0; c < channels; c++)
            largest[c] = tap[c] > largest[c] ? tap[c] : largest[c];
}

static void run_pool(const Node *node, const void *rescales, const Code *const *inputs,
                     Code *result) {
    const Pool *pool = node->params;
    Shape input = node->inputs[0]->shape;
    int channels = input.channels;
    int64_t *sums = rescale_sums_new(channels);
    for (int y = 0; y < node->shape.height; y++)
        for (int x = 0; x < node->shape.width; x++, result += channels) {
            memset(sums, 0, channels * sizeof *sums);
            memset(result, 0, channels * sizeof *result);
            for (int tap = 0; tap < window_taps(pool->window); tap++) {
                int64_t pixel = window_pixel(pool->window, input.height, input.width, y, x, tap);
                if (pixel >= 0)
                    pool_tap(pool->kind, inputs[0] + pixel * channels, channels, sums, result);
                else if (pool->kind == POOL_SUM)
                    pool_tap(pool->kind, pool->pad_codes, channels, sums, result);
            }
            if (pool->kind == POOL_SUM)
                rescale_pixel(rescales, sums, channels, result);
        }
    free(sums);
}

const Kernel pool_kernel = {prepare_pool, run_pool};

static int largest_channel(const Code *codes, int channels, bool last_wins) {
    int best = 0;
    for (int c = 1; c < channels; c++)
        if (codes[c] + last_wins > codes[best])
            best = c;
    return best;
}

static void run_argmax(const Node *node, const void *prepared, const Code *const *inputs,
                       Code *result) {
    (void)prepared;
    const ArgMax *argmax = node->params;
    int channels = node->inputs[0]->shape.channels;
    for (int64_t pixel = 0; pixel < shape_pixels(node->shape); pixel++)
        result[pixel] =
            (Code)largest_channel(inputs[0] + pixel * channels, channels, argmax->last_wins);
}

const Kernel argmax_kernel = {NULL, run_argmax};

static int64_t softmax_power(const Softmax *softmax, int64_t distance) {
    int64_t halvings = distance >> softmax->fraction_bits;
    int64_t fraction = distance - (halvings << softmax->fraction_bits);
    return halvings > SOFTMAX_ONE_BIT ? 0 : softmax->power_table[fraction] >> halvings;
}

static int64_t softmax_logarithm(const Softmax *softmax, int64_t total) {
    int bits = softmax->fraction_bits, top = SOFTMAX_ONE_BIT;
    while (total >> (top + 1))
        top++;
    int64_t fraction = (total >> (top - bits)) & ((1 << bits) - 1);
    return ((int64_t)(top - SOFTMAX_ONE_BIT) << bits) + softmax->log_table[fraction];
}

static void run_softmax(const Node *node, const void *rescales, const Code *const *inputs,
                        Code *result) {
    const Softmax *softmax = node->params;
    int channels = node->shape.channels;
    int64_t *sums = rescale_sums_new(channels);
    for (int64_t at = 0; at < shape_size(node->shape); at += channels) {
        const Code *codes = inputs[0] + at;
        int64_t largest = codes[largest_channel(codes, channels, false)], total = 0;
        for (int c = 0; c < channels; c++)
            total += softmax_power(softmax, largest - codes[c]);
        int64_t logarithm = softmax_logarithm(softmax, total);
        for (int c = 0; c < channels; c++) {
            int64_t distance = largest - codes[c] + logarithm;
            sums[c] = softmax->logarithm ? distance : softmax_power(softmax, distance);
        }
        rescale_pixel(rescales, sums, channels, result + at);
    }
    free(sums);
}

const Kernel softmax_kernel = {rescale_prepare, run_softmax};
