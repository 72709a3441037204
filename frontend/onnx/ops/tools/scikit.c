// The operators of ai.onnx.ml that skl2onnx writes for linear models, MLPs and their preprocessing.
// Hardware has no strings, so a string label becomes its place in the model's list of classes.
#include "base/range.h"
#include "frontend/onnx/ops/tables/embedding.h"
#include "frontend/onnx/ops/tools/standard.h"
#include "ir/ops/argmax.h"
#include "ir/ops/softmax.h"

#include <math.h>

static const Value *real_features(Importer *im) {
    return value_retype(im, input(im, 0), TYPE_FLOAT);
}

// Samples x features, also for a single sample that lacks the first axis.
static const Value *feature_matrix(Importer *im) {
    const Value *x = real_features(im);
    if (x->dims.rank != 1 && x->dims.rank != 2)
        refuse(im, "it takes rows of features, not a tensor of shape %s",
               shape_in_words(im, &x->dims));
    return x->dims.rank == 1 ? value_reshape(im, x, DIMS(1, value_size(x))) : x;
}

static const Value *import_scaler(Importer *im) {
    const Value *x = real_features(im);
    const Value *offset = floats_attribute(im, "offset");
    return value_affine(im, offset ? value_subtract(im, x, offset) : x,
                        floats_attribute(im, "scale"), NULL);
}

// A design refuses NaN in its data, so there is nothing to replace.
static const Value *import_imputer(Importer *im) {
    if (!isnan(real_attribute(im, "replaced_value_float", 0)))
        refuse(im, "it replaces a number other than NaN; do that before the data is sent, and "
                   "drop the layer with --ignore");
    return input(im, 0);
}

static const Value *import_binarizer(Importer *im) {
    const Value *x = input(im, 0);
    const Value *threshold = constant_scalar(im, real_attribute(im, "threshold", 0));
    return value_retype(im, IMPORT_AS(im, "Greater", x, threshold), x->type);
}

// Whether the rows are those of a softmax, which sum to 1.
static bool rows_are_probabilities(Importer *im, const Value *x) {
    const Node *node = x->node;
    return node && node->op == &softmax_operator && !((const Softmax *)node->params)->logarithm &&
           node->shape.channels == x->dims.sizes[1] && map_is_identity(value_sample_map(im, x));
}

static const Value *import_normalizer(Importer *im) {
    enum { NORM_MAX, NORM_L1, NORM_L2 };
    int norm = choice_attribute(im, "norm", "MAX L1 L2", NORM_MAX);
    const Value *x = feature_matrix(im);
    if (norm == NORM_MAX) {
        // As in ONNX Runtime, the maximum keeps its sign, and a row with a maximum of 0 stays.
        const Value *largest = reduce(im, REDUCE_MAX, x, 1U << 1);
        const Value *is_zero = IMPORT_AS(im, "Equal", largest, constant_scalar(im, 0));
        x = value_divide(im, x, value_combine(im, COMBINE_ADD, largest, is_zero));
    } else if (norm == NORM_L2 || !rows_are_probabilities(im, x)) {
        x = divided_by_norm(im, x, 1, norm == NORM_L1 ? 1 : 2);
    }
    return value_reshape(im, x, input(im, 0)->dims);
}

// Samples x outputs. The coefficients hold one row for each output.
static const Value *linear_scores(Importer *im) {
    const Value *x = feature_matrix(im);
    const Value *weights = floats_attribute(im, "coefficients");
    int64_t features = x->dims.sizes[1];
    if (!weights || !features || value_size(weights) % features)
        refuse(im, "its coefficients do not suit its input of shape %s; check the input's size",
               shape_in_words(im, &x->dims));
    int64_t outputs = value_size(weights) / features;
    const Value *bias = floats_attribute(im, "intercepts");
    if (bias && value_size(bias) != outputs)
        refuse(im, "its intercepts do not suit its input of shape %s; check the input's size",
               shape_in_words(im, &x->dims));
    weights = value_move_axis(im, value_reshape(im, weights, DIMS(outputs, features)), 1, 0);
    return value_affine(im, matrix_product(im, x, weights, 1), NULL, bias);
}

