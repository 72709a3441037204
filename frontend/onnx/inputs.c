#include "frontend/onnx/inputs.h"

#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/operators.h"

#include <math.h>

const Onnx__TypeProto__Tensor *declared_tensor(const Onnx__ValueInfoProto *proto) {
    const Onnx__TypeProto *type = proto->type;
    return type && type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE ? type->tensor_type
                                                                           : NULL;
}

GHashTable *initializer_names(const Onnx__GraphProto *graph) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < graph->n_initializer; i++)
        g_hash_table_add(names, (char *)text_or_empty(graph->initializer[i]->name));
    return names;
}

// A free first axis is the batch, and is taken as 1.
static Dims declared_dims(const Onnx__ValueInfoProto *proto) {
    const Onnx__TypeProto__Tensor *tensor = declared_tensor(proto);
    if (!tensor || !tensor->shape || tensor->shape->n_dim > MAX_RANK)
        return (Dims){.rank = -1};
    Dims dims = {.rank = (int)tensor->shape->n_dim};
    for (int axis = 0; axis < dims.rank; axis++) {
        const Onnx__TensorShapeProto__Dimension *dim = tensor->shape->dim[axis];
        bool fixed = dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE &&
                     dim->dim_value > 0;
        if (fixed)
            dims.sizes[axis] = dim->dim_value;
        else if (axis == 0)
            dims.sizes[axis] = 1;
    }
    return dims;
}

static bool parse_dims(const char *text, Dims *dims) {
    g_auto(GStrv) sizes = g_strsplit_set(text, "xX,", -1);
    *dims = (Dims){0};
    for (char **size = sizes; *size; size++) {
        gint64 number;
        if (dims->rank == MAX_RANK ||
            !g_ascii_string_to_signed(g_strstrip(*size), 10, 1, INT64_MAX, &number, NULL))
            return false;
        dims->sizes[dims->rank++] = number;
    }
    return dims->rank > 0;
}

static bool set_dims(ModelInput *input, Dims dims, GError **error) {
    int rank = input->dims.rank;
    if (rank >= 0 && dims.rank != rank)
        return fail_usage(error,
                          "--input-shape: input '%s' has %d axes, its batch included, not %d",
                          input->name, rank, dims.rank);
    // The file's reshapes may count on its batch, and the design takes one sample either way.
    if (rank > 1 && dims.sizes[0] == 1)
        dims.sizes[0] = input->dims.sizes[0];
    input->dims = dims;
    return true;
}

