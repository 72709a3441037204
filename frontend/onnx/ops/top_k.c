// TopK for a small k, as k rounds of a maximum and an argmax. Each round masks the entries that the
// earlier ones chose.
#include "frontend/onnx/ops/computing.h"

#include <math.h>

enum { LARGEST_K = 16 };

// 0 at the entry that `index` names along the last axis, and 1 at the others.
static const Value *all_but(Importer *im, const Value *index, int64_t length) {
    double *numbers;
    const Value *negated_places = constant_new(im, TYPE_FLOAT, DIMS(length), &numbers);
    for (int64_t i = 0; i < length; i++)
        numbers[i] = (double)-i;
    QuantizedLevels signs = {constant_scalar(im, 1), constant_scalar(im, 0), -1, 1,
                             ROUND_HALF_EVEN};
    Dims dims = index->dims;
    dims.sizes[dims.rank - 1] = length;
    const Value *side =
        value_round_to_levels(im, value_broadcast(im, index, dims), NULL, negated_places, &signs);
    return value_function(im, "Abs", side, 0, 0);
}

// Fills in the entries from the second on, along the last axis. A mask multiplies, so the values
// are first shifted to start at 0. The least of them then ties with the masked ones, which is why
// the index is that of the first entry that both equals the maximum and is not masked.
static void find_runners_up(Importer *im, const Value *x, int64_t k, const Value **values,
                            const Value **indices) {
    int last = x->dims.rank - 1;
    const Value *depth = reduce(im, REDUCE_MAX, value_scale(im, x, -1), 1U << last);
    const Value *heights = value_clamp(im, value_combine(im, COMBINE_ADD, x, depth), 0, INFINITY);
    const Value *is_left = NULL;
    for (int64_t round = 1; round < k; round++) {
        const Value *others = all_but(im, indices[round - 1], x->dims.sizes[last]);
        is_left = is_left ? value_combine(im, COMBINE_MUL, is_left, others) : others;
        const Value *left = value_combine(im, COMBINE_MUL, heights, is_left);
        const Value *top = reduce(im, REDUCE_MAX, left, 1U << last);
        const Value *order = value_function(im, "Sign", value_subtract(im, left, top), 0, 0);
        indices[round] = value_argmax(im, value_combine(im, COMBINE_ADD, order, is_left), last);
        values[round] = value_subtract(im, top, depth);
    }
}

static const Value *import_top_k(Importer *im) {
    double count = scalar_input(im, 1, "k", (double)integer_attribute(im, "k", 0));
    const Value *x = input(im, 0);
    int axis = checked_axis(im, integer_attribute(im, "axis", -1), x->dims.rank);
    int last = x->dims.rank - 1;
    if (!(count >= 1 && count <= (double)MIN(x->dims.sizes[axis], LARGEST_K)))
        refuse(im,
               "its k must be from 1 to %d, and within its axis; end the network before it, "
               "and sort in software",
               LARGEST_K);
    int k = (int)count, type = x->type;
    double sign = flag_attribute(im, "largest", true) ? 1 : -1;
    x = value_scale(im, value_retype(im, value_move_axis(im, x, axis, last), TYPE_FLOAT), sign);
    const Value *values[LARGEST_K] = {reduce(im, REDUCE_MAX, x, 1U << last)};
    const Value *indices[LARGEST_K] = {value_argmax(im, x, last)};
    if (k > 1)
        find_runners_up(im, x, k, values, indices);
    set_output(im, 1, value_move_axis(im, value_concat(im, indices, k, last), last, axis));
    const Value *best = value_scale(im, value_concat(im, values, k, last), sign);
    return value_retype(im, value_move_axis(im, best, last, axis), type);
}

const OperatorFamily top_k_family = {
    "Sorting",
    (const OnnxOperator[]){
        {"TopK", import_top_k, 2, "axis k largest sorted", .note = "a constant k of up to 16"},
        {0},
    },
};
