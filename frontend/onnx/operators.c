#include "frontend/onnx/operators.h"

#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/ops/control.h"
#include "frontend/onnx/remedies.h"

#define FAMILIES(ROW)                                                                              \
    ROW(convolution_family)                                                                        \
    ROW(dense_family)                                                                              \
    ROW(recurrent_family)                                                                          \
    ROW(einsum_family)                                                                             \
    ROW(attention_family)                                                                          \
    ROW(pooling_family)                                                                            \
    ROW(reduction_family)                                                                          \
    ROW(top_k_family)                                                                              \
    ROW(normalization_family)                                                                      \
    ROW(binary_family)                                                                             \
    ROW(logic_family)                                                                              \
    ROW(pointwise_family)                                                                          \
    ROW(movement_family)                                                                           \
    ROW(indexing_family)                                                                           \
    ROW(resize_family)                                                                             \
    ROW(quantized_family)                                                                          \
    ROW(qonnx_family)                                                                              \
    ROW(finn_family)                                                                               \
    ROW(runtime_fused_family)                                                                      \
    ROW(runtime_transformer_family)                                                                \
    ROW(runtime_dynamic_family)                                                                    \
    ROW(scikit_family)                                                                             \
    ROW(constant_family)                                                                           \
    ROW(loop_family)                                                                               \
    ROW(control_family)

#define DECLARE(family) extern const OperatorFamily family;
FAMILIES(DECLARE)

#define ADDRESS(family) &(family),
static const OperatorFamily *const families[] = {FAMILIES(ADDRESS) NULL};

Domain domain_of(const char *name) {
    static const char *const qonnx[] = {"qonnx.custom_op.general", "qonnx.custom_ops.general",
                                        "finn.custom_op.general", "onnx.brevitas", NULL};
    if (!name || !*name || g_str_equal(name, "ai.onnx"))
        return DOMAIN_ONNX;
    if (g_str_equal(name, "com.microsoft"))
        return DOMAIN_MICROSOFT;
    if (g_str_equal(name, "ai.onnx.ml"))
        return DOMAIN_ML;
    if (g_str_equal(name, "qonnx.custom_op.channels_last"))
        return DOMAIN_CHANNELS_LAST;
    return g_strv_contains(qonnx, name) ? DOMAIN_QONNX : DOMAIN_OTHER;
}

int64_t onnx_opset(Onnx__OperatorSetIdProto *const *imports, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (domain_of(imports[i]->domain) == DOMAIN_ONNX)
            return imports[i]->version;
    return 0;
}

static const OnnxOperator *find_row(Domain domain, const char *name) {
    for (const OperatorFamily *const *family = families; *family; family++)
        for (const OnnxOperator *row = (*family)->rows; row->name; row++)
            if (row->domain == domain && g_strcmp0(row->name, name) == 0)
                return row;
    return NULL;
}

const OnnxOperator *operator_row(const Onnx__NodeProto *node) {
    Domain domain = domain_of(node->domain);
    const OnnxOperator *row = find_row(domain, node->op_type);
    // Older exports of Brevitas and FINN leave the domain of their operators empty.
    return !row && domain == DOMAIN_ONNX ? find_row(DOMAIN_QONNX, node->op_type) : row;
}

static void check_attributes(Importer *im) {
    for (size_t i = 0; i < im->node->n_attribute; i++) {
        const char *name = im->node->attribute[i]->name;
        if (word_index(im->row->attributes, name) < 0)
            refuse(im, "its attribute %s is not understood; export the model without it",
                   quoted(im, name));
        for (size_t j = 0; j < i; j++)
            if (g_str_equal(name, im->node->attribute[j]->name))
                refuse(im, "it has the attribute %s twice", quoted(im, name));
    }
}

void operator_import(Importer *im, const Onnx__NodeProto *node) {
    im->node = node;
    im->row = operator_row(node);
    if (!im->row && function_import(im))
        return;
    if (!im->row) {
        const char *domain = "";
        if (domain_of(node->domain) != DOMAIN_ONNX)
            domain = import_text(im, " of the domain %s", quoted(im, node->domain));
        refuse(im, "this operator%s is not supported; %s", domain, remedy_for(node));
    }
    check_attributes(im);
    if (input_count(im) > im->row->max_inputs)
        refuse(im, "it has %d inputs, but takes at most %d", input_count(im), im->row->max_inputs);
    set_output(im, 0, im->row->import(im));
}

// Neighbouring rows with the same note share a line.
static void append_family(GString *page, const OperatorFamily *family) {
    g_string_append_printf(page, "\n### %s\n\n| operators | notes |\n|---|---|\n", family->title);
    bool line_is_open = false;
    for (const OnnxOperator *row = family->rows; row->name; row++) {
        g_string_append_printf(page, "%s`%s%s`", line_is_open ? ", " : "| ",
                               row->domain == DOMAIN_MICROSOFT ? "com.microsoft." : "", row->name);
        line_is_open = row[1].name && g_strcmp0(row->note, row[1].note) == 0;
        if (!line_is_open)
            g_string_append_printf(page, " | %s |\n", text_or_empty(row->note));
    }
}

char *onnx_operator_tables(void) {
    GString *page = g_string_new(NULL);
    for (const OperatorFamily *const *family = families; *family; family++)
        append_family(page, *family);
    return g_string_free(page, FALSE);
}
