#include "frontend/onnx/ops/tables/embedding.h"

#include "base/vectorized.h"
#include "frontend/onnx/ops/computing.h"
#include "frontend/onnx/ops/tables/index_origins.h"
#include "frontend/onnx/ops/tables/index_wrapping.h"
#include "ir/ops/embedding.h"

// Codes have 16 bits, and a float holds whole numbers up to 2^24.
static void require_exact_integers(Importer *im, const Node *node) {
    const Embedding *embedding = node->params;
    Range numbers = range_of_values(embedding->values, embedding_table_size(node));
    if (range_width(numbers) > UINT16_MAX || range_magnitude(numbers) >= 1 << 24)
        refuse(
            im,
            "its table holds the integers %.0f to %.0f, which 16 bits cannot tell apart; end the "
            "network before it, and look them up in software",
            numbers.low, numbers.high);
}

const Value *value_embedding(Importer *im, const Value *table, const Value *indices) {
    if (table->node)
        refuse(im, "both its data and its indices are computed, but one of them must be constant; "
                   "multiply the data by a mask and sum it, or end the network before this node");
    int64_t rows = table->dims.sizes[0];
    int64_t channels = axes_product(&table->dims, 1, table->dims.rank);
    if (rows < 1 || rows > MAX_EMBEDDING_ROWS)
        refuse(im,
               "its table has %" G_GINT64_FORMAT " rows, but may have 1 to %d; keep only the rows "
               "that you need, or look them up in software and make the result an input",
               rows, MAX_EMBEDDING_ROWS);
    if (indices->node)
        indices = without_index_wrapping(im, indices, (int)rows);
    int rank = indices->dims.rank;
    Dims dims = indices->dims;
    dims.sizes[dims.rank++] = 1;
    indices = value_reshape(im, indices, dims);
    StreamOrder order = stream_order_ending_in(im, indices, rank);
    Node *source = value_stream(im, value_in_order(im, indices, &order), order.outer);
    Shape shape = shape_checked(im, order.outer.height, order.outer.width, channels);

    Node *node = import_add_node(im, &embedding_operator, shape, &source, 1);
    Embedding *embedding = node->params;
    embedding->rows = (int)rows;
    embedding->values = import_new_for_graph(im, float, value_size(table));
    constant_to_floats(im, table, value_size(table), embedding->values);
    if (value_is_integer(table))
        require_exact_integers(im, node);
    require_exact_indices(im, node);

    dims.sizes[rank] = channels;
    const Value *result = value_from_order(im, node, table->type, dims, &order);
    dims.rank = rank;
    for (int axis = 1; axis < table->dims.rank; axis++)
        dims.sizes[dims.rank++] = table->dims.sizes[axis];
    return value_reshape(im, result, dims);
}
