// ONNX's Attention and RotaryEmbedding, spelt with products and a softmax as exporters spell them.
#include "frontend/onnx/ops/attention/attention.h"

#include "frontend/onnx/ops/computing.h"
#include "frontend/onnx/ops/tables/embedding.h"
#include "ir/ops/softmax.h"

#include <math.h>

static void require_rank(Importer *im, const Value *x, int rank) {
    if (x->dims.rank != rank || !value_size(x))
        refuse(im, "it needs a tensor of %d axes where it has one of shape %s", rank,
               shape_in_words(im, &x->dims));
}

const Value *split_heads(Importer *im, const Value *x, int64_t heads) {
    require_rank(im, x, 3);
    const int64_t *sizes = x->dims.sizes;
    if (heads < 1 || sizes[2] % heads)
        refuse(im, "its number of heads does not divide the last axis of the shape %s",
               shape_in_words(im, &x->dims));
    x = value_reshape(im, x, DIMS(sizes[0], sizes[1], heads, sizes[2] / heads));
    return value_move_axis(im, x, 2, 1);
}

const Value *merge_heads(Importer *im, const Value *x) {
    const int64_t *sizes = x->dims.sizes;
    return value_reshape(im, value_move_axis(im, x, 1, 2),
                         DIMS(sizes[0], sizes[2], sizes[1] * sizes[3]));
}

static const Value *repeat_heads(Importer *im, const Value *x, int64_t heads) {
    require_rank(im, x, 4);
    const int64_t *sizes = x->dims.sizes;
    if (heads % sizes[1])
        refuse(im, "the heads of its keys and values do not divide those of its queries");
    x = value_reshape(im, x, DIMS(sizes[0], sizes[1], 1, sizes[2], sizes[3]));
    x = value_broadcast(im, x, DIMS(sizes[0], sizes[1], heads / sizes[1], sizes[2], sizes[3]));
    return value_reshape(im, x, DIMS(sizes[0], heads, sizes[2], sizes[3]));
}

const Value *band_mask(Importer *im, int64_t queries, int64_t keys, int64_t first, int64_t last) {
    return value_move_axis(im, band_matrix(im, keys, queries, first, last - first + 1, 1), 0, 1);
}

static const Value *add_to_scores(Importer *im, const Value *scores, const Value *term) {
    return value_add(im, scores, value_broadcast(im, term, scores->dims));
}

const Value *hiding_bias(Importer *im, const Value *visible) {
    return value_affine(im, value_retype(im, visible, TYPE_FLOAT),
                        constant_scalar(im, -HIDDEN_SCORE), constant_scalar(im, HIDDEN_SCORE));
}

AttentionSteps attend(Importer *im, const Attention *attention) {
    const Value *queries = attention->queries;
    require_rank(im, queries, 4);
    int64_t heads = queries->dims.sizes[1];
    const Value *keys = value_move_axis(im, repeat_heads(im, attention->keys, heads), 3, 2);
    double scale = attention->scale ? attention->scale : 1 / sqrt((double)queries->dims.sizes[3]);
    AttentionSteps steps = {.scores = matrix_product(im, queries, keys, scale)};
    steps.capped = steps.scores;
    if (attention->softcap > 0) {
        const Value *ratio = value_scale(im, steps.scores, 1 / attention->softcap);
        steps.capped = value_scale(im, value_function(im, "Tanh", ratio, 0, 0), attention->softcap);
    }
    steps.masked = steps.capped;
    if (attention->bias)
        steps.masked = add_to_scores(im, steps.masked, attention->bias);
    if (attention->visible)
        steps.masked = add_to_scores(im, steps.masked, hiding_bias(im, attention->visible));
    steps.weights = softmax_along(im, steps.masked, 3, false);
    steps.result = matrix_product(im, steps.weights, repeat_heads(im, attention->values, heads), 1);
    return steps;
}

// The inputs of ONNX's Attention, and its further outputs.
enum { QUERIES, KEYS, VALUES, MASK, PAST_KEYS, PAST_VALUES, KEY_COUNTS };
enum { PRESENT_KEYS = 1, PRESENT_VALUES, SCORES };

static const Value *input_by_heads(Importer *im, int index, const char *heads_attribute) {
    const Value *x = input(im, index);
    if (x->dims.rank == 3)
        return split_heads(im, x, integer_attribute(im, heads_attribute, 0));
    require_rank(im, x, 4);
    return x;
}

static const Value *after_past(Importer *im, int index, int past_index) {
    const Value *x = input_by_heads(im, index, "kv_num_heads");
    if (!has_input(im, past_index))
        return x;
    const Value *past = input(im, past_index);
    require_rank(im, past, 4);
    return value_concat(im, (const Value *[]){past, x}, 2, 2);
}

