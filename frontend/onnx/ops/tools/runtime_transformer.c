// The operators into which ONNX Runtime's transformer optimizer fuses the parts of a block. Each is
// taken apart into what an exporter writes, so that the same rewrites apply to both files.
#include "frontend/onnx/ops/attention/attention.h"
#include "frontend/onnx/ops/quantized.h"
#include "frontend/onnx/ops/tables/embedding.h"
#include "frontend/onnx/ops/tools/standard.h"
#include "frontend/onnx/remedies.h"

static const Value *optional_constant(Importer *im, int index, const char *role) {
    return has_input(im, index) ? constant_input(im, index, role) : NULL;
}

static unsigned last_axis_of(Importer *im, const Value *x) {
    return AXES_FROM(checked_axis(im, -1, x->dims.rank));
}

static double read_epsilon(Importer *im) {
    return real_attribute(im, "epsilon", 1e-12);
}

// LayerNormalization over the last axis. `bias` may be NULL.
static const Value *normalized(Importer *im, const Value *x, const Value *gain, const Value *bias) {
    return value_affine(im, layer_normalized(im, x, last_axis_of(im, x), read_epsilon(im)), gain,
                        bias);
}

// The input, its bias and the skip connection. This sum is also the fourth output.
static const Value *skip_sum(Importer *im, int bias_index) {
    const Value *sum = plus_input(im, plus_input(im, input(im, 0), bias_index), 1);
    set_output(im, 3, sum);
    return sum;
}

static const Value *import_skip_layer_norm(Importer *im) {
    const Value *gain = constant_input(im, 2, "gamma");
    const Value *bias = optional_constant(im, 3, "beta");
    return normalized(im, skip_sum(im, 4), gain, bias);
}

static const Value *import_skip_rms_norm(Importer *im) {
    const Value *gain = constant_input(im, 2, "gamma");
    const Value *x = skip_sum(im, 3);
    return value_affine(im, rms_normalized(im, x, last_axis_of(im, x), read_epsilon(im)), gain,
                        NULL);
}

static const Value *import_simplified_layer_norm(Importer *im) {
    const Value *gain = constant_input(im, 1, "scale");
    return IMPORT_AS(im, "RMSNormalization", input(im, 0), gain);
}

// EmbedLayerNormalization yields the number of tokens, from which attention would make a mask
// again. So the mask itself is kept too, under this name for the tensor that holds that number.
static const char *mask_name(Importer *im, const char *tensor) {
    return scoped(im, import_text(im, "%s~mask", tensor));
}

static const Value *checked_table(Importer *im, const Value *table) {
    if (table->dims.rank != 2)
        refuse(im, "its tables must have two axes");
    return table;
}

static const Value *table_input(Importer *im, int index) {
    return checked_table(im, constant_input(im, index, "table"));
}

static const Value *rows_of(Importer *im, const Value *table, int ids_index) {
    const Value *ids = input(im, ids_index);
    return ids->node ? value_embedding(im, table, ids)
                     : gather_by_constant(im, table, 0, ids_index);
}

// The inputs of EmbedLayerNormalization.
enum { IDS, SEGMENT_IDS, WORDS, POSITIONS, SEGMENTS, GAMMA, BETA, MASK, POSITION_IDS };

// Its quantized form has no POSITION_IDS, but scales for WORDS to BETA, and then their zero points.
static const Value *embedding_constant(Importer *im, int index, bool is_quantized) {
    const int scale_index = MASK + 1 + index - WORDS, count = BETA + 1 - WORDS;
    const Value *constant = constant_input(im, index, "tables and parameters");
    if (is_quantized)
        constant = dequantized_input(im, index, scale_index, scale_index + count, -1);
    return index < GAMMA ? checked_table(im, constant) : constant;
}

static void set_token_count(Importer *im, int64_t batch) {
    const Value *count = value_broadcast(im, constant_scalar(im, 0), DIMS(batch));
    if (has_input(im, MASK) && im->node->n_output > 1) {
        const Value *mask = input(im, MASK);
        g_hash_table_insert(im->values, (char *)mask_name(im, im->node->output[1]), (void *)mask);
        count = value_reshape(im, reduce(im, REDUCE_SUM, mask, AXES_FROM(1)), DIMS(batch));
    }
    set_output(im, 1, value_retype(im, count, TYPE_INT32));
}

