#include "frontend/onnx/translate.h"

#include "base/json_fields.h"
#include "frontend/onnx/limits.h"
#include "frontend/onnx/node_reader.h"
#include "frontend/onnx/operators.h"
#include "frontend/onnx/ops/control.h"
#include "frontend/onnx/ops/tables/index_origins.h"
#include "frontend/onnx/ops/tools/finn_types.h"
#include "frontend/onnx/ports.h"
#include "frontend/onnx/sequences/state.h"
#include "ir/loops.h"
#include "ir/ops/input.h"

// One attempt at the model, under one assumption about its batch.
typedef struct {
    Importer *im;
    const NodeOrder *order;
    int64_t opset;
    json_t *obstacles;
    GHashTable *layers; // names of the tensors that --stop-at knows: none inside a branch or a body
    json_t *stop_tensors; // its keys are the last tensors computed before obstacles, for --stop-at
} Attempt;

json_t *json_from_file_text(const char *text) {
    return json_valid_string(text_or_empty(text));
}

static void add_obstacle(Attempt *attempt, const char *kind, const char *name, const char *reason) {
    json_array_append_new(attempt->obstacles,
                          json_pack("{so so so}", "operator", json_from_file_text(kind), "name",
                                    json_from_file_text(name), "reason",
                                    json_from_file_text(reason)));
}

static bool run_step(Attempt *attempt, void (*step)(Importer *im, const void *subject),
                     const void *subject, const char *kind, const char *name) {
    Importer *im = attempt->im;
    im->step_name = name;
    im->node = NULL;
    im->scope = (Scope){0};
    im->opset = attempt->opset;
    if (import_try(im, step, subject))
        return true;
    if (im->reason && im->scope.depth)
        im->reason = import_text(im, "in its body, at %s %s: %s", text_or_empty(im->node->op_type),
                                 quoted(im, layer_name(im->node)), im->reason);
    if (im->reason)
        add_obstacle(attempt, kind, name, im->reason);
    return false;
}

// The nodes of a step start with its name, or with that of a part of it, such as an LSTM's gate.
// Those from `first` on get a number after it, but for the result of the step and of each part.
static void number_intermediate_nodes(Importer *im, guint first, const Node *result,
                                      const char *separator) {
    g_autofree char *step_name = g_utf8_make_valid(im->step_name, -1);
    g_autoptr(GHashTable) part_results =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint id = first; id < im->graph->nodes->len; id++) {
        Node *node = graph_node(im->graph, id);
        if (!g_str_equal(node->name, step_name))
            g_hash_table_insert(part_results, g_strdup(node->name), node);
    }
    for (guint id = first, number = 1; id < im->graph->nodes->len; id++) {
        Node *node = graph_node(im->graph, id);
        if (node != result && g_hash_table_lookup(part_results, node->name) != node) {
            g_autofree char *name = node->name;
            node->name = g_strdup_printf("%s%s%u", name, separator, number++);
        }
    }
}

static void input_step(Importer *im, const void *input) {
    add_input_port(im, input);
}

static void output_step(Importer *im, const void *name) {
    guint first = im->graph->nodes->len;
    add_output_port(im, name);
    number_intermediate_nodes(im, first, NULL, "~out");
}

static void state_step(Importer *im, const void *input) {
    guint first = im->graph->nodes->len;
    close_state(im, input);
    number_intermediate_nodes(im, first, NULL, "~state");
}

static void types_step(Importer *im, const void *subject G_GNUC_UNUSED) {
    apply_finn_types(im);
}

static void limits_step(Importer *im, const void *subject G_GNUC_UNUSED) {
    limit_index_inputs(im);
}

typedef struct {
    const OrderedNode *node;
    GHashTable *needed;
} NodeStep;

static void node_step(Importer *im, const void *subject) {
    const NodeStep *step = subject;
    const Onnx__NodeProto *node = step->node->proto;
    im->node = node;
    if (step->node->in_cycle)
        refuse(im, "it depends on its own result: the graph has a cycle");
    guint first = im->graph->nodes->len;
    if (step->node->ignored)
        set_output(im, 0, input_as_is(im, 0));
    else
        operator_import(im, node);
    for (size_t i = 0; i < node->n_output; i++)
        if (*node->output[i] && g_hash_table_contains(step->needed, node->output[i]) &&
            !g_hash_table_contains(im->values, node->output[i]))
            refuse(im, "its output %s is not supported; export the model without it",
                   quoted(im, node->output[i]));
    const Value *result = g_hash_table_lookup(im->values, layer_name(node));
    number_intermediate_nodes(im, first, result ? result->node : NULL, "~");
}

// Notes the tensor as a place to stop, if a layer yields it. Returns whether it depends on an
// input's data.
static bool note_stop_tensor(Attempt *attempt, const char *name) {
    const Value *value = g_hash_table_lookup(attempt->im->values, name);
    if (g_hash_table_contains(attempt->layers, name) && value && value->node &&
        value->node->op != &input_operator && !node_is_state(value->node))
        json_object_set_new(attempt->stop_tensors, name, json_true());
    return value ? value->node != NULL : g_hash_table_contains(attempt->im->computed, name);
}

// Marks a tensor as lost to an obstacle, so that its readers are abandoned without a message.
static void mark_lost(Importer *im, const char *name, bool computed) {
    g_hash_table_insert(im->values, (char *)name, NULL);
    if (computed)
        g_hash_table_add(im->computed, (char *)name);
}

