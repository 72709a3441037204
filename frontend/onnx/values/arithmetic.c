#include "frontend/onnx/values/arithmetic.h"

#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/lookup.h"
#include "ir/ops/softmax.h"

#include <float.h>
#include <math.h>

// Shape arithmetic goes wrong unless every step rounds as the file's types do.
static double as_type(int type, double number) {
    if (data_type(type)->is_integer)
        return trunc(number);
    return type == TYPE_DOUBLE || !(fabs(number) <= FLT_MAX) ? number : (float)number;
}

static const double *broadcast_elements(Importer *im, const Value *constant, Dims dims) {
    return constant_elements(im, value_broadcast(im, constant, dims));
}

const Value *constant_combine(Importer *im, double (*combine)(double, double), int type,
                              const Value *a, const Value *b) {
    Dims dims = dims_broadcast(im, &a->dims, &b->dims);
    double *results;
    const Value *result = constant_new(im, type, dims, &results);
    const double *x = broadcast_elements(im, a, dims);
    const double *y = broadcast_elements(im, b, dims);
    for (int64_t i = 0, size = value_size(result); i < size; i++)
        results[i] = as_type(type, combine(x[i], y[i]));
    return result;
}

static double cast_number(double number, int type) {
    if (type == TYPE_BOOL)
        return number != 0;
    const DataType *range = data_type(type);
    double whole = trunc(number);
    // Exporters cast the ends of int64 to int32 to say "all the rest" in a slice.
    if (range->bits >= WIDE_INTEGER_BITS)
        return CLAMP(whole, range->low, range->high);
    double period = range->high - range->low + 1;
    return whole - period * floor((whole - range->low) / period);
}

const Value *constant_cast(Importer *im, const Value *constant, int type) {
    double *results;
    const Value *result = constant_new(im, type, constant->dims, &results);
    const double *elements = constant_elements(im, constant);
    for (int64_t i = 0, size = value_size(result); i < size; i++)
        results[i] = cast_number(elements[i], type);
    return result;
}

static const ScalarFunction *function_named(Importer *im, const char *name) {
    const ScalarFunction *function = scalar_function_find(name);
    if (!function)
        refuse(im, "onnx2hw has no formula for %s; its row in ir/ops/formula.c is missing", name);
    return function;
}

static const Value *fold_function(Importer *im, const char *name, const Value *a, const Value *b,
                                  double alpha, double beta) {
    const ScalarFunction *function = function_named(im, name);
    Dims dims = dims_broadcast(im, &a->dims, &b->dims);
    double *results;
    const Value *result = constant_new(im, a->type, dims, &results);
    const double *x = broadcast_elements(im, a, dims);
    const double *y = a == b ? x : broadcast_elements(im, b, dims);
    for (int64_t i = 0, size = value_size(result); i < size; i++)
        results[i] = as_type(a->type, scalar_function_apply(function, x[i], y[i], alpha, beta));
    return result;
}

// Where an element-wise node is put: which stream it takes, and in what shape.
typedef struct {
    const Value *leader; // the operand whose order the others follow
    // The node reads the leader's node directly, and its result gets the leader's view. That needs
    // no gather. It suits if the view drops no elements and the other operands need no rearranging.
    bool in_place;
    StreamOrder order; // unless `in_place`
    Shape shape;
} Site;

// Whether the view holds every element of its node, perhaps transposed or repeated.
static bool shows_whole_node(const Importer *im, const Value *value) {
    int64_t distinct = 1;
    for (int i = 0; i < value->map.count; i++)
        distinct *= value->map.digits[i].stride ? value->map.digits[i].size : 1;
    return map_is_strided(value->map) && distinct == im->batch * shape_size(value->node->shape);
}

static Site site_in_place(const Value *leader) {
    return (Site){leader, true, .shape = leader->node->shape};
}

static Site site_for(Importer *im, const Value *leader, bool operands_line_up) {
    if (!leader->node)
        refuse(im, "a computed tensor has no elements");
    if (operands_line_up && shows_whole_node(im, leader))
        return site_in_place(leader);
    StreamOrder order = stream_order(im, leader);
    return (Site){leader, false, order, order.outer};
}

// The operand in the order of the site's stream. In place, it must be a uniform constant.
static const Value *site_arrange(Importer *im, const Site *site, const Value *operand) {
    if (site->in_place)
        return value_broadcast(im, constant_scalar(im, constant_at(operand, 0)),
                               DIMS(site->shape.channels));
    return value_in_order(im, value_broadcast(im, operand, site->leader->dims), &site->order);
}

static Node *site_stream(Importer *im, const Site *site, const Value *operand) {
    return site->in_place ? operand->node
                          : value_stream(im, site_arrange(im, site, operand), site->shape);
}

