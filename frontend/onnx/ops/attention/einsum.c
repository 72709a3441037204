// Einsum, as transposes and sums, and a matrix product for each operand after the first.
#include "frontend/onnx/ops/computing.h"

// A label is a letter, or for an axis that an ellipsis stands for, its place from the ellipsis'
// end.
enum { LABELS = 128 };

typedef struct {
    int count;
    char at[MAX_DIGITS + 1]; // ends with 0, which is no label
} Labels;

typedef struct {
    const Value *value;
    Labels labels; // one for each axis
} Factor;

static int label_place(const Labels *labels, char label) {
    const char *found = strchr(labels->at, label);
    return found ? (int)(found - labels->at) : -1;
}

static bool has_label(const Labels *labels, char label) {
    return label_place(labels, label) >= 0;
}

static void append_label(Importer *im, Labels *labels, char label) {
    if (labels->count == MAX_RANK)
        refuse(im, "its equation has a tensor of more than %d axes", MAX_RANK);
    labels->at[labels->count++] = label;
}

static _Noreturn void refuse_equation(Importer *im) {
    refuse(im, "its equation does not suit its inputs");
}

static int count_letters(const char *term) {
    int letters = 0;
    for (; *term; term++)
        letters += g_ascii_isalpha(*term);
    return letters;
}

static Labels parse_term(Importer *im, const char *term, int ellipsis_axes) {
    Labels labels = {0};
    for (const char *c = term; *c; c++) {
        if (g_ascii_isalpha(*c)) {
            append_label(im, &labels, *c);
        } else if (g_str_has_prefix(c, "...") && !strchr(c + 3, '.')) {
            for (int place = ellipsis_axes; place > 0; place--)
                append_label(im, &labels, (char)place);
            c += 2;
        } else if (*c != ' ') {
            refuse_equation(im);
        }
    }
    return labels;
}

// Without an arrow, the result has the ellipsis and then the letters that occur once, sorted.
static Labels implicit_result(Importer *im, const int *uses, int ellipsis_axes) {
    Labels labels = parse_term(im, "...", ellipsis_axes);
    for (int label = 'A'; label < LABELS; label++)
        if (uses[label] == 1)
            append_label(im, &labels, (char)label);
    return labels;
}

// The factor's axes in the order of `labels`, with an axis of size 1 for each that it lacks. Any
// that `labels` lacks must have size 1.
static const Value *arranged(Importer *im, Factor factor, const Labels *labels) {
    int order[MAX_DIGITS] = {0};
    int count = 0;
    Dims dims = {.rank = labels->count};
    for (int i = 0; i < labels->count; i++) {
        int axis = label_place(&factor.labels, labels->at[i]);
        dims.sizes[i] = axis < 0 ? 1 : factor.value->dims.sizes[axis];
        if (axis >= 0)
            order[count++] = axis;
    }
    for (int axis = 0; axis < factor.labels.count; axis++)
        if (!has_label(labels, factor.labels.at[axis]))
            order[count++] = axis;
    return value_reshape(im, value_transpose(im, factor.value, order), dims);
}

// Two axes with one label become their diagonal, as the last axis.
static Factor take_diagonal(Importer *im, Factor factor, int first, int second) {
    int last = factor.labels.count - 1;
    int64_t size = factor.value->dims.sizes[first];
    if (factor.value->dims.sizes[second] != size)
        refuse_equation(im);
    const Value *x = value_move_axis(im, factor.value, second, last);
    x = value_move_axis(im, x, first, last);
    Dims dims = x->dims;
    dims.sizes[--dims.rank - 1] *= size;
    Factor result = {value_slice(im, value_reshape(im, x, dims), last - 1, 0, size, size + 1), {0}};
    for (int axis = 0; axis <= last; axis++)
        if (axis != first && axis != second)
            append_label(im, &result.labels, factor.labels.at[axis]);
    append_label(im, &result.labels, factor.labels.at[first]);
    return result;
}

static Factor without_repeated_labels(Importer *im, Factor factor) {
    for (int axis = 0; axis < factor.labels.count; axis++) {
        int first = label_place(&factor.labels, factor.labels.at[axis]);
        if (first < axis)
            return without_repeated_labels(im, take_diagonal(im, factor, first, axis));
    }
    return factor;
}

// Sums over the axes that nothing else has, and drops all axes of size 1, so that those broadcast.
static Factor reduced(Importer *im, Factor factor, const int *uses, const Labels *partner) {
    unsigned axes = 0;
    Labels kept = {0};
    for (int axis = 0; axis < factor.labels.count; axis++) {
        char label = factor.labels.at[axis];
        if (!uses[(int)label] && !has_label(partner, label))
            axes |= 1U << axis;
        else if (factor.value->dims.sizes[axis] > 1)
            append_label(im, &kept, label);
    }
    factor.value = reduce(im, REDUCE_SUM, factor.value, axes);
    return (Factor){arranged(im, factor, &kept), kept};
}

// The labels of a product of two factors, by the part that they play.
typedef struct {
    Labels stack, rows, terms, columns;
} Roles;

