#include "export/shared/lowering/moves.h"

#include "export/shared/lowering/gather_window.h"
#include "export/shared/lowering/layers.h"
#include "export/shared/lowering/views.h"
#include "ir/ops/concat.h"
#include "ir/ops/constant.h"
#include "ir/ops/embedding.h"
#include "ir/ops/gather.h"
#include "ir/ops/reshape.h"

static bool joins_pixels(const Node *node) {
    return node->op == &concat_operator && ((const Concat *)node->params)->axis == CONCAT_PIXELS;
}

static bool gathers_constant(const Node *node) {
    return node->op == &gather_operator && node->inputs[0]->op == &constant_operator;
}

// Tries the view of the gather's input first, and says whether that was the one to match.
static bool find_window(const Lowering *lowering, const Node *node, GatherWindow *window,
                        bool *reads_view) {
    *reads_view = gather_as_window(node, view_shape(lowering, node->inputs[0]), window);
    return *reads_view || gather_as_window(node, node->inputs[0]->shape, window);
}

static bool gathers_in_dram(const Lowering *lowering, const Node *node) {
    if (node->op != &gather_operator || gathers_constant(node) ||
        lowering_skips_broadcast(lowering, node))
        return false;
    GatherWindow window = {0};
    bool reads_view;
    bool has_window = find_window(lowering, node, &window, &reads_view);
    g_free(window.sources);
    return !has_window;
}

// Makes sure that the node has a home: one of its destinations, or else a new one.
static void choose_home(Lowering *lowering, const Node *node) {
    NodeForms *forms = lowering_forms(lowering, node);
    for (guint i = 0; i < forms->destinations->len; i++) {
        Destination destination = g_array_index(forms->destinations, Destination, i);
        if (destination.planes == node_planes(node)) {
            forms->home = destination.home;
            g_array_remove_index(forms->destinations, i);
            return;
        }
    }
    forms->home = lowering_add_work(lowering, shape_size(node->shape) * node_planes(node));
}

void place_move_inputs(Lowering *lowering, const Node *node) {
    if (reshapes_for_pool(lowering, node) || reshapes_in_place(lowering, node))
        return;
    if (node->op == &reshape_operator || joins_pixels(node)) {
        const NodeForms *input = lowering_forms(lowering, node->inputs[0]);
        bool has_home_already = node->input_count == 1 && input->home.region != NONE &&
                                node_planes(node->inputs[0]) == node_planes(node);
        if (has_home_already) {
            lowering_forms(lowering, node)->home = input->home;
            return;
        }
        choose_home(lowering, node);
        Destination piece = {lowering_forms(lowering, node)->home, node_planes(node)};
        for (int k = 0; k < node->input_count; k++) {
            g_array_append_val(lowering_forms(lowering, node->inputs[k])->destinations, piece);
            piece.home.offset += shape_size(node->inputs[k]->shape) * piece.planes;
        }
    } else if (lowering_skips_broadcast(lowering, node)) {
        lowering_forms(lowering, node->inputs[0])->needs_home = true;
    } else if (gathers_in_dram(lowering, node) || node->op == &embedding_operator) {
        choose_home(lowering, node);
        lowering_forms(lowering, node->inputs[0])->needs_home = true;
    }
}

// Whether each run of `run` channels of each phase takes neighbouring channels of one tap, from the
// start of a chunk on.
static bool takes_whole_chunks(const Source *sources, int phases, int channels, int run,
                               int word_bytes) {
    for (int i = 0; i < phases * channels; i++) {
        int place = i % channels % run;
        Source first = sources[i - place], own = sources[i];
        if (first.channel == NONE || first.channel % word_bytes ||
            own.channel != first.channel + place || own.tap_row != first.tap_row ||
            own.tap_column != first.tap_column)
            return false;
    }
    return true;
}