static Value *site_result(Importer *im, const Site *site, Node *node, int type) {
    const Value *leader = site->leader;
    const Value *view =
        site->in_place ? leader : value_from_order(im, node, type, leader->dims, &site->order);
    Value *result = value_copy(im, view);
    result->node = node;
    result->may_be_undefined = leader->may_be_undefined;
    result->type = type;
    return result;
}

static bool is_uniform(Importer *im, const Value *constant) {
    return !constant || constant_repeats(im, constant, 1);
}

static bool varies_by_channel_only(Importer *im, const Site *site, const Value *constant) {
    return !constant ||
           constant_repeats(im, site_arrange(im, site, constant), site->shape.channels);
}

// Stores the constant's value for each channel of the site, or `fallback` if it is NULL.
static void read_channels(Importer *im, const Site *site, const Value *constant, double fallback,
                          float **channels) {
    *channels = import_new_for_graph(im, float, site->shape.channels);
    if (constant)
        constant_to_floats(im, site_arrange(im, site, constant), site->shape.channels, *channels);
    for (int c = 0; !constant && c < site->shape.channels; c++)
        (*channels)[c] = (float)fallback;
}

static Node *add_affine(Importer *im, const Site *site, const Value *gain, const Value *bias) {
    Node *input = site_stream(im, site, site->leader);
    Node *node = import_add_node(im, &affine_operator, site->shape, &input, 1);
    Affine *affine = node->params;
    read_channels(im, site, gain, 1, &affine->gain);
    read_channels(im, site, bias, 0, &affine->bias);
    return node;
}

static const Value *broadcast_with(Importer *im, const Value *x, const Value *other) {
    return other ? value_broadcast(im, x, dims_broadcast(im, &x->dims, &other->dims)) : x;
}

static bool same_view(const Value *a, const Value *b) {
    return a->node && b->node && map_equal(a->map, b->map) &&
           shape_equal(a->node->shape, b->node->shape);
}

static const Value *add_elementwise(Importer *im, Combine combine, const Value *a, const Value *b,
                                    double gain_of_b) {
    a = broadcast_with(im, a, b);
    b = broadcast_with(im, b, a);
    Site site = site_for(im, stream_leader(a, b), same_view(a, b));
    Node *inputs[2];
    inputs[0] = site_stream(im, &site, a);
    inputs[1] = site_stream(im, &site, b);
    Node *node = import_add_node(im, &elementwise_operator, site.shape, inputs, 2);
    Elementwise *elementwise = node->params;
    elementwise->combine = combine;
    for (int i = 0; i < 2; i++) {
        read_channels(im, &site, NULL, i ? gain_of_b : 1, &elementwise->terms[i].gain);
        read_channels(im, &site, NULL, 0, &elementwise->terms[i].bias);
    }
    Value *result = site_result(im, &site, node, a->type);
    result->may_be_undefined = a->may_be_undefined || b->may_be_undefined;
    return result;
}

const Value *value_affine(Importer *im, const Value *x, const Value *gain, const Value *bias) {
    if (x->node) {
        x = broadcast_with(im, broadcast_with(im, x, gain), bias);
        Site site = site_for(im, x, is_uniform(im, gain) && is_uniform(im, bias));
        if (varies_by_channel_only(im, &site, gain) && varies_by_channel_only(im, &site, bias))
            return site_result(im, &site, add_affine(im, &site, gain, bias), x->type);
    }
    if (gain)
        x = x->node ? add_elementwise(im, COMBINE_MUL, x, gain, 1)
                    : fold_function(im, "Mul", x, gain, 0, 0);
    if (bias)
        x = x->node ? add_elementwise(im, COMBINE_ADD, x, bias, 1)
                    : fold_function(im, "Add", x, bias, 0, 0);
    return x;
}

const Value *value_scale(Importer *im, const Value *x, double gain) {
    return gain == 1 ? x : value_affine(im, x, constant_scalar(im, gain), NULL);
}

const Value *value_clamp(Importer *im, const Value *x, double low, double high) {
    if (isnan(low) || isnan(high) || low > FLT_MAX || high < -FLT_MAX)
        refuse(im, "one of its bounds is NaN or not finite");
    if (!x->node)
        return fold_function(im, "Min", fold_function(im, "Max", x, constant_scalar(im, low), 0, 0),
                             constant_scalar(im, high), 0, 0);
    // If the view is a crop that keeps most elements, as after a transposed convolution, clamp
    // before it: there the clamp fuses into the layer.
    bool crops =
        2 * value_size(x) > im->batch * shape_size(x->node->shape) && !map_has_padding(x->map);
    Site site = crops ? site_in_place(x) : site_for(im, x, true);
    Node *node = add_affine(im, &site, NULL, NULL);
    node->high = high < FLT_MAX ? (float)high : INFINITY;
    node->low = low > -FLT_MAX ? MIN((float)low, node->high) : -INFINITY;
    return site_result(im, &site, node, x->type);
}

