#include "frontend/onnx/ports.h"

#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/remedies.h"
#include "frontend/onnx/sequences/state.h"
#include "frontend/onnx/values/arithmetic.h"
#include "ir/ops/input.h"

#include <math.h>

// Whether a port can describe the map: it has strides only, and reaches each element of the node
// exactly once. Its digits then have the strides 1, size, size * size and so on, in some order.
static bool fits_port_layout(IndexMap map, const Node *node) {
    int64_t covered = 1;
    for (int pass = 0; pass < map.count; pass++)
        for (int i = 0; i < map.count; i++)
            if (map.digits[i].stride == covered)
                covered *= map.digits[i].size;
    return map_is_strided(map) && map.count <= MAX_RANK && covered == map_size(map) &&
           covered == shape_size(node->shape);
}

// The nearest type that a port can have.
static ElementType port_type(int type) {
    if (!data_type(type)->is_integer)
        return type == TYPE_BFLOAT16 ? TYPE_FLOAT : type;
    if (data_type(type)->bits < 8)
        return data_type(type)->low < 0 ? TYPE_INT8 : TYPE_UINT8;
    return type == TYPE_UINT32 || type == TYPE_UINT64 ? TYPE_INT64 : type;
}

static void add_port(Importer *im, GPtrArray *ports, const char *name, const Value *value) {
    IndexMap map = value_sample_map(im, value);
    const Dims *dims = &value->dims;
    if (im->batch > 1 && (!dims->rank || dims->sizes[0] % im->batch))
        refuse_interacting_samples(im);
    Port *port = graph_add_port(ports, import_keep(im, g_utf8_make_valid(name, -1)), value->node);
    port->type = port_type(value->type);
    port->rank = 0;
    // The first axis is left out if it only counts the samples.
    if (dims->rank > 0 && dims->sizes[0] != im->batch)
        port->dims[port->rank++] = dims->sizes[0] / im->batch;
    for (int axis = 1; axis < dims->rank; axis++)
        port->dims[port->rank++] = dims->sizes[axis];
    port->layout_rank = MAX(map.count, 1);
    for (int i = 0; i < port->layout_rank; i++) {
        Digit digit = map.count ? map.digits[map.count - 1 - i] : (Digit){1, 1, NULL};
        port->layout_dims[i] = digit.size;
        port->layout_strides[i] = digit.stride;
    }
}

static const Value *swap_axes(Importer *im, const Value *value, int first, int second) {
    int order[MAX_DIGITS] = {0};
    for (int axis = 0; axis < value->dims.rank; axis++)
        order[axis] = axis;
    order[first] = second;
    order[second] = first;
    return value_transpose(im, value, order);
}

static int input_type(Importer *im, const ModelInput *input) {
    const Onnx__TypeProto__Tensor *tensor = declared_tensor(input->proto);
    if (!tensor || !data_type(tensor->elem_type) || tensor->elem_type == TYPE_BFLOAT16)
        refuse(im, "it is not a tensor of a supported type%s%s", tensor ? ", but of " : "",
               tensor ? data_type_name(tensor->elem_type) : "");
    return tensor->elem_type;
}

static void require_known_size(Importer *im, const ModelInput *input) {
    bool known = input->dims.rank >= 0;
    GString *pattern = g_string_new(known ? NULL : "1x3x224x224");
    for (int axis = 0; axis < input->dims.rank; axis++) {
        int64_t size = input->dims.sizes[axis];
        known = known && size;
        g_string_append(pattern, axis ? "x" : "");
        g_string_append(pattern, size ? import_text(im, "%" G_GINT64_FORMAT, size) : "?");
    }
    const char *shape = import_keep(im, g_string_free(pattern, FALSE));
    // Hugging Face's exporters call the cache past_key_values, and ONNX Runtime's past_0 and so on.
    if (!known && g_str_has_prefix(input->name, "past"))
        refuse(im,
               "its size is free, as that of a cache of keys and values: " GROWING_CACHE_REMEDY
               ". If it is none, give its size as in --input-shape %s=%s",
               quoted(im, input->name), shape);
    if (!known)
        refuse(im,
               "hardware needs its size, which the file leaves free; give it as in "
               "--input-shape %s=%s",
               quoted(im, input->name), shape);
}

// The model's axes in the order of the stream. An image has its channels last.
static void input_order(const Importer *im, const ModelInput *input, int *order) {
    int rank = input->dims.rank;
    for (int place = 0; place < rank; place++)
        order[place] = place;
    if (!input->is_image)
        return;
    for (int place = 1; place < rank - 1; place++)
        order[place] = input->axes[place + 1];
    order[rank - 1] = input->axes[1];
    if (rank == 4 && im->options->transpose) {
        order[1] = input->axes[3];
        order[2] = input->axes[2];
    }
}

