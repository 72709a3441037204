// Nodes that stand for other nodes: calls of functions, and branches on constants. This is the only
// recursion in the importer, and it follows their nesting, which is limited.
#include "frontend/onnx/ops/control.h"

#include "frontend/onnx/limits.h"
#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/operators.h"

enum { DEFAULT_ATTRIBUTES_FIELD = 11 }; // the number of FunctionProto.attribute_proto
// Calls within calls multiply the nodes. At this charge for each, the budget ends that near the
// limit that holds for the nodes of a file.
enum { BODY_NODE_COST = IMPORT_BUDGET / MAX_NODES };

static const char *function_key(Importer *im, const char *domain, const char *name) {
    return import_text(im, "%s\n%s", text_or_empty(domain), text_or_empty(name));
}

void functions_index(Importer *im) {
    for (size_t i = 0; i < im->file->proto->n_functions; i++) {
        Onnx__FunctionProto *function = im->file->proto->functions[i];
        char *key = (char *)function_key(im, function->domain, function->name);
        g_hash_table_insert(im->functions, key,
                            g_hash_table_contains(im->functions, key) ? NULL : function);
    }
}

// Our onnx.proto is older than default values of attributes, so they arrive as unknown fields.
static bool has_default_attributes(const Onnx__FunctionProto *function) {
    for (unsigned i = 0; i < function->base.n_unknown_fields; i++)
        if (function->base.unknown_fields[i].tag == DEFAULT_ATTRIBUTES_FIELD)
            return true;
    return false;
}

// An attribute in a function's body may stand for one of the call. It then becomes a copy of that,
// or NULL if the call has none.
static Onnx__AttributeProto *bound_attribute(Importer *im, Onnx__AttributeProto *attribute) {
    if (!*text_or_empty(attribute->ref_attr_name))
        return attribute;
    import_charge(im, (int64_t)im->scope.call->n_attribute);
    const Onnx__AttributeProto *given = find_attribute(im->scope.call, attribute->ref_attr_name);
    if (!given && has_default_attributes(im->scope.function))
        refuse(im,
               "it relies on a default of its function; inline the functions with onnx.inliner");
    if (!given)
        return NULL;
    Onnx__AttributeProto *copy = import_new(im, Onnx__AttributeProto, 1);
    *copy = *given;
    copy->name = attribute->name;
    return copy;
}

// A node of a function's body as this call makes it.
static const Onnx__NodeProto *bound_node(Importer *im, const Onnx__NodeProto *node) {
    Onnx__NodeProto *copy = import_new(im, Onnx__NodeProto, 1);
    *copy = *node;
    copy->attribute = import_new(im, Onnx__AttributeProto *, (int64_t)node->n_attribute);
    copy->n_attribute = 0;
    for (size_t i = 0; i < node->n_attribute; i++) {
        Onnx__AttributeProto *attribute = bound_attribute(im, node->attribute[i]);
        if (attribute)
            copy->attribute[copy->n_attribute++] = attribute;
    }
    // Inputs that the call leaves out are the function's only tensors without a value.
    copy->input = import_new(im, char *, (int64_t)node->n_input);
    for (size_t i = 0; i < node->n_input; i++) {
        void *value;
        bool left_out =
            g_hash_table_lookup_extended(im->values, scoped(im, node->input[i]), NULL, &value) &&
            !value;
        copy->input[i] = left_out ? "" : node->input[i];
    }
    return copy;
}

void import_body(Importer *im, Onnx__NodeProto *const *nodes, size_t count) {
    const Onnx__NodeProto *outer = im->node;
    if (++im->scope.depth > MAX_NESTING)
        refuse(im, "functions and branches are nested deeper than the limit of %d", MAX_NESTING);
    for (size_t i = 0; i < count; i++) {
        import_charge(im, BODY_NODE_COST);
        operator_import(im, im->scope.call ? bound_node(im, nodes[i]) : nodes[i]);
    }
    im->scope.depth--;
    im->node = outer;
}

bool function_import(Importer *im) {
    const Onnx__NodeProto *call = im->node;
    void *found;
    if (!g_hash_table_lookup_extended(im->functions, function_key(im, call->domain, call->op_type),
                                      NULL, &found))
        return false;
    const Onnx__FunctionProto *function = found;
    if (!function)
        refuse(im, "its function is overloaded; inline the functions with onnx.inliner");
    if (call->n_input > function->n_input || call->n_output > function->n_output)
        refuse(im, "it has more inputs or outputs than its function");
    // A control character and the count of allocations make a prefix that nothing else has.
    Scope outer = im->scope;
    Scope inner = {function, call, import_text(im, "\1%u/", im->blocks->len), outer.depth};
    for (size_t i = 0; i < function->n_input; i++) {
        const Value *value = has_input(im, (int)i) ? input_as_is(im, (int)i) : NULL;
        im->scope = inner;
        import_charge(im, sizeof(Value));
        g_hash_table_insert(im->values, (char *)scoped(im, function->input[i]), (void *)value);
        im->scope = outer;
    }
    int64_t outer_opset = im->opset;
    int64_t own_opset = onnx_opset(function->opset_import, function->n_opset_import);
    if (own_opset)
        im->opset = own_opset;
    im->scope = inner;
    import_body(im, function->node, function->n_node);
    for (size_t i = 0; i < call->n_output; i++) {
        im->scope = inner;
        if (!g_hash_table_lookup(im->values, scoped(im, function->output[i])))
            refuse(im, "its function does not yield %s", quoted(im, function->output[i]));
        const Value *value = tensor_value(im, function->output[i]);
        im->scope = outer;
        set_output(im, (int)i, value);
    }
    im->scope = outer;
    im->opset = outer_opset;
    return true;
}

void add_initializers(Importer *im, const Onnx__GraphProto *graph) {
    for (size_t i = 0; i < graph->n_initializer; i++) {
        import_charge(im, sizeof(Value));
        g_hash_table_insert(im->initializers,
                            (char *)scoped(im, text_or_empty(graph->initializer[i]->name)),
                            graph->initializer[i]);
    }
}

static const Value *import_if(Importer *im) {
    if (g_hash_table_contains(im->computed,
                              scoped(im, im->node->n_input ? im->node->input[0] : "")) ||
        input_as_is(im, 0)->node)
        refuse(im, "its condition must be constant; if an input decides it, fix that input with "
                   "--input-value NAME=VALUE");
    const char *name = scalar_input(im, 0, "condition", 0) ? "then_branch" : "else_branch";
    require_attribute(im, name);
    const Onnx__GraphProto *branch = attribute(im, name, GRAPH)->g;
    if (!branch->n_output || branch->n_output != im->node->n_output)
        refuse(im, "its %s does not match its outputs", name);
    add_initializers(im, branch);
    import_body(im, branch->node, branch->n_node);
    for (size_t i = 1; i < branch->n_output; i++)
        set_output(im, (int)i, tensor_value(im, text_or_empty(branch->output[i]->name)));
    return tensor_value(im, text_or_empty(branch->output[0]->name));
}

const OperatorFamily control_family = {
    "Control",
    (const OnnxOperator[]){
        {"If", import_if, 1, "else_branch then_branch", .note = "constant condition"},
        {0},
    },
};