const Value *value_combine(Importer *im, Combine combine, const Value *a, const Value *b) {
    static const char *const names[] = {
        [COMBINE_ADD] = "Add", [COMBINE_MUL] = "Mul", [COMBINE_MAX] = "Max", [COMBINE_MIN] = "Min"};
    if (!a->node && !b->node)
        return fold_function(im, names[combine], a, b, 0, 0);
    const Value *x = a->node ? a : b;
    const Value *other = a->node ? b : a;
    if (other->node)
        return add_elementwise(im, combine, a, b, 1);
    if (combine == COMBINE_ADD)
        return value_affine(im, x, NULL, other);
    if (combine == COMBINE_MUL)
        return value_affine(im, x, other, NULL);
    if (!is_uniform(im, other))
        return add_elementwise(im, combine, a, b, 1);
    double bound = constant_at(other, 0);
    x = combine == COMBINE_MAX ? value_clamp(im, x, bound, INFINITY)
                               : value_clamp(im, x, -INFINITY, bound);
    return broadcast_with(im, x, other);
}

static double finite_score(double score, double hidden) {
    return score < -FLT_MAX ? hidden : score;
}

const Value *value_with_finite_mask(Importer *im, const Value *value) {
    if (value->node || value_is_integer(value))
        return value;
    int64_t distinct = map_is_uniform(value->map) ? MIN(value_size(value), 1) : value_size(value);
    import_charge(im, distinct);
    for (int64_t i = 0; i < distinct; i++)
        if (constant_at(value, i) < -FLT_MAX)
            return constant_combine(im, finite_score, value->type, value,
                                    constant_scalar(im, HIDDEN_SCORE));
    return value;
}

const Value *value_add(Importer *im, const Value *a, const Value *b) {
    if (!a->node && !b->node)
        return value_combine(im, COMBINE_ADD, a, b);
    a = value_with_finite_mask(im, a);
    return value_combine(im, COMBINE_ADD, a, value_with_finite_mask(im, b));
}

const Value *value_subtract(Importer *im, const Value *a, const Value *b) {
    if (a->node && b->node)
        return add_elementwise(im, COMBINE_ADD, a, b, -1);
    if (b->node)
        return value_affine(im, b, constant_scalar(im, -1), a);
    return value_affine(im, a, NULL, value_scale(im, b, -1));
}

const Value *value_divide(Importer *im, const Value *a, const Value *b) {
    if (!a->node && !b->node)
        return fold_function(im, "Div", a, b, 0, 0);
    return value_combine(im, COMBINE_MUL, a, value_function(im, "Reciprocal", b, 0, 0));
}

// The steps of a formula that its last step can take as operands.
enum { STEP_X, STEP_NUMBER };

// Adds a lookup whose formula is x, then a constant if `number` is given, then `last`.
static const Value *add_lookup(Importer *im, const Value *x, const double *number,
                               FormulaStep last) {
    if (!isfinite(last.alpha) || !isfinite(last.beta) || (number && !isfinite(*number)))
        refuse(im, "one of its parameters is NaN or not finite");
    Site site = site_for(im, x, true);
    Node *input = site_stream(im, &site, x);
    Node *node = import_add_node(im, &lookup_operator, site.shape, &input, 1);
    Formula *formula = &((Lookup *)node->params)->formula;
    formula->steps = import_new_for_graph(im, FormulaStep, 3);
    formula->steps[formula->step_count++] = (FormulaStep){.function = scalar_function_find("x")};
    if (number)
        formula->steps[formula->step_count++] =
            (FormulaStep){.function = scalar_function_find("constant"), .alpha = *number};
    formula->steps[formula->step_count++] = last;
    static const char *const not_defined_everywhere[] = {
        "Acos", "Acosh", "Asin", "Atanh", "Log", "Log1p", "Pow", "Reciprocal", "Sqrt", NULL};
    Value *result = site_result(im, &site, node, x->type);
    result->may_be_undefined |= g_strv_contains(not_defined_everywhere, last.function->name);
    return result;
}

const Value *value_function(Importer *im, const char *name, const Value *x, double alpha,
                            double beta) {
    if (!x->node)
        return fold_function(im, name, x, x, alpha, beta);
    return add_lookup(im, x, NULL, (FormulaStep){function_named(im, name), {0}, alpha, beta});
}

