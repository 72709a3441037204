// Normalization layers. Batch normalization is a gain and a bias per channel. The others take their
// statistics from the data, and are built from reductions, products and a lookup table.
#include "frontend/onnx/ops/computing.h"

const Value *require_channels(Importer *im, const Value *x) {
    if (x->dims.rank < 2)
        refuse(im, "its input of shape %s has no channels", shape_in_words(im, &x->dims));
    return x;
}

// An input with an entry per channel of `x`, in double precision and shaped to broadcast.
static const Value *channel_input(Importer *im, int index, const char *role, const Value *x) {
    const Value *vector = value_retype(im, constant_input(im, index, role), TYPE_DOUBLE);
    if (!flag_attribute(im, "spatial", true) && vector->dims.rank == x->dims.rank - 1)
        return vector;
    if (value_size(vector) != x->dims.sizes[1])
        refuse(im, "its %s does not have one entry for each channel of its input of shape %s", role,
               shape_in_words(im, &x->dims));
    return value_along_axis(im, vector, 1, x->dims.rank);
}

// 1 / sqrt(variance + epsilon)
static const Value *inverse_deviation(Importer *im, const Value *variance, double epsilon) {
    variance = value_affine(im, variance, NULL, constant_scalar(im, epsilon));
    return value_function_of_two(im, "Pow", variance, constant_scalar(im, -0.5));
}

static double epsilon_attribute(Importer *im) {
    return real_attribute(im, "epsilon", 1e-5);
}

static const Value *import_batch_norm(Importer *im) {
    if (flag_attribute(im, "training_mode", false) ||
        (im->node->n_output > 1 && *im->node->output[1]))
        refuse(im, "it is in training mode; export the model in evaluation mode");
    const Value *x = require_channels(im, input(im, 0));
    const Value *gain =
        inverse_deviation(im, channel_input(im, 4, "variance", x), epsilon_attribute(im));
    gain = value_combine(im, COMBINE_MUL, gain, channel_input(im, 1, "scale", x));
    const Value *shift = value_combine(im, COMBINE_MUL, gain, channel_input(im, 3, "mean", x));
    return value_affine(im, x, gain, value_subtract(im, channel_input(im, 2, "bias", x), shift));
}

// The sum of squares over neighbouring channels is a product with a band matrix.
static const Value *import_lrn(Importer *im) {
    require_attribute(im, "size");
    int64_t size = integer_attribute(im, "size", 0);
    if (size < 1)
        refuse(im, "its size must be positive");
    const Value *x = require_channels(im, input(im, 0));
    int last = x->dims.rank - 1;
    int64_t channels = x->dims.sizes[1];
    const Value *band = band_matrix(im, channels, channels, -((size - 1) / 2), size,
                                    real_attribute(im, "alpha", 1e-4) / (double)size);
    const Value *y = value_function_of_two(im, "Pow", x, constant_scalar(im, 2));
    y = value_move_axis(im, matrix_product(im, value_move_axis(im, y, 1, last), band, 1), last, 1);
    // The bias stays inside the table, whose input then need not resolve small sums beside it.
    y = value_function_of_two(im, "Add", y, constant_scalar(im, real_attribute(im, "bias", 1)));
    y = value_function_of_two(im, "Pow", y, constant_scalar(im, -real_attribute(im, "beta", 0.75)));
    return value_combine(im, COMBINE_MUL, x, y);
}

static const Value *inverse_root_mean_square(Importer *im, const Value *x, unsigned axes,
                                             double epsilon) {
    const Value *squares = value_combine(im, COMBINE_MUL, x, x);
    return inverse_deviation(im, reduce(im, REDUCE_MEAN, squares, axes), epsilon);
}

const Value *rms_normalized(Importer *im, const Value *x, unsigned axes, double epsilon) {
    return value_combine(im, COMBINE_MUL, x, inverse_root_mean_square(im, x, axes, epsilon));
}