static void translate_node(Attempt *attempt, const OrderedNode *node) {
    const Onnx__NodeProto *proto = node->proto;
    for (size_t i = 0; i < proto->n_output; i++)
        g_hash_table_add(attempt->layers, proto->output[i]);
    if (run_step(attempt, node_step, &(NodeStep){node, attempt->order->needed}, proto->op_type,
                 layer_name(proto)))
        return;
    const OnnxOperator *row = operator_row(proto);
    bool computed = false;
    bool reads_only_shape = row && row->axes == AXES_ARE_READ;
    for (guint i = 0; i < node->reads->len && !reads_only_shape; i++)
        computed |= note_stop_tensor(attempt, node->reads->pdata[i]);
    for (size_t i = 0; i < proto->n_output; i++)
        mark_lost(attempt->im, proto->output[i], computed);
}

static void check_model(Attempt *attempt) {
    const Onnx__ModelProto *model = attempt->im->file->proto;
    const char *name = model->graph->name;
    if (attempt->opset > NEWEST_OPSET || (model->ir_version >= 3 && !model->n_opset_import))
        add_obstacle(attempt, "model", name,
                     import_text(attempt->im,
                                 "its opset is not one of 1 to %d; export it for one of them",
                                 NEWEST_OPSET));
    if (model->graph->n_sparse_initializer)
        add_obstacle(attempt, "model", name, "it has sparse initializers; save it with dense ones");
    if (attempt->im->graph->inputs->len == 0 && !attempt->im->samples_interact &&
        json_array_size(attempt->obstacles) == 0)
        add_obstacle(attempt, "model", name, "its outputs depend on no input");
}

static void translate(Attempt *attempt, const GArray *inputs) {
    Importer *im = attempt->im;
    const Onnx__GraphProto *graph = im->file->proto->graph;
    functions_index(im);
    for (size_t i = 0; i < graph->n_initializer; i++)
        g_hash_table_insert(im->initializers, (char *)text_or_empty(graph->initializer[i]->name),
                            graph->initializer[i]);
    for (guint i = 0; i < inputs->len; i++) {
        const ModelInput *input = &g_array_index(inputs, ModelInput, i);
        if (!run_step(attempt, input_step, input, "input", input->name))
            mark_lost(im, input->name, true);
    }
    run_step(attempt, types_step, NULL, "model", text_or_empty(graph->name));
    for (guint i = 0; i < attempt->order->nodes->len && !im->samples_interact; i++)
        translate_node(attempt, attempt->order->nodes->pdata[i]);
    for (guint i = 0; i < inputs->len && !im->samples_interact; i++) {
        const ModelInput *input = &g_array_index(inputs, ModelInput, i);
        if (input->state_output)
            run_step(attempt, state_step, input, "output", input->state_output);
    }
    // With --stop-at, only the named tensors are outputs. So name the sound outputs too.
    bool has_stops = json_object_size(attempt->stop_tensors) > 0;
    for (guint i = 0; i < attempt->order->outputs->len && !im->samples_interact; i++) {
        const char *name = attempt->order->outputs->pdata[i];
        if (run_step(attempt, output_step, name, "output", name) && has_stops)
            note_stop_tensor(attempt, name);
    }
    if (!im->samples_interact && json_array_size(attempt->obstacles) == 0)
        run_step(attempt, limits_step, NULL, "model", text_or_empty(graph->name));
    check_model(attempt);
}

// Returns false if the samples of the batch turn out to interact.
static bool try_batch(const ModelFile *file, const ImportOptions *options, const NodeOrder *order,
                      const GArray *inputs, int64_t batch, json_t *description, Graph **graph) {
    g_autoptr(Importer) im = importer_new(file, options);
    im->batch = batch;
    json_auto_t *stop_tensors = json_object();
    int64_t opset = onnx_opset(file->proto->opset_import, file->proto->n_opset_import);
    g_autoptr(GHashTable) layers = g_hash_table_new(g_str_hash, g_str_equal);
    Attempt attempt = {im, order, opset, json_array(), layers, stop_tensors};
    translate(&attempt, inputs);
    json_t *stop_at = json_array();
    for (void *entry = json_object_iter(stop_tensors); entry;
         entry = json_object_iter_next(stop_tensors, entry))
        json_array_append_new(stop_at, json_string(json_object_iter_key(entry)));
    json_object_set_new(description, "obstacles", attempt.obstacles);
    json_object_set_new(description, "stop_at", stop_at);
    if (!im->samples_interact && json_array_size(attempt.obstacles) == 0)
        *graph = g_steal_pointer(&im->graph);
    return !im->samples_interact;
}

bool translate_model(const ModelFile *file, const ImportOptions *options, json_t *description,
                     Graph **graph, GError **error) {
    *graph = NULL;
    g_autoptr(NodeOrder) order = node_order_new(file->proto->graph, options, error);
    g_autoptr(GArray) inputs =
        order ? model_inputs(file->proto->graph, order, options, error) : NULL;
    if (!inputs)
        return false;
    // If the first axis is no batch of independent samples, whole tensors are one sample.
    int64_t batch = common_batch(inputs);
    bool is_done =
        (batch > 1 && try_batch(file, options, order, inputs, batch, description, graph)) ||
        try_batch(file, options, order, inputs, 1, description, graph);
    g_assert(is_done);
    if (*graph && !graph_verify(*graph, error)) {
        g_clear_pointer(graph, graph_free);
        return false;
    }
    return true;
}
