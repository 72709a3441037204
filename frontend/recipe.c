#include "frontend/recipe.h"

#include "frontend/data/images/image_layout.h"

json_t *data_rules_store(const DataRules *rules) {
    return json_pack("{sosisi}", "images", preprocessing_store(&rules->preprocessing), "top_n",
                     rules->scoring.top_n, "label_offset", rules->scoring.label_offset);
}

bool data_rules_load(json_t *stored, DataRules *rules) {
    json_t *images;
    return !json_unpack(stored, "{sosisi}", "images", &images, "top_n", &rules->scoring.top_n,
                        "label_offset", &rules->scoring.label_offset) &&
           rules->scoring.label_offset >= 0 && preprocessing_load(images, &rules->preprocessing);
}

Recipe *recipe_new(void) {
    Recipe *recipe = g_new(Recipe, 1);
    *recipe = (Recipe){
        .input_shapes = g_ptr_array_new_null_terminated(0, g_free, TRUE),
        .stop_at = g_ptr_array_new_null_terminated(0, g_free, TRUE),
        .ignore = g_ptr_array_new_null_terminated(0, g_free, TRUE),
        .states = g_ptr_array_new_null_terminated(0, g_free, TRUE),
        .input_values = g_ptr_array_new_null_terminated(0, g_free, TRUE),
        .axis_order = {0, 1, 2},
        .stage = output_stage_default(),
    };
    normalization_init(&recipe->normalization);
    return recipe;
}

void recipe_free(Recipe *recipe) {
    g_free(recipe->model_path);
    g_clear_pointer(&recipe->model_bytes, g_bytes_unref);
    g_free(recipe->softmax.name);
    g_free(recipe->softmax.input);
    g_ptr_array_unref(recipe->input_shapes);
    g_ptr_array_unref(recipe->stop_at);
    g_ptr_array_unref(recipe->ignore);
    g_ptr_array_unref(recipe->states);
    g_ptr_array_unref(recipe->input_values);
    g_array_unref(recipe->stage.colours);
    normalization_clear(&recipe->normalization);
    g_free(recipe);
}

static char **list_or_null(const GPtrArray *list) {
    return list->len ? (char **)list->pdata : NULL;
}

ImportOptions recipe_import_options(const Recipe *recipe) {
    return (ImportOptions){.input_shapes = list_or_null(recipe->input_shapes),
                           .stop_at = list_or_null(recipe->stop_at),
                           .ignore = list_or_null(recipe->ignore),
                           .states = list_or_null(recipe->states),
                           .input_values = list_or_null(recipe->input_values),
                           .transpose = recipe->transpose,
                           .contents = recipe->model_bytes};
}

// N2D2's size does not say how many axes the model's input has, nor where its channels are. The
// model takes one of these forms; the error is that of the first, which is N2D2's own.
static Graph *import_with_data_shape(const Recipe *recipe, ImportOptions options, GError **error) {
    int sizes[] = {recipe->data_shape.width, recipe->data_shape.height,
                   recipe->data_shape.channels};
    int x = sizes[recipe->axis_order[recipe->transpose]];
    int y = sizes[recipe->axis_order[!recipe->transpose]], c = sizes[recipe->axis_order[2]];
    g_autoptr(GPtrArray) forms = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(forms, g_strdup_printf("1x%dx%dx%d", c, y, x));
    g_ptr_array_add(forms, g_strdup_printf("1x%dx%dx%d", y, x, c));
    if (y == 1)
        g_ptr_array_add(forms, g_strdup_printf("1x%dx%d", c, x));
    if (y == 1 && c == 1)
        g_ptr_array_add(forms, g_strdup_printf("1x%d", x));
    Graph *graph = NULL;
    for (guint i = 0; !graph && i < forms->len; i++) {
        options.input_shapes = (char *[]){g_ptr_array_index(forms, i), NULL};
        graph = onnx_import(recipe->model_path, &options, i ? NULL : error);
    }
    if (graph)
        g_clear_error(error);
    return graph;
}

static bool check_data_shape(const Graph *graph, Shape data, GError **error) {
    if (!data.channels || !graph->inputs->len)
        return true;
    const Port *port = graph_input(graph, 0);
    ImageLayout layout;
    bool is_picture = data.height > 1 && data.width > 1 && image_layout_of(port, &layout);
    if (shape_size(data) == shape_size(port->node->shape) &&
        (!is_picture || (layout.shape.height == data.height && layout.shape.width == data.width)))
        return true;
    g_autofree char *dims = dims_text(port->dims, port->rank);
    return fail(error,
                "[sp] gives SizeX=%d, SizeY=%d and NbChannels=%d, but input '%s' has shape %s; "
                "correct the size or set IgnoreInputSize=1",
                data.width, data.height, data.channels, port->name, dims);
}

Graph *recipe_import(const Recipe *recipe, GError **error) {
    ImportOptions options = recipe_import_options(recipe);
    if (recipe->impose_data_shape && !options.input_shapes)
        return import_with_data_shape(recipe, options, error);
    return onnx_import(recipe->model_path, &options, error);
}

bool recipe_add_input_stage(const Recipe *recipe, Graph *graph, GError **error) {
    bool permutes = recipe->axis_order[0] != 0 || recipe->axis_order[1] != 1;
    if (permutes && !input_permute(graph, recipe->axis_order, error))
        return false;
    // A shape in the options overrides the size that an INI file states.
    if (!recipe->input_shapes->len && !check_data_shape(graph, recipe->data_shape, error))
        return false;
    bool normalizes = recipe->normalization.gain->len || recipe->raw_type != RAW_DEFAULT;
    return !normalizes || input_normalize(graph, &recipe->normalization, recipe->raw_type, error);
}

bool recipe_add_output_stage(const Recipe *recipe, Graph *graph, GError **error) {
    if (recipe->softmax.name && !output_add_softmax(graph, &recipe->softmax, error))
        return false;
    return output_add_stage(graph, &recipe->stage, error);
}