// Adds a task with `sources`, which it takes over.
static void add_selection(Lowering *lowering, Task task, Source *sources, const Code *fill_codes) {
    int word_bytes = lowering->list->word_bytes;
    task.sources = allocations_keep(lowering->list->allocations, sources);
    if (!takes_whole_chunks(sources, task_phases(&task), task.node->shape.channels, word_bytes,
                            word_bytes))
        task.mode = WEIGHTS_DENSE;
    lower_with_followers(lowering, task, task.node->format.bits, fill_codes);
}

static bool keeps_pixels(const Node *node, Shape input, const GatherWindow *match) {
    WindowAxis rows = match->window.rows, columns = match->window.columns;
    return node->shape.height == input.height && node->shape.width == input.width &&
           match->row_phases * match->column_phases == 1 && window_taps(match->window) == 1 &&
           rows.stride == 1 && rows.pad == 0 && columns.stride == 1 && columns.pad == 0;
}

static void finish_with_tensor(Lowering *lowering, const Node *node, Slice slice) {
    lowering_set_tensor(lowering, node, slice);
    lowering_finish_node(lowering, node);
}

static void gather_on_array(Lowering *lowering, const Node *node, Slice input, GatherWindow match) {
    const Gather *gather = node->params;
    int channels = node->shape.channels, word_bytes = lowering->list->word_bytes;
    if (keeps_pixels(node, lowering_shape(lowering, input), &match) &&
        node_planes(node) == bits_planes(input.bits) &&
        takes_whole_chunks(match.sources, 1, channels, channels, word_bytes)) {
        int first_chunk = input.first_chunk + match.sources[0].channel / word_bytes;
        g_free(match.sources);
        finish_with_tensor(lowering, node,
                           (Slice){input.tensor, first_chunk, channels, node->format.bits});
        return;
    }
    Task task = task_new(TASK_COMPUTE, node, "gather on the array");
    task.input = input;
    task.window = match.window;
    task.row_phases = match.row_phases;
    task.column_phases = match.column_phases;
    task.is_padded = match.is_padded;
    if (match.is_padded) {
        Code *pads = allocations_keep(lowering->list->allocations, g_new0(Code, input.channels));
        for (int i = 0; i < task_phases(&task) * channels; i++)
            if (match.sources[i].channel != NONE)
                pads[match.sources[i].channel] = gather->fill_codes[i % channels];
        task.pad_codes = pads;
        if (input.bits < node->format.bits) // a fill code may need the wider format
            task.input = lowering_copy(lowering, node, input, node->format.bits);
    }
    add_selection(lowering, task, match.sources, gather->fill_codes);
}

static void gather_in_dram(Lowering *lowering, const Node *node) {
    const Gather *gather = node->params;
    const Node *input = node->inputs[0];
    int planes = node_planes(node);
    Task task = task_new(TASK_COPY, node, "gather in DRAM");
    task.source = lowering_forms(lowering, input)->home;
    if (node_planes(input) != planes) {
        Slice converted = lowering_copy(lowering, node, lowering_view(lowering, input), 8 * planes);
        task.source = lowering_add_work(lowering, shape_size(input->shape) * planes);
        lowering_export(lowering, node, converted, task.source);
    }
    if (gather_fills(node))
        task.fill =
            lowering_add_constant(lowering, gather->fill_codes, node->shape.channels, planes);
    task.gather = node;
    task.destination = lowering_forms(lowering, node)->home;
    task.bytes = shape_size(node->shape) * planes;
    task_list_add_task(lowering->list, task);
}

static void lower_embedding(Lowering *lowering, const Node *node) {
    Task task = task_new(TASK_COPY, node, "rows from DRAM");
    task.is_embedding = true;
    task.source = lowering_forms(lowering, node->inputs[0])->home;
    task.destination = lowering_forms(lowering, node)->home;
    task.bytes = shape_size(node->shape) * node_planes(node);
    task_list_add_task(lowering->list, task);
    lowering_finish_node(lowering, node);
}

static Home gather_constant(Lowering *lowering, const Node *node) {
    const Constant *constant = node->inputs[0]->params;
    g_autofree Code *codes = g_new(Code, shape_size(node->shape));
    gather_elements(node, constant->codes, ((const Gather *)node->params)->fill_codes, sizeof(Code),
                    codes);
    return lowering_add_constant(lowering, codes, shape_size(node->shape), node_planes(node));
}