// first, first + 1 and so on, along `axis` of the scores.
static const Value *positions(Importer *im, int64_t first, int64_t count, int axis) {
    double *elements;
    const Value *vector = constant_new(im, TYPE_FLOAT, DIMS(count), &elements);
    for (int64_t i = 0; i < count; i++)
        elements[i] = (double)(first + i);
    return value_along_axis(im, vector, axis, 4);
}

static const Value *both_visible(Importer *im, const Value *a, const Value *b) {
    return a ? value_combine(im, COMBINE_MIN, a, b) : b;
}

// 1 where the whole number `a` is at most `b + slack`, and else 0.
static const Value *at_most(Importer *im, const Value *a, const Value *b, int64_t slack) {
    const Value *lead =
        value_affine(im, value_subtract(im, b, a), NULL, constant_scalar(im, (double)slack + 1));
    return value_clamp(im, lead, 0, 1);
}

// What the attributes and the counts of keys let each query see; NULL for all keys.
static const Value *visible_by_position(Importer *im, int64_t queries, int64_t keys) {
    int64_t past = has_input(im, PAST_KEYS) ? input(im, PAST_KEYS)->dims.sizes[2] : 0;
    const Value *key_places = positions(im, 0, keys, 3);
    const Value *query_places = positions(im, past, queries, 2);
    const Value *visible = NULL;
    if (has_input(im, KEY_COUNTS)) {
        const Value *counts = constant_input(im, KEY_COUNTS, "nonpad_kv_seqlen");
        counts = value_along_axis(im, value_retype(im, counts, TYPE_FLOAT), 0, 4);
        visible = at_most(im, key_places, counts, -1);
        query_places = value_add(im, positions(im, -queries, queries, 2), counts);
    }
    int64_t left = integer_attribute(im, "left_window_size", -1);
    int64_t right = integer_attribute(im, "right_window_size", -1);
    if (flag_attribute(im, "is_causal", false))
        right = 0;
    if (left >= 0)
        visible = both_visible(im, visible, at_most(im, query_places, key_places, left));
    if (right >= 0)
        visible = both_visible(im, visible, at_most(im, key_places, query_places, right));
    return visible;
}

// A mask that is too short hides the keys beyond it.
static const Value *mask_for_all_keys(Importer *im, int64_t keys) {
    const Value *mask = input(im, MASK);
    int last = mask->dims.rank - 1;
    if (last < 0 || mask->dims.sizes[last] >= keys)
        return mask;
    int64_t *indices = import_new(im, int64_t, keys);
    for (int64_t i = 0; i < keys; i++)
        indices[i] = i < mask->dims.sizes[last] ? i : PADDING;
    mask = value_with_fill(im, mask, mask->type == TYPE_BOOL ? 0 : HIDDEN_SCORE);
    return value_select(im, mask, last, indices, keys);
}

static double is_finite_score(double score, double unused G_GNUC_UNUSED) {
    return score > HIDDEN_SCORE;
}

// A query that sees no key yields zeros. Returns the factor for that, or NULL if there is no need.
static const Value *queries_that_see(Importer *im, const Attention *attention) {
    const Value *visible = attention->visible;
    const Value *bias = attention->bias;
    if (bias && !bias->node)
        visible = both_visible(im, visible,
                               constant_combine(im, is_finite_score, TYPE_FLOAT, bias, bias));
    if (!visible || !visible->dims.rank)
        return visible;
    const Value *sees = reduce(im, REDUCE_MAX, visible, 1U << (visible->dims.rank - 1));
    return !sees->node && constant_repeats(im, sees, 1) && constant_at(sees, 0) ? NULL : sees;
}

static const Value *import_attention(Importer *im) {
    Attention attention = {.queries = input_by_heads(im, QUERIES, "q_num_heads"),
                           .scale = real_attribute(im, "scale", 0),
                           .softcap = real_attribute(im, "softcap", 0)};
    attention.keys = after_past(im, KEYS, PAST_KEYS);
    attention.values = after_past(im, VALUES, PAST_VALUES);
    int64_t keys = attention.keys->dims.sizes[2];
    attention.visible = visible_by_position(im, attention.queries->dims.sizes[2], keys);
    const Value *mask = has_input(im, MASK) ? mask_for_all_keys(im, keys) : NULL;
    if (mask && mask->type == TYPE_BOOL)
        attention.visible = both_visible(im, attention.visible, mask);
    else
        attention.bias = mask;

    AttentionSteps steps = attend(im, &attention);
    const Value *sees = queries_that_see(im, &attention);
    if (sees) {
        steps.weights = value_combine(im, COMBINE_MUL, steps.weights, sees);
        steps.result = value_combine(im, COMBINE_MUL, steps.result, sees);
    }
    const Value *by_mode[] = {steps.scores, steps.capped, steps.masked, steps.weights};
    int64_t mode = integer_attribute(im, "qk_matmul_output_mode", 0);
    if (mode < 0 || mode >= (int64_t)G_N_ELEMENTS(by_mode))
        refuse(im, "its qk_matmul_output_mode is not one of 0 to 3");
    set_output(im, PRESENT_KEYS, attention.keys);
    set_output(im, PRESENT_VALUES, attention.values);
    // Hidden scores are minus infinity, which no port can hold.
    if (by_mode[mode] != steps.masked || !attention.visible)
        set_output(im, SCORES, by_mode[mode]);
    return input(im, QUERIES)->dims.rank == 3 ? merge_heads(im, steps.result) : steps.result;
}