enum { TRANSFORM_NONE, TRANSFORM_LOGISTIC, TRANSFORM_SOFTMAX };

static int read_transform(Importer *im) {
    return choice_attribute(im, "post_transform", "NONE LOGISTIC SOFTMAX", TRANSFORM_NONE);
}

static const Value *transformed(Importer *im, const Value *scores, int transform) {
    if (transform == TRANSFORM_SOFTMAX)
        return softmax(im, scores, false, 1);
    return transform == TRANSFORM_LOGISTIC ? value_function(im, "Sigmoid", scores, 0, 0) : scores;
}

static const Value *import_linear_regressor(Importer *im) {
    const Value *scores = linear_scores(im);
    if (scores->dims.sizes[1] != integer_attribute(im, "targets", 1))
        refuse(im, "its coefficients do not suit its targets; check the input's size");
    if (read_transform(im) != TRANSFORM_NONE && scores->dims.sizes[1] == 1)
        refuse(im, "it has a post_transform for a single target; export the model without it");
    return transformed(im, scores, read_transform(im));
}

static const Value *integer_constant(Importer *im, Integers list) {
    return constant_from_buffer(im, TYPE_INT64, DIMS(list.count),
                                (Buffer){TYPE_INT64, list.at, NULL});
}

// The entries of a list at computed places. The list 0, 1, 2 and so on needs no table, if an argmax
// of as many classes chose the places.
static const Value *labels_at(Importer *im, const Value *labels, const Value *places) {
    bool is_count = places->node && places->node->op == &argmax_operator &&
                    places->node->inputs[0]->shape.channels <= value_size(labels);
    for (int64_t i = 0; is_count && i < value_size(labels); i++)
        is_count = constant_at(labels, i) == (double)i;
    return is_count ? value_retype(im, places, labels->type) : value_embedding(im, labels, places);
}

static const Value *side_by_side(Importer *im, const Value *first, const Value *second) {
    return value_concat(im, (const Value *[]){first, second}, 2, 1);
}

static const Value *import_linear_classifier(Importer *im) {
    const Value *scores = linear_scores(im);
    int transform = read_transform(im);
    const Value *results;
    if (scores->dims.sizes[1] > 1) {
        results = transformed(im, scores, transform);
    } else {
        // One score decides between two classes. ONNX Runtime yields 1 - s and s, with no softmax.
        results =
            transformed(im, scores, transform == TRANSFORM_SOFTMAX ? TRANSFORM_NONE : transform);
        results = side_by_side(im, value_subtract(im, constant_scalar(im, 1), results), results);
        scores = side_by_side(im, value_scale(im, scores, -1), scores);
    }
    set_output(im, 1, results);

    Integers labels = integers_attribute(im, "classlabels_ints");
    const Onnx__AttributeProto *names = attribute(im, "classlabels_strings", STRINGS);
    int64_t classes = names && names->n_strings ? (int64_t)names->n_strings : labels.count;
    if (classes != scores->dims.sizes[1])
        refuse(im, "its labels do not suit its coefficients; check the input's size");
    const Value *places =
        value_reshape(im, value_argmax(im, scores, 1), DIMS(scores->dims.sizes[0]));
    return labels.count ? labels_at(im, integer_constant(im, labels), places) : places;
}

// A map from each label to its score becomes the row of scores, in the order of the labels.
static const Value *import_zip_map(Importer *im) {
    return input(im, 0);
}

static bool input_is_strings(Importer *im, int index) {
    const Onnx__TensorProto *stored =
        has_input(im, index)
            ? g_hash_table_lookup(im->initializers, scoped(im, im->node->input[index]))
            : NULL;
    return stored && stored->data_type == ONNX__TENSOR_PROTO__DATA_TYPE__STRING;
}