static const Value *embedded(Importer *im, bool is_quantized) {
    const Value *sum = rows_of(im, embedding_constant(im, WORDS, is_quantized), IDS);
    const Value *positions = embedding_constant(im, POSITIONS, is_quantized);
    if (sum->dims.rank != 3 || sum->dims.sizes[1] > positions->dims.sizes[0])
        refuse(im, "it needs batch x tokens ids, and no more tokens than it has positions; check "
                   "the input's size");
    if (has_input(im, SEGMENT_IDS))
        sum = value_add(im, sum,
                        rows_of(im, embedding_constant(im, SEGMENTS, is_quantized), SEGMENT_IDS));
    if (!is_quantized && has_input(im, POSITION_IDS))
        positions = rows_of(im, positions, POSITION_IDS);
    else
        positions = value_slice(im, positions, 0, 0, sum->dims.sizes[1], 1);
    sum = value_add(im, sum, positions);
    set_output(im, 2, sum);
    set_token_count(im, sum->dims.sizes[0]);
    const Value *gain = embedding_constant(im, GAMMA, is_quantized);
    return normalized(im, sum, gain, embedding_constant(im, BETA, is_quantized));
}

static const Value *import_embed_layer_norm(Importer *im) {
    return embedded(im, false);
}

static const Value *import_quantized_embed_layer_norm(Importer *im) {
    return embedded(im, true);
}

// Batch x keys: 1 for the keys before the place that `limits` holds for each sample.
static const Value *keys_before(Importer *im, const Value *limits, int64_t keys) {
    double *elements;
    const Value *negated_places = constant_new(im, TYPE_FLOAT, DIMS(keys), &elements);
    for (int64_t i = 0; i < keys; i++)
        elements[i] = -0.5 - (double)i; // halfway, where rounding cannot matter
    limits = value_reshape(im, value_retype(im, limits, TYPE_FLOAT), DIMS(value_size(limits), 1));
    const Value *leads = value_affine(im, limits, NULL, negated_places);
    return value_clamp(im, value_function(im, "Sign", leads, 0, 0), 0, 1);
}

// Batch x keys, from the ends of the sequences, which may be followed by their starts.
static const Value *mask_from_places(Importer *im, const Value *places, int64_t batch,
                                     int64_t keys) {
    if (value_size(places) != batch && value_size(places) != 2 * batch)
        refuse(im,
               "its mask of shape %s is not supported; optimize the model with "
               "use_raw_attention_mask",
               shape_in_words(im, &places->dims));
    const Value *mask = keys_before(im, value_slice(im, places, 0, 0, batch, 1), keys);
    if (value_size(places) == batch)
        return mask;
    const Value *skipped = keys_before(im, value_slice(im, places, 0, batch, batch, 1), keys);
    return value_combine(im, COMBINE_MUL, mask,
                         value_subtract(im, constant_scalar(im, 1), skipped));
}

// Shaped to broadcast to the scores.
static const Value *padding_mask(Importer *im, int index, int64_t batch, int64_t queries,
                                 int64_t keys) {
    const Value *mask = g_hash_table_lookup(im->values, mask_name(im, im->node->input[index]));
    mask = mask ? mask : input(im, index);
    if (mask->dims.rank <= 1)
        mask = mask_from_places(im, value_reshape(im, mask, DIMS(value_size(mask))), batch, keys);
    const int64_t *sizes = mask->dims.sizes;
    if (mask->dims.rank == 2)
        return value_reshape(im, mask, DIMS(sizes[0], 1, 1, sizes[1]));
    if (mask->dims.rank == 3)
        return value_reshape(im, mask, DIMS(sizes[0], 1, sizes[1], sizes[2]));
    // A mask for the longest sequence, of which this one uses a corner.
    if (mask->dims.rank != 4 || sizes[2] < queries || sizes[3] < keys)
        refuse(im, "its mask of shape %s does not suit its input", shape_in_words(im, &mask->dims));
    return value_slice(im, value_slice(im, mask, 2, 0, queries, 1), 3, 0, keys, 1);
}

// The mask as a bias. All layers with the same mask share one, as they did in the model.
static const Value *padding_bias(Importer *im, int index, int64_t batch, int64_t queries,
                                 int64_t keys) {
    if (real_attribute(im, "mask_filter_value", -10000) > -1000)
        refuse(im, "its mask_filter_value is too small to hide a key; give the model as it was "
                   "before it was optimized");
    const char *name = scoped(
        im, import_text(im, "%s~bias%dx%d", im->node->input[index], (int)queries, (int)keys));
    if (!g_hash_table_contains(im->values, name))
        g_hash_table_insert(im->values, (char *)name,
                            (void *)hiding_bias(im, padding_mask(im, index, batch, queries, keys)));
    return g_hash_table_lookup(im->values, name);
}

// Where an operator has the inputs that all kinds of attention share.
typedef struct {
    int mask, bias, past;
} AttentionInputs;