const Value *value_function_of_two(Importer *im, const char *name, const Value *a, const Value *b) {
    if (!a->node && !b->node)
        return fold_function(im, name, a, b, 0, 0);
    const Value *x = a->node ? a : b;
    const Value *other = a->node ? b : a;
    if (other->node || !is_uniform(im, other))
        refuse(im, "one of its operands must be a single constant");
    double number = constant_at(other, 0);
    FormulaStep step = {.function = function_named(im, name),
                        .operands = {x == a ? STEP_X : STEP_NUMBER, x == a ? STEP_NUMBER : STEP_X}};
    return broadcast_with(im, add_lookup(im, x, &number, step), other);
}

static const Value *round_constant(Importer *im, const Value *x, const QuantizedLevels *levels) {
    double *results;
    Value *result = constant_new(im, TYPE_DOUBLE, x->dims, &results);
    int64_t size = value_size(x);
    float *scales = import_new(im, float, size);
    constant_to_floats(im, value_broadcast(im, levels->scale, x->dims), size, scales);
    const double *reals = constant_elements(im, x);
    const double *zeros = broadcast_elements(im, levels->zero, x->dims);
    for (int64_t i = 0; i < size; i++) {
        double ratio = as_type(x->type, reals[i] / scales[i]);
        double integer = round_as(levels->rounding, ratio) + zeros[i];
        results[i] = (CLAMP(integer, levels->low, levels->high) - zeros[i]) * scales[i];
    }
    result->buffer.scales = scales;
    return result;
}

static void set_quantizer(Importer *im, const Site *site, const QuantizedLevels *levels,
                          Node *node) {
    import_charge(im, site->shape.channels * (int64_t)(sizeof(double) + sizeof(int32_t)));
    Quantizer *quantizer = quantizer_new(site->shape.channels);
    node->quantizer = quantizer;
    quantizer->low = (int32_t)fmax(levels->low, INT32_MIN);
    quantizer->high = (int32_t)fmin(levels->high, INT32_MAX);
    quantizer->rounding = levels->rounding;
    const Value *scale = site_arrange(im, site, levels->scale);
    const Value *zero = site_arrange(im, site, levels->zero);
    for (int c = 0; c < site->shape.channels; c++) {
        quantizer->scale[c] = constant_at(scale, c);
        if (!(fabs(constant_at(zero, c)) <= 1 << MAX_BITS))
            refuse(im, "its zero point is out of range");
        quantizer->zero[c] = (int32_t)constant_at(zero, c);
    }
}

const Value *value_round_to_levels(Importer *im, const Value *x, const Value *gain,
                                   const Value *bias, const QuantizedLevels *levels) {
    const double *scales = constant_elements(im, levels->scale);
    for (int64_t i = 0, size = value_size(levels->scale); i < size; i++)
        if (!(scales[i] > 0 && scales[i] <= FLT_MAX))
            refuse(im, "its scale must be positive and finite");
    x = broadcast_with(im, broadcast_with(im, x, levels->scale), levels->zero);
    if (!x->node)
        return round_constant(im, value_affine(im, x, gain, bias), levels);
    const Value *constants[] = {gain, bias, levels->scale, levels->zero};
    bool uniform = true, by_channel = true;
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        uniform = uniform && is_uniform(im, constants[i]);
    Site site = site_for(im, x, uniform);
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        by_channel = by_channel && varies_by_channel_only(im, &site, constants[i]);
    if (!by_channel) {
        // A quantizer has one scale per channel, so make every element a channel.
        site.shape = shape_checked(im, 1, 1, shape_size(site.shape));
        for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
            if (!varies_by_channel_only(im, &site, constants[i]))
                refuse_interacting_samples(im);
    }
    Node *node = add_affine(im, &site, gain, bias);
    set_quantizer(im, &site, levels, node);
    return site_result(im, &site, node, TYPE_FLOAT);
}

static QuantizedLevels integers_of(Importer *im, int type, Rounding rounding) {
    return (QuantizedLevels){constant_scalar(im, 1), constant_scalar(im, 0), data_type(type)->low,
                             data_type(type)->high, rounding};
}

const Value *value_to_integers(Importer *im, const Value *x, int type) {
    QuantizedLevels integers = integers_of(im, type, ROUND_TOWARD_ZERO);
    return value_retype(im, value_round_to_levels(im, x, NULL, NULL, &integers), type);
}

const Value *value_true_integers(Importer *im, const Value *value) {
    if (!value->fake_quant)
        return value;
    if (value->fake_quant->is_dynamic)
        refuse(im, "it needs the integers of a DynamicQuantizeLinear, whose scale changes with "
                   "each sample; give the float model, or one from quantize_static");
    Value *real = value_copy(im, value);
    real->fake_quant = NULL;
    QuantizedLevels integers = integers_of(im, value->type, ROUND_HALF_EVEN);
    const Value *gain = value_function(im, "Reciprocal", value->fake_quant->scale, 0, 0);
    return value_retype(
        im, value_round_to_levels(im, real, gain, value->fake_quant->zero, &integers), value->type);
}