static Roles find_roles(Importer *im, const Factor *a, const Factor *b, const int *uses) {
    Roles roles = {0};
    for (int axis = 0; axis < a->labels.count; axis++) {
        char label = a->labels.at[axis];
        int other = label_place(&b->labels, label);
        if (other >= 0 && a->value->dims.sizes[axis] != b->value->dims.sizes[other])
            refuse_equation(im);
        Labels *shared = uses[(int)label] ? &roles.stack : &roles.terms;
        append_label(im, other < 0 ? &roles.rows : shared, label);
    }
    for (const char *label = b->labels.at; *label; label++)
        if (!has_label(&a->labels, *label))
            append_label(im, &roles.columns, *label);
    return roles;
}

// Appends a group of the factor's axes to `labels` and `dims`. Returns the product of their sizes.
static int64_t append_group(Importer *im, const Factor *factor, const Labels *group, Labels *labels,
                            Dims *dims) {
    int first = dims->rank;
    for (const char *label = group->at; *label; label++) {
        append_label(im, labels, *label);
        dims->sizes[dims->rank++] = factor->value->dims.sizes[label_place(&factor->labels, *label)];
    }
    return axes_product(dims, first, dims->rank);
}

static const Value *as_matrices(Importer *im, const Factor *factor, const Labels *stack,
                                const Labels *rows, const Labels *columns) {
    Labels labels = {0};
    Dims dims = {0};
    int64_t matrices = append_group(im, factor, stack, &labels, &dims);
    int64_t height = append_group(im, factor, rows, &labels, &dims);
    int64_t width = append_group(im, factor, columns, &labels, &dims);
    return value_reshape(im, arranged(im, *factor, &labels), DIMS(matrices, height, width));
}

// `uses` counts, by label, the later factors and the result that have it.
static Factor contract(Importer *im, Factor a, Factor b, const int *uses) {
    // The second round sums over the axes whose partner has turned out to have size 1.
    for (int round = 0; round < 2; round++) {
        a = reduced(im, a, uses, &b.labels);
        b = reduced(im, b, uses, &a.labels);
    }
    Roles roles = find_roles(im, &a, &b, uses);
    Labels labels = {0};
    Dims dims = {0};
    append_group(im, &a, &roles.stack, &labels, &dims);
    append_group(im, &a, &roles.rows, &labels, &dims);
    append_group(im, &b, &roles.columns, &labels, &dims);
    if (roles.terms.count == 0) {
        const Value *first = arranged(im, a, &labels);
        return (Factor){value_combine(im, COMBINE_MUL, first, arranged(im, b, &labels)), labels};
    }
    const Value *first = as_matrices(im, &a, &roles.stack, &roles.rows, &roles.terms);
    const Value *second = as_matrices(im, &b, &roles.stack, &roles.terms, &roles.columns);
    return (Factor){value_reshape(im, matrix_product(im, first, second, 1), dims), labels};
}

static void count_uses(const Labels *labels, int change, int *uses) {
    for (const char *label = labels->at; *label; label++)
        uses[(int)*label] += change;
}

static char **split_text(Importer *im, const char *text, const char *separator) {
    char **parts = import_keep(im, g_strsplit(text, separator, -1));
    for (char **part = parts; *part; part++)
        import_keep(im, *part);
    return parts;
}

// Reads the inputs into `factors`, and returns the labels of the result.
static Labels read_equation(Importer *im, Factor *factors, int *uses) {
    require_attribute(im, "equation");
    ProtobufCBinaryData text = attribute(im, "equation", STRING)->s;
    // The space keeps the term of a scalar from being empty.
    const char *equation =
        import_text(im, " %.*s", (int)text.len, text.len ? (char *)text.data : "");
    char **sides = split_text(im, equation, "->");
    char **terms = split_text(im, sides[0], ",");
    if (g_strv_length(sides) > 2 || (int)g_strv_length(terms) != input_count(im))
        refuse_equation(im);
    int most_ellipsis_axes = 0;
    for (int i = 0; i < input_count(im); i++) {
        const Value *x = input(im, i);
        int ellipsis_axes = x->dims.rank - count_letters(terms[i]);
        most_ellipsis_axes = MAX(most_ellipsis_axes, ellipsis_axes);
        factors[i] = (Factor){x, parse_term(im, terms[i], ellipsis_axes)};
        if (factors[i].labels.count != x->dims.rank)
            refuse_equation(im);
        count_uses(&factors[i].labels, 1, uses);
    }
    Labels result = sides[1] ? parse_term(im, sides[1], most_ellipsis_axes)
                             : implicit_result(im, uses, most_ellipsis_axes);
    for (int axis = 0; axis < result.count; axis++)
        if (!uses[(int)result.at[axis]] || label_place(&result, result.at[axis]) < axis)
            refuse_equation(im);
    count_uses(&result, 1, uses);
    return result;
}

static const Value *import_einsum(Importer *im) {
    Factor *factors = import_new(im, Factor, input_count(im));
    int uses[LABELS] = {0};
    Labels result = read_equation(im, factors, uses);
    Factor total = {0};
    for (int i = 0; i < input_count(im); i++) {
        count_uses(&factors[i].labels, -1, uses);
        Factor factor = without_repeated_labels(im, factors[i]);
        total = i ? contract(im, total, factor, uses) : factor;
    }
    return arranged(im, reduced(im, total, uses, &result), &result);
}

const OperatorFamily einsum_family = {
    "Sums of products",
    (const OnnxOperator[]){
        {"Einsum", import_einsum, ANY_NUMBER, .attributes = "equation"},
        {0},
    },
};
