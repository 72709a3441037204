#include "frontend/onnx/values/stream_order.h"

#include "base/integers.h"
#include "ir/ops/product.h"

#include <stdlib.h>

// The leader's parts, fastest first.
typedef struct {
    Shape source;
    int count;
    AxisPart at[MAX_DIGITS];
} AxisParts;

static int64_t least_stride(IndexMap map) {
    int64_t least = 0;
    for (int i = 0; i < map.count; i++)
        if (map.digits[i].stride && (!least || map.digits[i].stride < least))
            least = map.digits[i].stride;
    return least;
}

// A broadcast has a distance of 0, which would sort it innermost. Give it the distance of the next
// slower part, so that it stays beside that, and at least that of a pixel, so that it never comes
// between channels. Only copies of a whole one-channel image keep 0, and become its channels.
static void place_broadcasts(AxisParts *parts) {
    int64_t slower = 0;
    for (int i = parts->count - 1; i >= 0; i--) {
        bool copies_plane = !slower && parts->source.channels == 1;
        if (!parts->at[i].distance && !copies_plane)
            parts->at[i].distance = MAX(slower, parts->source.channels);
        slower = parts->at[i].distance < SAMPLE_STRIDE ? parts->at[i].distance : 0;
    }
}

// Fills `parts`, and returns the index of the one that is `axis`.
static int cut_into_parts(Importer *im, const Value *leader, int axis, AxisParts *parts) {
    const Dims *dims = &leader->dims;
    IndexMap before = leader->map, along = {0}, after = {0};
    int64_t size = value_size(leader);
    int64_t inner = axis < 0 ? 1 : axes_product(dims, axis + 1, dims->rank);
    int64_t length = axis < 0 ? 1 : dims->sizes[axis];
    if (size == 0)
        refuse(im, "a computed tensor has no elements");
    if (!leader->node || !map_split(im, before, inner, &before, &after) ||
        !map_split(im, before, length, &before, &along)) {
        // A constant has no order, and this view needs a gather in any order: take the file's.
        int64_t outer = size / (inner * length);
        if (outer % im->batch)
            refuse_interacting_samples(im);
        after = map_strided(im, inner, 1);
        along = map_strided(im, length, inner);
        before = map_join(im, map_strided(im, im->batch, SAMPLE_STRIDE),
                          map_strided(im, outer / im->batch, inner * length));
    }
    parts->count = add_parts(after, parts->source, parts->at, parts->count);
    int axis_part = parts->count;
    if (axis >= 0)
        parts->at[parts->count++] = (AxisPart){length, least_stride(along)};
    parts->count = add_parts(before, parts->source, parts->at, parts->count);
    return axis_part;
}

// Parts with a higher key come first in the stream. It is twice the distance, which leaves odd keys
// for places between two parts.
static int64_t sort_key(int64_t distance) {
    return 2 * distance;
}

static int64_t axis_sort_key(AxisPart axis, Shape source, bool axis_last) {
    if (axis_last)
        return -1;
    // An axis of one entry may go anywhere; just outside the channels costs least.
    if (axis.size == 1)
        return sort_key(source.channels) - 1;
    return sort_key(axis.distance);
}

// Sorts the numbers below `count` by falling key. Equal keys keep their order.
static void sort_by_keys(const int64_t *keys, int count, int *order) {
    for (int part = 0; part < count; part++) {
        int place = part;
        for (; place > 0 && keys[order[place - 1]] < keys[part]; place--)
            order[place] = order[place - 1];
        order[place] = part;
    }
}

static void find_outer_and_inner(const AxisParts *parts, StreamOrder *order) {
    order->outer = order->inner = (Shape){1, 1, 1};
    Shape *shape = &order->outer;
    for (int place = 0; place < parts->count; place++) {
        int part = order->order[place];
        if (part == order->axis_part)
            shape = &order->inner;
        else
            shape_extend(shape, parts->at[parts->count - 1 - part], parts->source);
    }
    if (order->axis >= 0)
        order->outer = (Shape){order->outer.height, (int)shape_row_size(order->outer), 1};
}

static StreamOrder sort_parts(Importer *im, const Value *leader, int axis, bool axis_last) {
    AxisParts parts = {.source = leader->node ? leader->node->shape : (Shape){1, 1, 1}};
    int axis_index = cut_into_parts(im, leader, axis, &parts);
    place_broadcasts(&parts);

    // `parts` lists the fastest first, and a StreamOrder the slowest, as any shape does.
    StreamOrder order = {.parts.rank = parts.count, .axis = axis, .axis_part = -1};
    int64_t keys[MAX_DIGITS] = {0};
    for (int i = 0; i < parts.count; i++) {
        AxisPart part = parts.at[parts.count - 1 - i];
        order.parts.sizes[i] = part.size;
        keys[i] = sort_key(part.distance);
    }
    if (axis >= 0) {
        order.axis_part = parts.count - 1 - axis_index;
        keys[order.axis_part] = axis_sort_key(parts.at[axis_index], parts.source, axis_last);
    }
    sort_by_keys(keys, parts.count, order.order);
    find_outer_and_inner(&parts, &order);
    return order;
}

