#include "frontend/onnx/ops/tools/finn_types.h"

#include "base/range.h"
#include "frontend/onnx/ops/computing.h"

#include <math.h>

// The integers of a type such as "UINT4", or an empty range for any type but the narrow integers.
static Range integers_of_type(const char *name) {
    if (g_str_equal(name, "BINARY"))
        return (Range){0, 1};
    if (g_str_equal(name, "BIPOLAR") || g_str_equal(name, "TERNARY"))
        return (Range){-1, 1};
    bool is_unsigned = *name == 'U';
    gint64 bits;
    if (!g_str_has_prefix(name + is_unsigned, "INT") ||
        !g_ascii_string_to_signed(name + is_unsigned + strlen("INT"), 10, 1, MAX_BITS, &bits, NULL))
        return EMPTY_RANGE;
    double low = is_unsigned ? 0 : -ldexp(1, (int)bits - 1);
    return (Range){low, low + ldexp(1, (int)bits) - 1};
}

static Range noted_integers(const Onnx__TensorAnnotation *note) {
    for (size_t i = 0; i < note->n_quant_parameter_tensor_names; i++) {
        const Onnx__StringStringEntryProto *entry = note->quant_parameter_tensor_names[i];
        if (g_strcmp0(entry->key, "finn_datatype") == 0)
            return integers_of_type(text_or_empty(entry->value));
    }
    return EMPTY_RANGE;
}

// Transformations leave stale notes behind, which must not change a constant.
static bool holds_only(Importer *im, const Value *constant, Range integers) {
    const double *elements = constant_elements(im, constant);
    for (int64_t i = 0, size = value_size(constant); i < size; i++)
        if (elements[i] != rint(range_nearest(integers, elements[i])))
            return false;
    return true;
}

void apply_finn_types(Importer *im) {
    const Onnx__GraphProto *graph = im->file->proto->graph;
    for (size_t i = 0; i < graph->n_quantization_annotation; i++) {
        const char *name = text_or_empty(graph->quantization_annotation[i]->tensor_name);
        Range integers = noted_integers(graph->quantization_annotation[i]);
        bool exists =
            g_hash_table_lookup(im->values, name) || g_hash_table_contains(im->initializers, name);
        if (integers.low > integers.high || !exists)
            continue;
        const Value *x = tensor_value(im, name);
        if (x->type != TYPE_FLOAT || (!x->node && !holds_only(im, x, integers)))
            continue;
        QuantizedLevels levels = {constant_scalar(im, 1), constant_scalar(im, 0), integers.low,
                                  integers.high, ROUND_HALF_EVEN};
        im->step_name = name;
        x = value_retype(im, value_round_to_levels(im, x, NULL, NULL, &levels), TYPE_FLOAT);
        g_hash_table_insert(im->values, (char *)name, (void *)x);
    }
}
