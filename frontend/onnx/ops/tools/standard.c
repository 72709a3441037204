#include "frontend/onnx/ops/tools/standard.h"

#include "frontend/onnx/node_order.h"
#include "frontend/onnx/operators.h"

const OnnxOperator *standard_row(const char *name) {
    return operator_row(&(Onnx__NodeProto){.op_type = (char *)name});
}

const Value *import_as(Importer *im, const char *name, const Value *const *inputs, int count) {
    const Onnx__NodeProto *own_node = im->node;
    const OnnxOperator *own_row = im->row;
    Onnx__NodeProto *node = import_new(im, Onnx__NodeProto, 1);
    *node = *own_node;
    node->op_type = (char *)name;
    node->n_input = count;
    node->input = import_new(im, char *, count);
    for (int i = 0; i < count; i++) {
        node->input[i] = "";
        if (!inputs[i])
            continue;
        node->input[i] = (char *)import_text(im, "%s~input%d", layer_name(own_node), i + 1);
        g_hash_table_insert(im->values, (char *)scoped(im, node->input[i]), (void *)inputs[i]);
    }
    im->node = node;
    im->row = standard_row(name);
    const Value *result = im->row->import(im);
    im->node = own_node;
    im->row = own_row;
    return result;
}

const Value *optional_input(Importer *im, int index) {
    return has_input(im, index) ? input(im, index) : NULL;
}

const Value *plus_input(Importer *im, const Value *x, int index) {
    return has_input(im, index) ? value_combine(im, COMBINE_ADD, x, input(im, index)) : x;
}

const Value *floats_attribute(Importer *im, const char *name) {
    const Onnx__AttributeProto *found = attribute(im, name, FLOATS);
    if (!found || !found->n_floats)
        return NULL;
    return constant_from_buffer(im, TYPE_FLOAT, DIMS((int64_t)found->n_floats),
                                (Buffer){TYPE_FLOAT, found->floats, NULL});
}

const Value *to_channels_first(Importer *im, const Value *x) {
    return x->dims.rank > 2 ? value_move_axis(im, x, x->dims.rank - 1, 1) : x;
}

const Value *to_channels_last(Importer *im, const Value *x) {
    return x->dims.rank > 2 ? value_move_axis(im, x, 1, x->dims.rank - 1) : x;
}