// The last axis of `streamed` is the channels, the one before it the columns, and the rest rows.
static Shape input_shape(Importer *im, const ModelInput *input, const Dims *streamed) {
    int64_t size = dims_check(im, &input->dims) / im->batch;
    int rank = streamed->rank;
    int sample_rank = im->batch > 1 ? rank - 1 : rank;
    int64_t channels = sample_rank > 0 ? streamed->sizes[rank - 1] : 1;
    // A 1-D signal is one row, or one column if the graph is transposed.
    bool is_column = input->is_image && rank == 3 && im->options->transpose;
    int64_t width = sample_rank > 1 && !is_column ? streamed->sizes[rank - 2] : 1;
    return shape_checked(im, size / (width * channels), width, channels);
}

// One number serves for all elements. If the file gives no shape, the numbers do.
static const Value *given_value(Importer *im, ModelInput input, int type) {
    GArray *parsed = parse_input_value(input.value);
    int64_t count = parsed->len;
    const double *numbers = import_keep(im, g_array_free(parsed, FALSE));
    if (input.dims.rank < 0)
        input.dims = count == 1 ? (Dims){0} : DIMS(count);
    require_known_size(im, &input);
    if (count != 1 && count != dims_check(im, &input.dims))
        refuse(im, "its shape is %s, so --input-value needs one number or as many as that holds",
               shape_in_words(im, &input.dims));
    const DataType *limits = data_type(type);
    for (int64_t i = 0; limits->is_integer && i < count; i++)
        if (numbers[i] != CLAMP(trunc(numbers[i]), limits->low, limits->high))
            refuse(im, "its type %s cannot hold the --input-value %g", limits->name, numbers[i]);
    const Value *given = constant_from_buffer(im, type, count == 1 ? (Dims){0} : input.dims,
                                              (Buffer){TYPE_DOUBLE, numbers, NULL});
    return value_broadcast(im, given, input.dims);
}

void add_input_port(Importer *im, const ModelInput *input) {
    int type = input_type(im, input);
    if (input->value) {
        g_hash_table_insert(im->values, (char *)input->name, (void *)given_value(im, *input, type));
        return;
    }
    require_known_size(im, input);
    int rank = input->dims.rank;
    int order[MAX_DIGITS] = {0}, places[MAX_DIGITS] = {0};
    input_order(im, input, order);
    Dims streamed = input->dims;
    for (int place = 0; place < rank; place++) {
        streamed.sizes[place] = input->dims.sizes[order[place]];
        places[order[place]] = place;
    }
    Shape shape = input_shape(im, input, &streamed);
    Node *node = input->state_output ? add_state_feedback(im, shape)
                                     : import_add_node(im, &input_operator, shape, NULL, 0);

    const Value *value = value_transpose(im, value_of_node(im, node, type, streamed), places);
    g_hash_table_insert(im->values, (char *)input->name, (void *)value);
    if (input->state_output)
        return;
    if (input->is_image && rank == 4 && im->options->transpose)
        value = swap_axes(im, value, input->axes[2], input->axes[3]);
    add_port(im, im->graph->inputs, input->name, value);
}

// Swaps the rows and columns of an output with four axes. It is NHWC if its last axis is the
// channels of its node, and otherwise NCHW.
static const Value *swap_output_sides(Importer *im, const Value *value) {
    int64_t last = value->dims.sizes[3];
    bool channels_last = last > 1
                             ? last == value->node->shape.channels && map_at(value->map, 1) == 1
                             : value->node->shape.channels == 1 && value->dims.sizes[1] > 1;
    return swap_axes(im, value, 2, channels_last ? 1 : 3);
}

void add_output_port(Importer *im, const char *name) {
    const Value *value = value_true_integers(im, tensor_value(im, name));
    if (!value->node || !fits_port_layout(value_sample_map(im, value), value->node))
        value = value_materialized(im, value);
    if (value->dims.rank == 4 && im->options->transpose)
        value = swap_output_sides(im, value);
    if (!fits_port_layout(value_sample_map(im, value), value->node)) {
        // Strides cannot describe it, so the hardware itself puts it into the model's order.
        Shape row = shape_checked(im, 1, value_size(value) / im->batch, 1);
        value = value_of_node(im, value_stream(im, value, row), value->type, value->dims);
    }
    add_port(im, im->graph->outputs, name, value);
}