// Without a name, the only input. NULL if there is no such input.
static ModelInput *find_input(GArray *inputs, const char *name) {
    ModelInput *found = NULL;
    int count = 0;
    for (guint i = 0; i < inputs->len; i++) {
        ModelInput *input = &g_array_index(inputs, ModelInput, i);
        if (name ? g_str_equal(name, input->name) : input_is_port(input)) {
            found = input;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static char *input_names(const GArray *inputs) {
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < inputs->len; i++)
        g_string_append_printf(names, "%s'%s'", i ? ", " : "",
                               g_array_index(inputs, ModelInput, i).name);
    return g_string_free(names, FALSE);
}

static bool apply_shape(GArray *inputs, const char *option, GError **error) {
    const char *equals = strrchr(option, '=');
    Dims dims;
    if (!parse_dims(equals ? equals + 1 : option, &dims))
        return fail_usage(error, "--input-shape: '%s' is not a shape like [NAME=]1x3x224x224",
                          option);
    g_autofree char *name = equals ? g_strndup(option, equals - option) : NULL;
    ModelInput *input = find_input(inputs, name);
    if (input)
        return set_dims(input, dims, error);
    g_autofree char *names = input_names(inputs);
    return fail_usage(error, "--input-shape: '%s' must begin with NAME= for one of the inputs %s",
                      option, names);
}

GArray *parse_input_value(const char *text) {
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
    for (char **word = words; *word; word++) {
        char *end;
        double number = g_ascii_strtod(g_strstrip(*word), &end);
        if (g_ascii_strcasecmp(*word, "true") == 0 || g_ascii_strcasecmp(*word, "false") == 0)
            number = g_ascii_tolower(**word) == 't';
        else if (end == *word || *end || !isfinite(number))
            return NULL;
        g_array_append_val(numbers, number);
    }
    return numbers->len ? g_steal_pointer(&numbers) : NULL;
}

static bool apply_value(GArray *inputs, const char *option, GError **error) {
    const char *equals = strrchr(option, '=');
    g_autoptr(GArray) numbers = equals ? parse_input_value(equals + 1) : NULL;
    if (!numbers)
        return fail_usage(error, "--input-value: '%s' is not like NAME=16000 or NAME=1,0.5,2",
                          option);
    g_autofree char *name = g_strndup(option, equals - option);
    g_autofree char *names = input_names(inputs);
    ModelInput *input = find_input(inputs, name);
    if (!input)
        return fail_usage(error, "--input-value: '%s' is not one of the inputs %s", name, names);
    input->value = equals + 1;
    return true;
}

// node_order_new has checked the form of the option.
static bool apply_state(GArray *inputs, const NodeOrder *order, const char *option,
                        GError **error) {
    const char *name = strchr(option, '=') + 1;
    g_autofree char *names = input_names(inputs);
    ModelInput *input = find_input(inputs, name);
    if (!input)
        return fail_usage(error, "--state: '%s' is not one of the inputs %s", name, names);
    if (input->value)
        return fail_usage(error, "the input '%s' has both --state and --input-value", name);
    input->state_output = g_hash_table_lookup(order->states, name);
    return true;
}

// A tensor whose axes are still those of an input, in some order.
typedef struct {
    ModelInput *input;
    int axes[MAX_RANK]; // the input's axis for each of the tensor's
} TracedAxes;

// Follows the axes through a Transpose. Returns false if its `perm` is absent or no permutation.
static bool permute(TracedAxes *traced, const Onnx__NodeProto *node) {
    const Onnx__AttributeProto *perm = find_attribute(node, "perm");
    int rank = traced->input->dims.rank;
    TracedAxes before = *traced;
    unsigned seen = 0;
    for (int axis = 0; perm && perm->n_ints == (size_t)rank && axis < rank; axis++)
        if (perm->ints[axis] >= 0 && perm->ints[axis] < rank) {
            traced->axes[axis] = before.axes[perm->ints[axis]];
            seen |= 1U << perm->ints[axis];
        }
    return rank > 0 && seen == (1U << rank) - 1;
}

// Follows each input through element-wise operators and transposes to the first operator that takes
// it as an image, such as Conv. A wrong answer costs a reordering in hardware, but never changes
// the result.
static void find_images(GArray *inputs, const NodeOrder *order) {
    g_autoptr(GHashTable) traced_by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < inputs->len; i++) {
        TracedAxes traced = {.input = &g_array_index(inputs, ModelInput, i)};
        for (int axis = 0; axis < MAX_RANK; axis++)
            traced.input->axes[axis] = traced.axes[axis] = axis;
        g_hash_table_insert(traced_by_name, (char *)traced.input->name,
                            g_memdup2(&traced, sizeof traced));
    }
    for (guint n = 0; n < order->nodes->len; n++) {
        const OrderedNode *node = order->nodes->pdata[n];
        const OnnxOperator *row = operator_row(node->proto);
        AxisRole role = node->ignored || !row ? AXES_STAY : row->axes;
        const TracedAxes *found = NULL;
        for (guint i = 0; i < node->reads->len && !found; i++)
            found = g_hash_table_lookup(traced_by_name, node->reads->pdata[i]);
        if (!found || found->input->is_image)
            continue;
        TracedAxes traced = *found;
        const Onnx__AttributeProto *channels_last = find_attribute(node->proto, "channels_last");
        if (role == AXES_ARE_IMAGE && !(channels_last && channels_last->i) && traced.axes[0] == 0) {
            traced.input->is_image = traced.input->dims.rank > 2;
            memcpy(traced.input->axes, traced.axes, sizeof traced.axes);
        }
        if (role == AXES_STAY || (role == AXES_PERMUTE && permute(&traced, node->proto)))
            for (size_t i = 0; i < node->proto->n_output; i++)
                g_hash_table_insert(traced_by_name, node->proto->output[i],
                                    g_memdup2(&traced, sizeof traced));
    }
}

// Without such an operator, a tensor that looks like NCHW with few channels is still an image.
static void guess_image(ModelInput *input) {
    enum { MOST_COLOURS = 4 };
    const int64_t *sizes = input->dims.sizes;
    if (input->dims.rank == 4 && sizes[1] <= MOST_COLOURS && sizes[1] < sizes[3])
        input->is_image = true;
}

GArray *model_inputs(const Onnx__GraphProto *graph, const NodeOrder *order,
                     const ImportOptions *options, GError **error) {
    g_autoptr(GHashTable) taken = initializer_names(graph);
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(ModelInput));
    for (size_t i = 0; i < graph->n_input; i++) {
        ModelInput input = {.proto = graph->input[i],
                            .name = text_or_empty(graph->input[i]->name),
                            .dims = declared_dims(graph->input[i])};
        if (g_hash_table_add(taken, (char *)input.name))
            g_array_append_val(inputs, input);
    }
    for (char **value = options->input_values; value && *value; value++)
        if (!apply_value(inputs, *value, error))
            return NULL;
    for (char **state = options->states; state && *state; state++)
        if (!apply_state(inputs, order, *state, error))
            return NULL;
    for (char **shape = options->input_shapes; shape && *shape; shape++)
        if (!apply_shape(inputs, *shape, error))
            return NULL;
    guint kept = 0;
    for (guint i = 0; i < inputs->len; i++)
        if (g_hash_table_contains(order->needed, g_array_index(inputs, ModelInput, i).name))
            g_array_index(inputs, ModelInput, kept++) = g_array_index(inputs, ModelInput, i);
    g_array_set_size(inputs, kept);
    find_images(inputs, order);
    for (guint i = 0; i < kept; i++)
        guess_image(&g_array_index(inputs, ModelInput, i));
    return g_steal_pointer(&inputs);
}

int64_t common_batch(const GArray *inputs) {
    int64_t batch = 0;
    for (guint i = 0; i < inputs->len; i++) {
        const ModelInput *input = &g_array_index(inputs, ModelInput, i);
        const Dims *dims = &input->dims;
        if (input->value)
            continue;
        if (input->state_output || dims->rank < 1 || (batch && dims->sizes[0] != batch))
            return 1;
        batch = dims->sizes[0];
    }
    return MAX(batch, 1);
}