// Picks along the last axis. The indices count as one list, and a vector as one row.
static const Value *import_feature_extractor(Importer *im) {
    const Value *places = input(im, 1);
    Dims row = DIMS(1, value_size(places));
    if (input_is_strings(im, 0))
        return value_reshape(im, places, row);
    const Value *x = input(im, 0);
    if (places->node && x->dims.rank == 1)
        return value_reshape(im, labels_at(im, x, places), row);
    Integers list = integers_input(im, 1, "indices");
    int last = checked_axis(im, -1, x->dims.rank);
    for (int64_t i = 0; i < list.count; i++)
        if (list.at[i] < 0 || list.at[i] >= x->dims.sizes[last])
            refuse(im, "its index %" G_GINT64_FORMAT " is out of range for the shape %s",
                   list.at[i], shape_in_words(im, &x->dims));
    x = value_select(im, x, last, list.at, list.count);
    return last == 0 ? value_reshape(im, x, row) : x;
}

// A table with a row for each number from the least key, or from 0, to the greatest.
static const Value *import_label_encoder(Importer *im) {
    Integers keys = integers_attribute(im, "keys_int64s");
    Integers integers = integers_attribute(im, "values_int64s");
    const Value *values =
        integers.count ? integer_constant(im, integers) : floats_attribute(im, "values_floats");
    if (!keys.count || !values || value_size(values) != keys.count)
        refuse(im, "it must map integers to as many numbers; end the network before it");
    Range span = {0, 0};
    for (int64_t i = 0; i < keys.count; i++)
        span = range_include(span, (double)keys.at[i]);
    const Value *x = input(im, 0);
    if (x->node && x->node->op == &argmax_operator)
        span = range_include(span, x->node->inputs[0]->shape.channels - 1);
    if (range_width(span) > UINT16_MAX)
        refuse(im, "its keys span more than 16 bits; end the network before it");
    double *rows;
    const Value *table =
        constant_new(im, values->type, DIMS((int64_t)range_width(span) + 1), &rows);
    double fallback = integers.count ? (double)integer_attribute(im, "default_int64", -1)
                                     : real_attribute(im, "default_float", 0);
    for (int64_t i = 0; i < value_size(table); i++)
        rows[i] = fallback;
    for (int64_t i = 0; i < keys.count; i++)
        rows[keys.at[i] - (int64_t)span.low] = constant_at(values, i);
    // The clamp changes no valid key, but keeps negative ones from counting from the end.
    x = value_clamp(im, value_affine(im, x, NULL, constant_scalar(im, -span.low)), -1, INFINITY);
    return value_embedding(im, table, x);
}

#define ML(name, import, inputs, attributes, text)                                                 \
    { name, import, inputs, attributes, AXES_CHANGE, text, .domain = DOMAIN_ML }
#define LINEAR_NOTE "`post_transform` is NONE, LOGISTIC or SOFTMAX"

const OperatorFamily scikit_family = {
    "scikit-learn (`ai.onnx.ml`)",
    (const OnnxOperator[]){
        ML("Binarizer", import_binarizer, 1, "threshold", NULL),
        ML("Normalizer", import_normalizer, 1, "norm", NULL),
        ML("Scaler", import_scaler, 1, "offset scale", NULL),
        ML("Imputer", import_imputer, 1, "imputed_value_floats replaced_value_float",
           "passes its input on; the data must hold no NaN"),
        ML("LinearClassifier", import_linear_classifier, 1,
           "classlabels_ints classlabels_strings coefficients intercepts multi_class "
           "post_transform",
           LINEAR_NOTE),
        ML("LinearRegressor", import_linear_regressor, 1,
           "coefficients intercepts post_transform targets", LINEAR_NOTE),
        ML("ArrayFeatureExtractor", import_feature_extractor, 2, NULL,
           "constant indices, or a constant list of labels"),
        ML("LabelEncoder", import_label_encoder, 1,
           "default_float default_int64 default_string keys_int64s values_floats values_int64s",
           "integer keys; a number beyond them is an error"),
        ML("ZipMap", import_zip_map, 1, "classlabels_int64s classlabels_strings",
           "yields the row of scores"),
        {0},
    },
};
