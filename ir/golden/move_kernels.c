// Operators that pass codes on unchanged.
#include "ir/golden/kernel.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/embedding.h"
#include "ir/ops/feedback.h"
#include "ir/ops/gather.h"

#include <string.h>

void concat_elements(const Node *node, const void *const *inputs, int element_size, void *result) {
    const Concat *concat = node->params;
    // Each input gives one piece to each slice of the result: a pixel, or the whole tensor.
    int64_t slices = concat->axis == CONCAT_CHANNELS ? shape_pixels(node->shape) : 1;
    int64_t slice_bytes = shape_size(node->shape) / slices * element_size;
    char *start = result;
    for (int i = 0; i < node->input_count; i++) {
        int64_t bytes = shape_size(node->inputs[i]->shape) / slices * element_size;
        for (int64_t slice = 0; slice < slices; slice++)
            memcpy(start + slice * slice_bytes, (const char *)inputs[i] + slice * bytes, bytes);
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

static void run_embedding(const Node *node, const void *prepared, const Code *const *inputs,
                          Code *result) {
    (void)prepared;
    const Embedding *embedding = node->params;
    int64_t channels = node->shape.channels;
    for (int64_t pixel = 0; pixel < shape_pixels(node->shape); pixel++) {
        int64_t row = inputs[0][pixel] < embedding->rows ? inputs[0][pixel] : embedding->rows - 1;
        memcpy(result + pixel * channels, embedding->codes + row * channels,
               channels * sizeof *result);
    }
}

const Kernel embedding_kernel = {NULL, run_embedding};

static bool reads_adjacent_channels(const Node *node) {
    const int32_t *offsets = ((const Gather *)node->params)->channel_offsets;
    for (int c = 0; c < node->shape.channels; c++)
        if (offsets[c] == GATHER_FILL || offsets[c] - c != offsets[0])
            return false;
    return true;
}

// Inlined with a constant size, for which a copy is one instruction.
static inline __attribute__((always_inline)) void pick_channels(int64_t size, const Node *node,
                                                                const char *pixel, const char *fill,
                                                                char *restrict result) {
    const int32_t *offsets = ((const Gather *)node->params)->channel_offsets;
    int64_t channels = node->shape.channels;
#pragma GCC unroll 4
    for (int64_t c = 0; c < channels; c++)
        if (__builtin_expect(offsets[c] == GATHER_FILL, 0))
            memcpy(result + c * size, fill + c * size, size);
        else
            memcpy(result + c * size, pixel + offsets[c] * size, size);
}

void gather_elements(const Node *node, const void *input, const void *fill, int element_size,
                     void *result) {
    const Gather *gather = node->params;
    bool are_adjacent = reads_adjacent_channels(node);
    int64_t size = element_size;
    int64_t pixel_bytes = node->shape.channels * size;
    char *next = result;
    for (int y = 0; y < node->shape.height; y++)
        for (int x = 0; x < node->shape.width; x++, next += pixel_bytes) {
            int64_t row = gather->row_offsets[y], column = gather->column_offsets[x];
            if (row == GATHER_FILL || column == GATHER_FILL) {
                memcpy(next, fill, pixel_bytes);
                continue;
            }
            const char *pixel = (const char *)input + (row + column) * size;
            if (are_adjacent)
                memcpy(next, pixel + gather->channel_offsets[0] * size, pixel_bytes);
            else if (size == sizeof(Code))
                pick_channels(sizeof(Code), node, pixel, fill, next);
            else
                pick_channels(sizeof(float), node, pixel, fill, next);
        }
}

static void run_gather(const Node *node, const void *prepared, const Code *const *inputs,
                       Code *result) {
    (void)prepared;
    const Gather *gather = node->params;
    gather_elements(node, inputs[0], gather->fill_codes, sizeof *result, result);
}

const Kernel gather_kernel = {NULL, run_gather};

static void run_reshape(const Node *node, const void *prepared, const Code *const *inputs,
                        Code *result) {
    (void)prepared;
    memcpy(result, inputs[0], shape_size(node->shape) * sizeof *result);
}

const Kernel reshape_kernel = {NULL, run_reshape};
const Kernel carry_kernel = {NULL, run_reshape};

static void run_feedback(const Node *node, const void *prepared, const Code *const *inputs,
                         Code *result) {
    (void)prepared;
    const Feedback *feedback = node->params;
    for (int64_t i = 0; i < shape_size(node->shape); i++)
        result[i] =
            node->input_count ? inputs[0][i] : feedback->initial_codes[i % node->shape.channels];
}

const Kernel feedback_kernel = {NULL, run_feedback};