const Value *layer_normalized(Importer *im, const Value *x, unsigned axes, double epsilon) {
    return rms_normalized(im, value_subtract(im, x, reduce(im, REDUCE_MEAN, x, axes)), axes,
                          epsilon);
}

// (x - mean) / deviation over `axes`. Also sets the node's second and third outputs, which only
// LayerNormalization has, to the mean and the inverse deviation.
static const Value *standardized(Importer *im, const Value *x, unsigned axes) {
    const Value *mean = reduce(im, REDUCE_MEAN, x, axes);
    const Value *centred = value_subtract(im, x, mean);
    const Value *gain = inverse_root_mean_square(im, centred, axes, epsilon_attribute(im));
    set_output(im, 1, mean);
    set_output(im, 2, gain);
    return value_combine(im, COMBINE_MUL, centred, gain);
}

static const Value *import_instance_norm(Importer *im) {
    const Value *x = require_channels(im, input(im, 0));
    const Value *gain = channel_input(im, 1, "scale", x);
    const Value *bias = channel_input(im, 2, "bias", x);
    return value_affine(im, standardized(im, x, SPATIAL_AXES), gain, bias);
}

static const Value *import_layer_norm(Importer *im) {
    const Value *gain = constant_input(im, 1, "scale");
    const Value *bias = has_input(im, 2) ? constant_input(im, 2, "bias") : NULL;
    const Value *x = input(im, 0);
    int axis = checked_axis(im, integer_attribute(im, "axis", -1), x->dims.rank);
    return value_affine(im, standardized(im, x, AXES_FROM(axis)), gain, bias);
}

static const Value *import_rms_norm(Importer *im) {
    const Value *gain = constant_input(im, 1, "scale");
    const Value *x = input(im, 0);
    int axis = checked_axis(im, integer_attribute(im, "axis", -1), x->dims.rank);
    x = rms_normalized(im, x, AXES_FROM(axis), epsilon_attribute(im));
    return value_affine(im, x, gain, NULL);
}

// Scale and bias have an entry per group before opset 21, and one per channel from then on.
static const Value *import_group_norm(Importer *im) {
    const Value *x = require_channels(im, input(im, 0));
    int64_t groups = integer_attribute(im, "num_groups", 0);
    int64_t channels = x->dims.sizes[1];
    if (groups < 1 || channels % groups)
        refuse(im, "its num_groups does not divide the channels of its input of shape %s",
               shape_in_words(im, &x->dims));
    Dims grouped =
        DIMS(x->dims.sizes[0], groups, channels / groups, axes_product(&x->dims, 2, x->dims.rank));
    const Value *y = standardized(im, value_reshape(im, x, grouped), SPATIAL_AXES);
    if (im->opset >= 21)
        y = value_reshape(im, y, x->dims);
    const Value *gain = channel_input(im, 1, "scale", y);
    const Value *bias = channel_input(im, 2, "bias", y);
    return value_reshape(im, value_affine(im, y, gain, bias), x->dims);
}

const OperatorFamily normalization_family = {
    "Normalization",
    (const OnnxOperator[]){
        {"BatchNormalization", import_batch_norm, 5,
         "epsilon is_test momentum spatial training_mode", AXES_ARE_IMAGE,
         .note = "not in training mode"},
        {"GroupNormalization", import_group_norm, 3, "epsilon num_groups stash_type",
         .axes = AXES_ARE_IMAGE},
        {"InstanceNormalization", import_instance_norm, 3, "epsilon", .axes = AXES_ARE_IMAGE},
        {"LayerNormalization", import_layer_norm, 3, "axis epsilon stash_type", .axes = AXES_STAY},
        {"LRN", import_lrn, 1, "alpha beta bias size", .axes = AXES_ARE_IMAGE},
        {"RMSNormalization", import_rms_norm, 2, "axis epsilon stash_type", .axes = AXES_STAY},
        {0},
    },
};
