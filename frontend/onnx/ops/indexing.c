// Operators that pick or replace elements by constant indices, as exporters spell x[:, [2, 1, 0]],
// x[:, :2] = y and adaptive pooling.
#include "frontend/onnx/ops/computing.h"
#include "frontend/onnx/ops/tables/embedding.h"

static int64_t checked_index(Importer *im, int64_t index, const Value *x, int axis) {
    int64_t length = x->dims.sizes[axis];
    if (index < -length || index >= length)
        refuse(im, "its index %" G_GINT64_FORMAT " is out of range for the shape %s", index,
               shape_in_words(im, &x->dims));
    return index < 0 ? index + length : index;
}

static void append_axes(Dims *dims, const Dims *from, int first, int end) {
    for (int axis = first; axis < end; axis++)
        dims->sizes[dims->rank++] = from->sizes[axis];
}

static const Value *gather_by_computed(Importer *im, const Value *indices) {
    const Value *table = input(im, 0);
    int axis = checked_axis(im, integer_attribute(im, "axis", 0), table->dims.rank);
    const Value *y = value_embedding(im, value_move_axis(im, table, axis, 0), indices);
    // The table's axes before `axis` come first again.
    for (int before = 0; before < axis; before++)
        y = value_move_axis(im, y, indices->dims.rank + before, before);
    return y;
}

const Value *gather_by_constant(Importer *im, const Value *x, int axis, int indices_input) {
    Integers given = integers_input(im, indices_input, "indices");
    int64_t *indices = import_new(im, int64_t, given.count);
    for (int64_t i = 0; i < given.count; i++)
        indices[i] = checked_index(im, given.at[i], x, axis);
    const Dims *picked = &input(im, indices_input)->dims;
    Dims dims = {0};
    append_axes(&dims, &x->dims, 0, axis);
    append_axes(&dims, picked, 0, picked->rank);
    append_axes(&dims, &x->dims, axis + 1, x->dims.rank);
    return value_reshape(im, value_select(im, x, axis, indices, given.count), dims);
}

static const Value *import_gather(Importer *im) {
    if (input_as_is(im, 1)->node)
        return gather_by_computed(im, input(im, 1));
    const Value *x = input_to_move(im, 0);
    int axis = checked_axis(im, integer_attribute(im, "axis", 0), x->dims.rank);
    return gather_by_constant(im, x, axis, 1);
}

// The indices of GatherND and ScatterND. Each tuple has an index for each of the tensor's first
// axes, and names one entry: the sub-tensor at that place.
typedef struct {
    int depth; // how many axes
    int64_t count;
    int64_t *entries; // [count], counted through those axes in row-major order
    Dims named;       // the shape of the elements that they name
} IndexTuples;

// The tuples of input 1. The first `batch_axes` of `x` are shared with it, and take no index.
static IndexTuples read_tuples(Importer *im, const Value *x, int64_t batch_axes) {
    Integers given = integers_input(im, 1, "indices");
    const Dims *dims = &input(im, 1)->dims;
    int64_t length = dims->rank ? dims->sizes[dims->rank - 1] : 0;
    if (length < 1 || batch_axes < 0 || batch_axes >= dims->rank ||
        batch_axes + length > x->dims.rank ||
        memcmp(dims->sizes, x->dims.sizes, batch_axes * sizeof(int64_t)) != 0)
        refuse(im, "its indices of shape %s do not suit its input of shape %s",
               shape_in_words(im, dims), shape_in_words(im, &x->dims));
    IndexTuples tuples = {(int)(batch_axes + length),
                          given.count / length,
                          import_new(im, int64_t, given.count / length),
                          {0}};
    for (int64_t i = 0; i < tuples.count; i++) {
        int64_t entry = i / axes_product(dims, (int)batch_axes, dims->rank - 1);
        for (int axis = (int)batch_axes; axis < tuples.depth; axis++)
            entry = entry * x->dims.sizes[axis] + checked_index(im, *given.at++, x, axis);
        tuples.entries[i] = entry;
    }
    append_axes(&tuples.named, dims, 0, dims->rank - 1);
    append_axes(&tuples.named, &x->dims, tuples.depth, x->dims.rank);
    return tuples;
}

// With its first `depth` axes as one.
static const Value *as_entries(Importer *im, const Value *x, int depth) {
    Dims dims = DIMS(axes_product(&x->dims, 0, depth));
    append_axes(&dims, &x->dims, depth, x->dims.rank);
    return value_reshape(im, x, dims);
}

static const Value *import_gather_nd(Importer *im) {
    const Value *x = input_to_move(im, 0);
    IndexTuples tuples = read_tuples(im, x, integer_attribute(im, "batch_dims", 0));
    x = value_select(im, as_entries(im, x, tuples.depth), 0, tuples.entries, tuples.count);
    return value_reshape(im, x, tuples.named);
}