static void lower_gather(Lowering *lowering, const Node *node) {
    const Node *input = node->inputs[0];
    GatherWindow match;
    bool reads_view;
    if (lowering_skips_broadcast(lowering, node)) {
        lowering_finish_node(lowering, node);
    } else if (gathers_constant(node)) {
        lowering_forms(lowering, node)->home = gather_constant(lowering, node);
        lowering_finish_node(lowering, node);
    } else if (find_window(lowering, node, &match, &reads_view)) {
        gather_on_array(
            lowering, node,
            reads_view ? lowering_view(lowering, input) : lowering_slice(lowering, input), match);
    } else {
        gather_in_dram(lowering, node);
        lowering_finish_node(lowering, node);
    }
}

// The input's slice, with those of the inputs after it that go on where it ends. Advances `input`.
static Slice take_neighbours(Lowering *lowering, const Node *node, int *input) {
    int word_bytes = lowering->list->word_bytes;
    Slice slice = lowering_slice(lowering, node->inputs[(*input)++]);
    for (; *input < node->input_count; (*input)++) {
        Slice next = lowering_slice(lowering, node->inputs[*input]);
        if (next.tensor != slice.tensor ||
            next.first_chunk * word_bytes != slice.first_chunk * word_bytes + slice.channels)
            break;
        slice.channels += next.channels;
        slice.bits = MAX(slice.bits, next.bits);
    }
    return slice;
}

// Puts the slice into the joint from a chunk on. It is copied unless it is a whole tensor that is
// free to move.
static void join_slice(Lowering *lowering, const Node *node, Slice slice, int joint, int chunk) {
    const Tensor *tensor = list_tensor(lowering->list, slice.tensor);
    if (tensor->outer != NONE || tensor->shape.channels != slice.channels ||
        tensor->planes != node_planes(node))
        slice = lowering_copy(lowering, node, slice, node->format.bits);
    list_tensor(lowering->list, slice.tensor)->outer = joint;
    list_tensor(lowering->list, slice.tensor)->first_chunk = chunk;
}

// Each input starts a new chunk of the joint. If that leaves gaps, a selection closes them.
static void join_channels(Lowering *lowering, const Node *node) {
    TaskList *list = lowering->list;
    int joint = task_list_add_tensor(list, node->shape, node_planes(node));
    g_autofree Source *sources = g_new(Source, node->shape.channels);
    int chunk = 0, channel = 0, end = 0;
    for (int input = 0; input < node->input_count;) {
        Slice slice = take_neighbours(lowering, node, &input);
        join_slice(lowering, node, slice, joint, chunk);
        for (int c = 0; c < slice.channels; c++)
            sources[channel++] = (Source){.channel = chunk * list->word_bytes + c};
        end = chunk * list->word_bytes + slice.channels;
        chunk += list_chunks(list, slice.channels);
    }
    list_tensor(list, joint)->is_joint = true;
    list_tensor(list, joint)->shape.channels = end;
    Slice joined = {joint, 0, end, node->format.bits};
    if (end == node->shape.channels) {
        finish_with_tensor(lowering, node, joined);
        return;
    }
    Task task = task_new(TASK_COMPUTE, node, "gather on the array");
    task.input = joined;
    add_selection(lowering, task, g_steal_pointer(&sources), NULL);
}

void lower_move(Lowering *lowering, const Node *node) {
    if (node->op == &gather_operator)
        lower_gather(lowering, node);
    else if (node->op == &embedding_operator)
        lower_embedding(lowering, node);
    else if (node->op == &concat_operator && !joins_pixels(node))
        join_channels(lowering, node);
    else if (reshapes_in_place(lowering, node) && !reshapes_for_pool(lowering, node))
        finish_with_tensor(lowering, node, lowering_view(lowering, node->inputs[0]));
    else
        lowering_finish_node(lowering, node);
}
