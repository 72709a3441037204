#include "export/shared/lowering/lowering.h"

#include "export/shared/lowering/sums.h"

Slice lowering_slice(Lowering *lowering, const Node *node) {
    NodeForms *forms = lowering_forms(lowering, node);
    if (forms->slice.tensor == NONE) {
        g_assert(forms->home.region != NONE);
        int tensor = task_list_add_tensor(lowering->list, node->shape, node_planes(node));
        list_tensor(lowering->list, tensor)->home = forms->home;
        forms->slice = (Slice){tensor, 0, node->shape.channels, node->format.bits};
    }
    return forms->slice;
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
    Shape shape = list_tensor(lowering->list, slice.tensor)->shape;
    shape.channels = slice.channels;
    return lowering_add_compute(lowering, task, shape, bits, bits, NULL);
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
    Task task;
    if (has_same_width && forms->slice.tensor == NONE) {
        task = task_new(TASK_COPY, node, "copy in DRAM");
        task.source = forms->home;
    } else {
        task = task_new(TASK_EXPORT, node, "store to DRAM");
        task.input = lowering_slice(lowering, node);
        if (!has_same_width)
            task.input = lowering_copy(lowering, node, task.input, 8 * destination.planes);
    }
    task.destination = destination.home;
    task.bytes = shape_size(node->shape) * destination.planes;
    task_list_add_task(lowering->list, task);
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
    if (forms->needs_home && forms->home.region == NONE) {
        Home home = lowering_add_work(lowering, shape_size(node->shape) * node_planes(node));
        write_destination(lowering, node, (Destination){home, node_planes(node)});
        forms->home = home;
    }
}