static void refuse_cache(Importer *im, AttentionInputs where) {
    if (has_input(im, where.past))
        refuse(im, "it takes past keys and values: " GROWING_CACHE_REMEDY);
}

// The three parts are queries, keys and values, split into heads.
static const Value *attended(Importer *im, const Value *const parts[3], AttentionInputs where) {
    Attention attention = {.queries = parts[0],
                           .keys = parts[1],
                           .values = parts[2],
                           .bias = optional_input(im, where.bias),
                           .scale = real_attribute(im, "scale", 0)};
    int64_t queries = parts[0]->dims.sizes[2], keys = parts[1]->dims.sizes[2];
    if (has_input(im, where.mask)) {
        const Value *padding = padding_bias(im, where.mask, parts[0]->dims.sizes[0], queries, keys);
        attention.bias = attention.bias ? value_add(im, padding, attention.bias) : padding;
    }
    if (flag_attribute(im, "unidirectional", false)) {
        if (queries != keys)
            refuse(im, "it is unidirectional, but has more keys than queries or fewer; give the "
                       "mask as its attention_bias instead");
        attention.visible = band_mask(im, queries, keys, -queries, 0);
    }
    return merge_heads(im, attend(im, &attention).result);
}

// `weights` and the bias, input 2, hold the three projections side by side.
static const Value *self_attention(Importer *im, const Value *x, const Value *weights,
                                   AttentionInputs where) {
    if (flag_attribute(im, "do_rotary", false))
        refuse(im, "do_rotary is not supported; give the model as it was before it was optimized");
    const Value *bias = optional_constant(im, 2, "bias");
    int64_t columns = weights->dims.sizes[1], third = columns / 3;
    const int64_t thirds[] = {third, third, third};
    Integers sizes = integers_attribute(im, "qkv_hidden_sizes");
    if (!sizes.count)
        sizes = (Integers){3, thirds};
    if (weights->dims.rank != 2 || sizes.count != 3 ||
        MIN(MIN(sizes.at[0], sizes.at[1]), sizes.at[2]) < 1 ||
        sizes.at[0] + sizes.at[1] + sizes.at[2] != columns ||
        (bias && !dims_equal(&bias->dims, &DIMS(columns))))
        refuse(im, "its weights and bias do not divide into queries, keys and values");
    const Value *parts[3];
    for (int64_t i = 0, first = 0; i < 3; first += sizes.at[i++]) {
        const Value *y =
            matrix_product(im, x, value_slice(im, weights, 1, first, sizes.at[i], 1), 1);
        if (bias)
            y = value_add(im, y, value_slice(im, bias, 0, first, sizes.at[i], 1));
        parts[i] = split_heads(im, y, integer_attribute(im, "num_heads", 0));
    }
    return attended(im, parts, where);
}

static const Value *import_attention(Importer *im) {
    AttentionInputs where = {.mask = 3, .past = 4, .bias = 5};
    refuse_cache(im, where);
    const Value *weights = constant_input(im, 1, "weights");
    return self_attention(im, input(im, 0), weights, where);
}

static const Value *import_quantized_attention(Importer *im) {
    AttentionInputs where = {.mask = 5, .past = 8, .bias = ANY_NUMBER};
    refuse_cache(im, where);
    constant_input(im, 1, "weights");
    const Value *weights = dequantized_input(im, 1, 4, 7, 1);
    return self_attention(im, dequantized_input(im, 0, 3, 6, -1), weights, where);
}

// Part 0, 1 or 2 of MultiHeadAttention, split into heads. Five axes are batch x tokens x heads x
// parts x size, and hold this part and those after it.
static const Value *part_by_heads(Importer *im, int part) {
    int holder = part;
    while (holder > 0 && !has_input(im, holder))
        holder--;
    const Value *x = input(im, holder);
    const int64_t *sizes = x->dims.sizes;
    if (x->dims.rank == 5 && sizes[3] == 3 - holder)
        return value_move_axis(im,
                               value_reshape(im, value_slice(im, x, 3, part - holder, 1, 1),
                                             DIMS(sizes[0], sizes[1], sizes[2], sizes[4])),
                               2, 1);
    if (holder != part)
        refuse(im, "its input %d is missing", part + 1);
    return x->dims.rank == 4 ? x : split_heads(im, x, integer_attribute(im, "num_heads", 0));
}

