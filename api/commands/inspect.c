// What is in a model, what it becomes, and what stands between it and hardware.
#include "api/commands/command.h"
#include "api/pipeline/likely_state.h"
#include "api/pipeline/pipeline.h"
#include "base/json_fields.h"
#include "ir/ops/constant.h"
#include "ir/ops/conv.h"
#include "ir/ops/operator.h"
#include "ir/passes/simplify.h"

static const OptionRow inspect_options[] = {
    {{"Inspect", "graph", ONNX2HW_FLAG,
      .help = "also print the graph before and after simplification"},
     INTO(inspect.graph)},
    {.parse = NULL},
};

static int64_t node_parameters(const Node *node) {
    if (node->op == &constant_operator)
        return shape_size(node->shape);
    if (node->op != &conv_operator)
        return 0;
    return node_macs(node) / shape_pixels(node->shape) + node->shape.channels;
}

static json_t *describe_nodes(const Graph *graph) {
    json_t *nodes = json_array();
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        json_t *inputs = json_array();
        for (int i = 0; i < node->input_count; i++)
            json_array_append_new(inputs, json_integer(node->inputs[i]->id));
        json_array_append_new(nodes,
                              json_pack("{ss ss so s[iii] sI sI}", "name", node->name, "operator",
                                        node->op->name, "inputs", inputs, "shape",
                                        node->shape.height, node->shape.width, node->shape.channels,
                                        "macs", (json_int_t)node_macs(node), "parameters",
                                        (json_int_t)node_parameters(node)));
    }
    return nodes;
}

static json_t *total(const json_t *layers, const char *key) {
    json_int_t sum = 0;
    for (size_t i = 0; i < json_array_size(layers); i++)
        sum += json_integer_value(json_object_get(json_array_get(layers, i), key));
    return json_integer(sum);
}

static void add_dump(json_t *result, const char *key, const Graph *graph, const Options *options) {
    g_autofree char *dump = options->inspect.graph ? graph_dump(graph) : NULL;
    if (dump)
        json_object_set_new(result, key, json_string(dump));
}

static json_t *inspect(const Execution *execution, GError **error) {
    g_auto(Compilation)
        compilation = {.options = execution->options, .listener = execution->listener};
    if (!pipeline_run(&compilation, GOAL_SETTINGS, error))
        return NULL;
    const Recipe *recipe = compilation.recipe;
    ImportOptions options = recipe_import_options(recipe);
    g_autoptr(Graph) graph = NULL;
    json_t *result = onnx_inspect(recipe->model_path, &options, &graph, error);
    if (!result)
        return NULL;
    if (graph) {
        note_likely_state(graph, execution->listener);
        json_object_set_new(result, "imported", describe_nodes(graph));
        add_dump(result, "imported_text", graph, execution->options);
        if (!graph_simplify(graph, error))
            return result;
        json_t *layers = describe_nodes(graph);
        json_object_set_new(result, "layers", layers);
        add_dump(result, "layers_text", graph, execution->options);
        json_object_set_new(result, "macs", total(layers, "macs"));
        json_object_set_new(result, "parameters", total(layers, "parameters"));
    }
    onnx_check_obstacles(recipe->model_path, result, error);
    return result;
}

const Command inspect_command = {
    .description = {"inspect", "MODEL.onnx"},
    .takes_model = true,
    .groups = {inspect_options, import_options},
    .execute = inspect,
};