StreamOrder stream_order(Importer *im, const Value *leader) {
    return sort_parts(im, leader, -1, false);
}

StreamOrder stream_order_around(Importer *im, const Value *leader, int axis) {
    return sort_parts(im, leader, axis, false);
}

StreamOrder stream_order_ending_in(Importer *im, const Value *leader, int axis) {
    return sort_parts(im, leader, axis, true);
}

static Dims parts_of(const StreamOrder *order, const Dims *dims) {
    Dims parts = order->parts;
    if (order->axis >= 0)
        parts.sizes[order->axis_part] = dims->sizes[order->axis];
    return parts;
}

const Value *value_in_order(Importer *im, const Value *value, const StreamOrder *order) {
    return value_transpose(im, value_reshape(im, value, parts_of(order, &value->dims)),
                           order->order);
}

const Value *value_from_order(Importer *im, Node *node, int type, Dims dims,
                              const StreamOrder *order) {
    Dims parts = parts_of(order, &dims);
    Dims sorted = parts;
    int places[MAX_DIGITS] = {0};
    for (int place = 0; place < parts.rank; place++) {
        sorted.sizes[place] = parts.sizes[order->order[place]];
        places[order->order[place]] = place;
    }
    const Value *value = value_of_node(im, node, type, sorted);
    return value_reshape(im, value_transpose(im, value, places), dims);
}

// The source with more pixels is the image that the other is broadcast or rearranged to meet.
const Value *stream_leader(const Value *a, const Value *b) {
    if (!a->node || !b->node)
        return a->node ? a : b;
    // But the rows of a product are heads, which the other operand has side by side.
    bool is_by_heads = a->node->op == &product_operator;
    if (shape_size(a->node->shape) == shape_size(b->node->shape) &&
        is_by_heads != (b->node->op == &product_operator))
        return is_by_heads ? b : a;
    int64_t lead = shape_pixels(a->node->shape) - shape_pixels(b->node->shape);
    if (lead == 0)
        lead = a->node->shape.channels - b->node->shape.channels;
    return lead >= 0 ? a : b;
}

typedef struct {
    int64_t position, index;
} Arrival;

static int compare_arrivals(const void *first, const void *second) {
    const Arrival *a = first, *b = second;
    if (a->position != b->position)
        return compare_integers(a->position, b->position);
    return compare_integers(a->index, b->index);
}

const int64_t *axis_arrival(Importer *im, const Value *value, int axis) {
    IndexMap before, along, after;
    int64_t length = value->dims.sizes[axis];
    int64_t inner = axes_product(&value->dims, axis + 1, value->dims.rank);
    if (!value->node || !map_split(im, value->map, inner, &before, &after) ||
        !map_split(im, before, length, &before, &along) || map_has_padding(along) ||
        (along.count <= 1 && map_is_strided(along)))
        return NULL;
    Arrival *arrivals = import_new(im, Arrival, length);
    for (int64_t i = 0; i < length; i++)
        arrivals[i] = (Arrival){map_at(along, i), i};
    qsort(arrivals, length, sizeof(Arrival), compare_arrivals);
    int64_t *indices = import_new(im, int64_t, length);
    bool ascending = true;
    for (int64_t i = 0; i < length; i++) {
        indices[i] = arrivals[i].index;
        ascending = ascending && indices[i] == i;
        // Repeated entries are gathered anyway, and sorting would only pull rows apart.
        if (i && arrivals[i].position == arrivals[i - 1].position)
            return NULL;
    }
    return ascending ? NULL : indices;
}

const Value *value_by_arrival(Importer *im, const Value *value, int axis, const int64_t *arrival) {
    return arrival ? value_select(im, value, axis, arrival, value->dims.sizes[axis]) : value;
}

const Value *value_undo_arrival(Importer *im, const Value *value, int axis,
                                const int64_t *arrival) {
    if (!arrival)
        return value;
    int64_t length = value->dims.sizes[axis];
    int64_t *places = import_new(im, int64_t, length);
    for (int64_t i = 0; i < length; i++)
        places[arrival[i]] = i;
    return value_select(im, value, axis, places, length);
}

const Value *value_materialized(Importer *im, const Value *value) {
    StreamOrder order = stream_order(im, value);
    Node *node = value_stream(im, value_in_order(im, value, &order), order.outer);
    Value *result = value_copy(im, value_from_order(im, node, value->type, value->dims, &order));
    result->fake_quant = value->fake_quant;
    return result;
}

const Value *value_with_fill(Importer *im, const Value *value, double fill) {
    if (value->fill != fill && map_has_padding(value->map)) {
        // A view has one fill, so the earlier padding must become real elements.
        if (value->node) {
            value = value_materialized(im, value);
        } else {
            Buffer elements = {TYPE_DOUBLE, constant_elements(im, value), NULL};
            value = constant_from_buffer(im, value->type, value->dims, elements);
        }
    }
    Value *view = value_copy(im, value);
    view->fill = fill;
    return view;
}