// x * cosine + partner * sine, where the sine is negated for the first element of each pair. That
// keeps the tensor whole, and takes no slices or concatenation.
const Value *rotate_pairs(Importer *im, const Value *x, const Value *cosines, const Value *sines,
                          bool is_interleaved) {
    int last = x->dims.rank - 1;
    int angle_axis = cosines->dims.rank - 1;
    int64_t size = x->dims.sizes[last];
    if (angle_axis < 0 || !dims_equal(&cosines->dims, &sines->dims) ||
        2 * cosines->dims.sizes[angle_axis] > size)
        refuse(im, "its cosines and sines do not suit heads of shape %s",
               shape_in_words(im, &x->dims));
    int64_t pairs = cosines->dims.sizes[angle_axis];
    int64_t *partners = import_new(im, int64_t, size);
    int64_t *angles = import_new(im, int64_t, size);
    double *signs;
    const Value *sign = constant_new(im, TYPE_FLOAT, DIMS(size), &signs);
    for (int64_t i = 0; i < size; i++) {
        partners[i] = i;
        angles[i] = PADDING;
    }
    for (int64_t pair = 0; pair < pairs; pair++) {
        int64_t first = is_interleaved ? 2 * pair : pair;
        int64_t second = first + (is_interleaved ? 1 : pairs);
        partners[first] = second;
        partners[second] = first;
        angles[first] = angles[second] = pair;
        signs[first] = -1;
        signs[second] = 1;
    }
    cosines = value_select(im, value_with_fill(im, cosines, 1), angle_axis, angles, size);
    sines = value_select(im, value_with_fill(im, sines, 0), angle_axis, angles, size);
    sines = value_broadcast(im, value_combine(im, COMBINE_MUL, sines, sign), x->dims);
    const Value *own = value_combine(im, COMBINE_MUL, x, value_broadcast(im, cosines, x->dims));
    const Value *partner = value_select(im, x, last, partners, size);
    return value_combine(im, COMBINE_ADD, own, value_combine(im, COMBINE_MUL, partner, sines));
}

// The cosines or the sines of RotaryEmbedding, as batch x 1 x tokens x pairs.
static const Value *angle_input(Importer *im, int index, int64_t pairs) {
    const Value *angles = input(im, index);
    if (has_input(im, 3)) {
        const Value *places = input(im, 3);
        angles = constant_input(im, index, "cache");
        require_rank(im, angles, 2);
        angles = places->node ? value_embedding(im, angles, places)
                              : gather_by_constant(im, angles, 0, 3);
    }
    require_rank(im, angles, 3);
    const int64_t *sizes = angles->dims.sizes;
    if (sizes[2] != pairs)
        refuse(im, "its caches do not have an angle for each pair of elements that it turns");
    return value_reshape(im, angles, DIMS(sizes[0], 1, sizes[1], pairs));
}

static const Value *import_rotary_embedding(Importer *im) {
    const Value *x = input_by_heads(im, 0, "num_heads");
    int64_t turned = integer_attribute(im, "rotary_embedding_dim", 0);
    int64_t pairs = (turned ? turned : x->dims.sizes[3]) / 2;
    const Value *cosines = angle_input(im, 1, pairs);
    x = rotate_pairs(im, x, cosines, angle_input(im, 2, pairs),
                     flag_attribute(im, "interleaved", false));
    return input(im, 0)->dims.rank == 3 ? merge_heads(im, x) : x;
}

const OperatorFamily attention_family = {
    "Attention",
    (const OnnxOperator[]){
        {"Attention", import_attention, 7,
         "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode "
         "right_window_size scale softcap softmax_precision",
         .note = "a past of fixed length; constant `nonpad_kv_seqlen`; no output of masked scores"},
        {"RotaryEmbedding", import_rotary_embedding, 4,
         "interleaved num_heads rotary_embedding_dim",
         .note = "constant caches if it has `position_ids`"},
        {0},
    },
};