static const Value *import_multi_head_attention(Importer *im) {
    AttentionInputs where = {.mask = 4, .bias = 5, .past = 6};
    refuse_cache(im, where);
    const Value *bias = optional_constant(im, 3, "bias");
    const Value *parts[3];
    int64_t first = 0;
    for (int i = 0; i < 3; i++) {
        parts[i] = part_by_heads(im, i);
        int64_t heads = parts[i]->dims.sizes[1], size = parts[i]->dims.sizes[3];
        if (bias && (bias->dims.rank != 1 || first + heads * size > value_size(bias)))
            refuse(im, "its bias does not suit its queries, keys and values");
        // Keys and values that come split into heads have their bias already.
        if (bias && !(has_input(im, i) && input(im, i)->dims.rank == 4)) {
            const Value *own = value_slice(im, bias, 0, first, heads * size, 1);
            parts[i] = value_add(im, parts[i], value_reshape(im, own, DIMS(heads, 1, size)));
        }
        first += heads * size;
    }
    set_output(im, 1, parts[1]);
    set_output(im, 2, parts[2]);
    return attended(im, parts, where);
}

// The cosines or the sines for each token. A single position is that of the first token.
static const Value *angles_for(Importer *im, int index, int64_t tokens) {
    const Value *table = table_input(im, index), *angles;
    if (input(im, 1)->dims.rank == 2) {
        angles = rows_of(im, table, 1);
    } else {
        double first = scalar_input(im, 1, "first position", 0);
        if (!(first >= 0 && first + (double)tokens <= (double)table->dims.sizes[0]))
            refuse(im, "it has more tokens than positions; check the input's size");
        angles = value_slice(im, table, 0, (int64_t)first, tokens, 1);
    }
    int64_t pairs = table->dims.sizes[1];
    return value_reshape(im, angles,
                         DIMS(value_size(angles) / MAX(tokens * pairs, 1), 1, tokens, pairs));
}

static const Value *import_rotary_embedding(Importer *im) {
    if (real_attribute(im, "scale", 1) != 1 || flag_attribute(im, "is_packed_batching", false))
        refuse(im, "a scale and packed batches are not supported; give the model as it was before "
                   "it was optimized");
    const Value *x = input(im, 0);
    bool is_split = x->dims.rank == 4;
    int64_t heads = integer_attribute(im, "num_heads", 0);
    if (!heads) // then all of each head is turned
        heads = x->dims.sizes[2] / MAX(2 * table_input(im, 2)->dims.sizes[1], 1);
    x = is_split ? x : split_heads(im, x, heads);
    const Value *cosines = angles_for(im, 2, x->dims.sizes[2]);
    x = rotate_pairs(im, x, cosines, angles_for(im, 3, x->dims.sizes[2]),
                     flag_attribute(im, "interleaved", false));
    return is_split ? x : merge_heads(im, x);
}

#define RUNTIME(name, import, inputs, attributes, axes, text)                                      \
    { name, import, inputs, attributes, axes, text, .domain = DOMAIN_MICROSOFT }
#define ATTENTION_ATTRIBUTES "mask_filter_value num_heads scale unidirectional"
#define PROJECTED_ATTRIBUTES ATTENTION_ATTRIBUTES " do_rotary past_present_share_buffer"
#define ATTENTION_NOTE "no past keys and values; no `do_rotary`"
#define NORM_NOTE "no outputs of the mean or the deviation"

const OperatorFamily runtime_transformer_family = {
    "ONNX Runtime's transformer layers",
    (const OnnxOperator[]){
        RUNTIME("Attention", import_attention, 7,
                PROJECTED_ATTRIBUTES " qkv_hidden_sizes rotary_embedding_dim", AXES_CHANGE,
                ATTENTION_NOTE),
        RUNTIME("MultiHeadAttention", import_multi_head_attention, 10, ATTENTION_ATTRIBUTES,
                AXES_CHANGE, ATTENTION_NOTE),
        RUNTIME("QAttention", import_quantized_attention, 9, PROJECTED_ATTRIBUTES, AXES_CHANGE,
                ATTENTION_NOTE),
        RUNTIME("EmbedLayerNormalization", import_embed_layer_norm, 9, "epsilon mask_index_type",
                AXES_CHANGE, NULL),
        RUNTIME("QEmbedLayerNormalization", import_quantized_embed_layer_norm, 18, "epsilon",
                AXES_CHANGE, NULL),
        RUNTIME("RotaryEmbedding", import_rotary_embedding, 4,
                "interleaved is_packed_batching num_heads rotary_embedding_dim scale", AXES_CHANGE,
                NULL),
        {"SimplifiedLayerNormalization", import_simplified_layer_norm, 2, "axis epsilon stash_type",
         AXES_STAY, .note = NORM_NOTE},
        RUNTIME("SkipLayerNormalization", import_skip_layer_norm, 5, "epsilon", AXES_STAY,
                NORM_NOTE),
        RUNTIME("SkipSimplifiedLayerNormalization", import_skip_rms_norm, 4, "epsilon", AXES_STAY,
                NORM_NOTE),
        {0},
    },
};
