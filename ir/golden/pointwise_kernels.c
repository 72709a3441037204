// Operators whose results each depend on one element of every input.
#include "ir/golden/rescale.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/lookup.h"

#include <stdlib.h>

VECTORIZED static void run_affine(const Node *node, const void *rescales, const Code *const *inputs,
                                  Code *result) {
    int channels = node->shape.channels;
    int64_t *sums = rescale_sums_new(channels);
    for (int64_t at = 0; at < shape_size(node->shape); at += channels) {
        for (int c = 0; c < channels; c++)
            sums[c] = inputs[0][at + c];
        rescale_pixel(rescales, sums, channels, result + at);
    }
    free(sums);
}

const Kernel affine_kernel = {rescale_prepare, run_affine};

VECTORIZED static void combine_pixel(const Elementwise *params, const Code *first,
                                     const Code *second, int channels, int64_t *restrict sums) {
    const Term *terms = params->terms;
    Combine combine = params->combine;
    for (int c = 0; c < channels; c++) {
        int64_t a = (int64_t)first[c] * terms[0].multiplier[c] + terms[0].offset[c];
        int64_t b = (int64_t)second[c] * terms[1].multiplier[c] + terms[1].offset[c];
        if (combine == COMBINE_ADD)
            sums[c] = a + b;
        else if (combine == COMBINE_MUL)
            sums[c] = a * b;
        else
            sums[c] = (a > b) == (combine == COMBINE_MAX) ? a : b;
    }
}

static void run_elementwise(const Node *node, const void *rescales, const Code *const *inputs,
                            Code *result) {
    int channels = node->shape.channels;
    int64_t *sums = rescale_sums_new(channels);
    for (int64_t at = 0; at < shape_size(node->shape); at += channels) {
        combine_pixel(node->params, inputs[0] + at, inputs[1] + at, channels, sums);
        rescale_pixel(rescales, sums, channels, result + at);
    }
    free(sums);
}

const Kernel elementwise_kernel = {rescale_prepare, run_elementwise};

static void run_lookup(const Node *node, const void *prepared, const Code *const *inputs,
                       Code *result) {
    (void)prepared;
    const Lookup *lookup = node->params;
    int bits = lookup->fraction_bits;
    int64_t one = INT64_C(1) << bits;
    for (int64_t i = 0; i < shape_size(node->shape); i++) {
        const Code *entry = &lookup->table[inputs[0][i] >> bits];
        int64_t fraction = inputs[0][i] & (one - 1);
        result[i] = (Code)(entry[0] + (((entry[1] - entry[0]) * fraction + one / 2) >> bits));
    }
}

const Kernel lookup_kernel = {NULL, run_lookup};
