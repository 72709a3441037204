#include "export/shared/lowering/sums.h"

#include "base/vectorized.h"
#include "ir/ops/conv.h"
#include "ir/ops/product.h"

#include <stdlib.h>

typedef struct {
    int64_t total, magnitude;
    int lowest, highest;
} FilterSummary;

VECTORIZED static FilterSummary summarize_filter(const int16_t *weights, int64_t depth) {
    FilterSummary filter = {0};
    for (int64_t i = 0; i < depth; i++) {
        filter.total += weights[i];
        filter.magnitude += abs(weights[i]);
        filter.lowest = MIN(filter.lowest, weights[i]);
        filter.highest = MAX(filter.highest, weights[i]);
    }
    return filter;
}

static int digits_of(int weight) {
    if (weight_digit(weight, 2))
        return 3;
    return weight_digit(weight, 1) ? 2 : 1;
}

WeightSummary *weight_summary_new(const Node *conv) {
    const int16_t *weights = ((const Conv *)conv->params)->weight_codes;
    int64_t depth = conv_depth(conv);
    WeightSummary *summary = g_new0(WeightSummary, 1);
    summary->totals = g_new(int64_t, conv->shape.channels);
    for (int c = 0; c < conv->shape.channels; c++) {
        FilterSummary filter = summarize_filter(weights + c * depth, depth);
        int digits = MAX(digits_of(filter.lowest), digits_of(filter.highest));
        summary->totals[c] = filter.total;
        summary->largest_magnitude = MAX(summary->largest_magnitude, filter.magnitude);
        summary->digits = MAX(summary->digits, digits);
    }
    return summary;
}

void weight_summary_free(void *summary) {
    if (summary)
        g_free(((WeightSummary *)summary)->totals);
    g_free(summary);
}

// The array takes off the operands' zeros itself. But where the second one's channels are the
// terms, the rest of their last chunk adds products of two codes of 0.
static void set_product_sums(TaskList *list, Task *task) {
    const Node *first = task->product->inputs[0], *second = task->product->inputs[1];
    int64_t largest_product =
        (int64_t)code_centre(first->format.bits) * code_centre(second->format.bits);
    int64_t terms = first->shape.channels;
    if (((const MatrixProduct *)task->product->params)->is_transposed)
        terms = (int64_t)list_chunks(list, first->shape.channels) * list->word_bytes;
    int channels = task->output.channels;
    int64_t *offsets = allocations_keep(list->allocations, g_new(int64_t, channels));
    for (int c = 0; c < channels; c++)
        offsets[c] = (first->shape.channels - terms) * largest_product;
    task->digits = bits_planes(second->format.bits);
    task->epilogue.sum_offsets = offsets;
    task->epilogue.channels = channels;
    task->epilogue.sum_bits = signed_bits(-terms * largest_product, terms * largest_product);
}

// For a task whose weights are 0 and 1.
static int64_t ones_in_sum(const Task *task) {
    if (task->takes_maximum || task->sources)
        return 1;
    return task->channel_pooling ? task->input.channels : window_taps(task->window);
}

void task_set_sums(TaskList *list, Task *task, const WeightSummary *summary,
                   const Code *fill_codes) {
    if (task->product) {
        set_product_sums(list, task);
        return;
    }
    int channels = task->output.channels;
    int64_t centre = code_centre(task->input.bits);
    int64_t ones = ones_in_sum(task);
    int64_t *offsets = allocations_keep(list->allocations, g_new(int64_t, channels));
    for (int c = 0; c < channels; c++) {
        bool is_filled = task->sources && task->sources[c].channel == NONE;
        if (is_filled)
            offsets[c] = fill_codes[c];
        else
            offsets[c] = centre * (summary ? summary->totals[c] : ones);
    }
    int64_t farthest_code = MAX(centre, (1 << task->input.bits) - 1 - centre);
    int64_t largest_sum = farthest_code * (summary ? summary->largest_magnitude : ones);
    task->digits = summary ? summary->digits : 1;
    task->epilogue.sum_offsets = offsets;
    task->epilogue.channels = channels;
    task->epilogue.sum_bits = signed_bits(-largest_sum, largest_sum);
}
