// Operators that pass codes on unchanged.
#include "ir/golden/kernel.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/gather.h"

#include <string.h>

void concat_elements(const Node *node, const void *const *inputs, int element_size, void *result) {
    const Concat *concat = node->params;
    int64_t rounds = concat->axis == CONCAT_CHANNELS ? shape_pixels(node->shape) : 1;
    int64_t round_bytes = shape_size(node->shape) / rounds * element_size;
    char *start = result;
    for (int i = 0; i < node->input_count; i++) {
        int64_t bytes = shape_size(node->inputs[i]->shape) / rounds * element_size;
        for (int64_t round = 0; round < rounds; round++)
            memcpy(start + round * round_bytes, (const char *)inputs[i] + round * bytes, bytes);
        start += bytes;
    }
}

static void run_concat(const Node *node, const void *prepared, const Code *const *inputs,
                       Code *result) {
    (void)prepared;
    concat_elements(node, (const void *const *)inputs, sizeof *result, result);
}

const Kernel concat_kernel = {NULL, run_concat};

static void run_constant(const Node *node, const void *prepared, const Code *const *inputs,
                         Code *result) {
    (void)prepared;
    (void)inputs;
    const Constant *constant = node->params;
    memcpy(result, constant->codes, shape_size(node->shape) * sizeof *result);
}

const Kernel constant_kernel = {NULL, run_constant};

static void run_gather(const Node *node, const void *prepared, const Code *const *inputs,
                       Code *result) {
    (void)prepared;
    const Gather *gather = node->params;
    for (int y = 0; y < node->shape.height; y++)
        for (int x = 0; x < node->shape.width; x++)
            for (int c = 0; c < node->shape.channels; c++) {
                int64_t source = gather_source(gather, y, x, c);
                *result++ = source == GATHER_FILL ? gather->fill_codes[c] : inputs[0][source];
            }
}

const Kernel gather_kernel = {NULL, run_gather};

static void run_reshape(const Node *node, const void *prepared, const Code *const *inputs,
                        Code *result) {
    (void)prepared;
    memcpy(result, inputs[0], shape_size(node->shape) * sizeof *result);
}

const Kernel reshape_kernel = {NULL, run_reshape};
