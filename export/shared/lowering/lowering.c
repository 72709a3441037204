#include "export/shared/lowering/lowering.h"

#include "export/shared/lowering/sums.h"
#include "ir/ops/concat.h"
#include "ir/ops/embedding.h"
#include "ir/ops/gather.h"
#include "ir/ops/reshape.h"

bool node_is_move(const Node *node) {
    return node->op == &gather_operator || node->op == &concat_operator ||
           node->op == &reshape_operator || node->op == &embedding_operator;
}

Shape lowering_shape(const Lowering *lowering, Slice slice) {
    Shape shape = list_tensor(lowering->list, slice.tensor)->shape;
    return (Shape){shape.height, shape.width, slice.channels};
}

void lowering_set_tensor(Lowering *lowering, const Node *node, Slice slice) {
    NodeForms *forms = lowering_forms(lowering, node);
    slice.bits = node->format.bits;
    forms->view = slice;
    if (shape_equal(lowering_shape(lowering, slice), node->shape))
        forms->slice = slice;
}

void lowering_export(Lowering *lowering, const Node *node, Slice slice, Home home) {
    Task task = task_new(TASK_EXPORT, node, "store to DRAM");
    task.input = slice;
    task.destination = home;
    task.bytes = shape_size(lowering_shape(lowering, slice)) * bits_planes(slice.bits);
    task_list_add_task(lowering->list, task);
}

static void give_home(Lowering *lowering, const Node *node) {
    NodeForms *forms = lowering_forms(lowering, node);
    if (forms->home.region != NONE)
        return;
    g_assert(forms->view.tensor != NONE);
    forms->home = lowering_add_work(lowering, node_frame_bytes(node));
    lowering_export(lowering, node, forms->view, forms->home);
}

Slice lowering_slice(Lowering *lowering, const Node *node) {
    NodeForms *forms = lowering_forms(lowering, node);
    if (forms->slice.tensor == NONE) {
        give_home(lowering, node);
        int tensor = task_list_add_tensor(lowering->list, node->shape, node_planes(node));
        list_tensor(lowering->list, tensor)->home = forms->home;
        forms->slice = (Slice){tensor, 0, node->shape.channels, node->format.bits};
    }
    return forms->slice;
}

Slice lowering_view(Lowering *lowering, const Node *node) {
    Slice view = lowering_forms(lowering, node)->view;
    return view.tensor != NONE ? view : lowering_slice(lowering, node);
}

// Epilogues and loads fill the last chunk of a tensor with zeros.
Slice lowering_slice_with_zeros(Lowering *lowering, const Node *node, const Node *reader) {
    Slice slice = lowering_slice(lowering, node);
    int word_bytes = lowering->list->word_bytes;
    int end = slice.first_chunk * word_bytes + slice.channels;
    bool has_zeros =
        end % word_bytes == 0 || end == list_tensor(lowering->list, slice.tensor)->shape.channels;
    return has_zeros ? slice : lowering_copy(lowering, reader, slice, slice.bits);
}

static const WeightSummary *summary_of(Lowering *lowering, const Node *conv) {
    void **summary = &g_ptr_array_index(lowering->weight_summaries, conv->id);
    if (!*summary)
        *summary = weight_summary_new(conv);
    return *summary;
}

Slice lowering_add_compute(Lowering *lowering, Task task, Shape shape, int bits, int sum_code_bits,
                           const Code *fill_codes) {
    task.output_part = task_list_add_tensor(lowering->list, shape, bits_planes(bits));
    task.output = (Slice){task.output_part, 0, shape.channels, bits};
    task.epilogue.bits = sum_code_bits;
    task_set_sums(lowering->list, &task, task.conv ? summary_of(lowering, task.conv) : NULL,
                  fill_codes);
    task_list_add_task(lowering->list, task);
    return task.output;
}

Slice lowering_copy(Lowering *lowering, const Node *node, Slice slice, int bits) {
    Task task = task_new(TASK_COMPUTE, node, "copy on the array");
    task.input = slice;
    return lowering_add_compute(lowering, task, lowering_shape(lowering, slice), bits, bits, NULL);
}

Home lowering_add_work(Lowering *lowering, int64_t bytes) {
    Region region = {.kind = REGION_WORK, .bytes = bytes};
    return (Home){task_list_add_region(lowering->list, region), 0};
}

Home lowering_add_constant(Lowering *lowering, const Code *codes, int64_t count, int planes) {
    uint8_t *data = allocations_keep(lowering->list->allocations, g_malloc(count * planes));
    for (int64_t i = 0; i < count * planes; i++)
        data[i] = (uint8_t)(codes[i / planes] >> (i % planes * 8));
    Region region = {.kind = REGION_CONSTANT, .bytes = count * planes, .data = data};
    return (Home){task_list_add_region(lowering->list, region), 0};
}

static void write_destination(Lowering *lowering, const Node *node, Destination destination) {
    const NodeForms *forms = lowering_forms(lowering, node);
    bool has_same_width = destination.planes == node_planes(node);
    if (has_same_width && forms->view.tensor == NONE && forms->slice.tensor == NONE) {
        Task task = task_new(TASK_COPY, node, "copy in DRAM");
        task.source = forms->home;
        task.destination = destination.home;
        task.bytes = node_frame_bytes(node);
        task_list_add_task(lowering->list, task);
        return;
    }
    Slice slice = lowering_view(lowering, node);
    if (!has_same_width)
        slice = lowering_copy(lowering, node, slice, 8 * destination.planes);
    lowering_export(lowering, node, slice, destination.home);
}

void lowering_finish_node(Lowering *lowering, const Node *node) {
    NodeForms *forms = lowering_forms(lowering, node);
    forms->is_done = true;
    for (guint i = 0; i < forms->destinations->len; i++) {
        Destination destination = g_array_index(forms->destinations, Destination, i);
        write_destination(lowering, node, destination);
        if (forms->home.region == NONE && destination.planes == node_planes(node))
            forms->home = destination.home;
    }
    if (forms->needs_home)
        give_home(lowering, node);
}