// Whether the tuples form a box: all combinations of one list of indices per axis, in row-major
// order, as x[a:b, c:d] gives. If so, `lists` gets those lists.
static bool find_box(Importer *im, const IndexTuples *tuples, const Dims *dims, Integers *lists) {
    const int64_t *entries = tuples->entries;
    int64_t period = 1; // tuples from one index of this axis to the next
    int64_t stride = 1; // entries of the tensor from one index of this axis to the next
    for (int axis = tuples->depth - 1; axis >= 0; axis--) {
        int64_t length = dims->sizes[axis], count = 1;
        // This axis' list ends where an earlier axis first changes.
        while (count * period < tuples->count &&
               entries[count * period] / (stride * length) == entries[0] / (stride * length))
            count++;
        if (tuples->count % (count * period))
            return false;
        int64_t *list = import_new(im, int64_t, count);
        for (int64_t i = 0; i < count; i++)
            list[i] = entries[i * period] / stride % length;
        for (int64_t i = 0; i < tuples->count; i++)
            if (entries[i] / stride % length != list[i / period % count])
                return false;
        lists[axis] = (Integers){count, list};
        period *= count;
        stride *= length;
    }
    return true;
}

// `x`, with the entries of `part` at those indices along the axis.
static const Value *replace_entries(Importer *im, const Value *x, const Value *part, int axis,
                                    Integers list) {
    // Join `part` and the entries that stay, then pick each entry from its place in that.
    enum { NOT_REPLACED = -1 };
    int64_t length = x->dims.sizes[axis];
    int64_t *sources = import_new(im, int64_t, length);
    for (int64_t i = 0; i < length; i++)
        sources[i] = NOT_REPLACED;
    for (int64_t i = 0; i < list.count; i++)
        sources[list.at[i]] = i;
    int64_t *kept = import_new(im, int64_t, length);
    int64_t kept_count = 0;
    for (int64_t i = 0; i < length; i++)
        if (sources[i] == NOT_REPLACED) {
            sources[i] = list.count + kept_count;
            kept[kept_count++] = i;
        }
    const Value *operands[] = {part, value_select(im, x, axis, kept, kept_count)};
    return value_select(im, value_concat(im, operands, 2, axis), axis, sources, length);
}

// A box is replaced axis by axis, so that replacing channels moves no pixels.
static const Value *replace_box(Importer *im, const Value *x, const Value *updates,
                                const Integers *lists, int depth) {
    const Value *parts[MAX_RANK + 1] = {x};
    for (int axis = 0; axis < depth; axis++)
        parts[axis + 1] = value_select(im, parts[axis], axis, lists[axis].at, lists[axis].count);
    const Value *y = value_reshape(im, updates, parts[depth]->dims);
    for (int axis = depth - 1; axis >= 0; axis--)
        y = replace_entries(im, parts[axis], y, axis, lists[axis]);
    return y;
}

static const Value *import_scatter_nd(Importer *im) {
    choice_attribute(im, "reduction", "none", 0);
    const Value *x = input(im, 0);
    const Value *updates = input(im, 2);
    IndexTuples tuples = read_tuples(im, x, 0);
    if (!dims_equal(&updates->dims, &tuples.named))
        refuse(im, "its updates must have the shape %s", shape_in_words(im, &tuples.named));
    if (value_size(updates) == 0)
        return x;
    Integers lists[MAX_RANK];
    if (find_box(im, &tuples, &x->dims, lists))
        return replace_box(im, x, updates, lists, tuples.depth);
    lists[0] = (Integers){tuples.count, tuples.entries};
    return value_reshape(im, replace_box(im, as_entries(im, x, tuples.depth), updates, lists, 1),
                         x->dims);
}

static const Value *import_trilu(Importer *im) {
    const Value *x = constant_input(im, 0, "input");
    double diagonal = scalar_input(im, 1, "k", 0);
    double *results;
    bool upper = flag_attribute(im, "upper", true);
    int64_t rows = x->dims.sizes[checked_axis(im, -2, x->dims.rank)];
    int64_t columns = x->dims.sizes[x->dims.rank - 1];
    const Value *y = constant_new(im, x->type, x->dims, &results);
    for (int64_t i = 0, size = value_size(x); i < size; i++) {
        int64_t offset = i % columns - i / columns % rows;
        if (upper ? (double)offset >= diagonal : (double)offset <= diagonal)
            results[i] = constant_at(x, i);
    }
    return y;
}

const OperatorFamily indexing_family = {
    "Indexing",
    (const OnnxOperator[]){
        {"Gather", import_gather, 2, "axis", AXES_STAY,
         .note = "constant indices, or a constant table of up to 65,536 rows"},
        {"GatherND", import_gather_nd, 2, "batch_dims", .note = "constant indices"},
        {"ScatterND", import_scatter_nd, 3, "reduction", AXES_STAY,
         .note = "constant indices; no `reduction`"},
        {"Trilu", import_trilu, 2, "upper", .note = "constants only"},
        {0},
    },
};
