#include "api/pipeline/settings.h"

#include "export/folder/folder.h"
#include "export/target/board_file.h"
#include "frontend/n2d2/export_ini.h"

static Clipping chosen_clipping(const Options *options) {
    if (options->quantization.clipping.is_given)
        return CLIP_NONE + options->quantization.clipping.value;
    return options->quantization.quantile.is_given ? CLIP_QUANTILE : CLIP_DEFAULT;
}

static bool read_quantization(const Options *options, Settings *settings, GError **error) {
    const GArray *layer_bits = options->quantization.layer_bits;
    const GArray *input_ranges = options->quantization.input_ranges;
    OptionalInteger rescaling = options->quantization.rescaling;
    settings->quantize = (QuantizeOptions){
        .weight_bits = options_weight_bits(options),
        .activation_bits = options_activation_bits(options),
        .output_bits = (int)integer_or(options->quantization.output_bits, 0),
        .layer_bits = (const LayerBits *)layer_bits->data,
        .layer_bits_count = (int)layer_bits->len,
        .input_ranges = (const InputRange *)input_ranges->data,
        .input_range_count = (int)input_ranges->len,
        .clipping = chosen_clipping(options),
        .quantile = number_or(options->quantization.quantile, 0),
        .rescaling = rescaling.is_given ? RESCALE_SINGLE_SHIFT + rescaling.value : RESCALE_DEFAULT,
        .weights_per_layer = options->quantization.weights_per_layer,
    };
    if (options->quantization.quantile.is_given && settings->quantize.clipping != CLIP_QUANTILE)
        return fail_usage(error, "--quantile goes with --clipping quantile");
    return true;
}

// A later pin of the same layer replaces an earlier one.
static void add_pin(GArray *pins, Pin pin) {
    for (guint i = 0; i < pins->len; i++)
        if (g_str_equal(g_array_index(pins, Pin, i).layer, pin.layer))
            g_array_remove_index(pins, i);
    g_array_append_val(pins, pin);
}

static bool check_network_name(const ExportParameters *file, GError **error) {
    g_autoptr(GError) problem = NULL;
    return !file->network || folder_check_name(file->network, &problem) ||
           fail(error, "line %d: %s", file->network_line, problem->message);
}

static bool read_config(const Options *options, Settings *settings, ExportParameters *file,
                        GError **error) {
    const char *path = options->hardware.config;
    if (!path)
        return true;
    settings->config = ini_read_file(path, error);
    if (!settings->config)
        return false;
    g_autoptr(GArray) layers = g_array_new(FALSE, FALSE, sizeof(Instantiation));
    if (!export_ini_read(settings->config, file, layers, &settings->configured_stage, error) ||
        (!options->hardware.name && !check_network_name(file, error))) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    for (guint i = 0; i < layers->len; i++) {
        Instantiation layer = g_array_index(layers, Instantiation, i);
        add_pin(settings->pins, (Pin){layer.layer, layer.channels, layer.outputs,
                                      layer.kernel_height, layer.kernel_width});
    }
    return true;
}

static bool read_target(const Options *options, DesignOptions *design, GError **error) {
    if (!options_check_target(options, error))
        return false;
    if (options->hardware.board) {
        const Board *board = board_find(options->hardware.board, error);
        if (board)
            design_options_set_board(design, board);
        return board != NULL;
    }
    const Device *device = device_find(options->hardware.device, error);
    if (device)
        design_options_set_device(design, device);
    return device != NULL;
}

static bool read_hardware(const Options *options, Settings *settings, GError **error) {
    ExportParameters file = {0};
    if (!read_config(options, settings, &file, error))
        return false;
    for (guint i = 0; i < options->hardware.pins->len; i++)
        add_pin(settings->pins, g_array_index(options->hardware.pins, Pin, i));
    const char *default_name = file.network ? file.network : "network";
    double stated_mhz = number_or(options->hardware.clock_mhz, file.frequency_mhz);
    DesignOptions *design = &settings->design;
    *design = (DesignOptions){
        .name = options->hardware.name ? options->hardware.name : default_name,
        .dram_use = (DramUse)integer_or(options->hardware.dram, DRAM_AUTO),
        .dsps = (int)integer_or(options->hardware.dsps, file.dsps),
        .memory_bytes = integer_or(options->hardware.memory_bytes, (int64_t)file.memory_bytes),
        .fps = number_or(options->hardware.fps, 0),
        .clock_mhz = stated_mhz,
        .has_own_clock = stated_mhz > 0,
        .bus = (Bus)integer_or(options->hardware.bus, BUS_AXI_STREAM),
        .stream_bits = (int)integer_or(options->hardware.stream_bits, 0),
        .has_own_output_bits = options->quantization.output_bits.is_given,
        .loadable_weights = options->hardware.loadable_weights,
        .no_winograd = options->hardware.no_winograd,
        .accumulator_bits =
            (int)integer_or(options->hardware.accumulator_bits, file.accumulator_bits),
    };
    if (!read_target(options, design, error))
        return false;
    if (options->hardware.reuse) {
        settings->reused = reused_design_open(options, design, error);
        if (!settings->reused)
            return false;
    }
    return folder_check_name(design->name, error) && design_options_check(design, error);
}

bool settings_read(const Options *options, Settings *settings, GError **error) {
    *settings = (Settings){.pins = g_array_new(FALSE, FALSE, sizeof(Pin)),
                           .configured_stage = output_stage_default()};
    return read_quantization(options, settings, error) && read_hardware(options, settings, error);
}

void settings_clear(Settings *settings) {
    g_clear_pointer(&settings->pins, g_array_unref);
    g_clear_pointer(&settings->reused, reused_design_free);
    g_clear_pointer(&settings->config, ini_free);
    g_clear_pointer(&settings->configured_stage.colours, g_array_unref);
}

static bool has_node_named(const Graph *graph, const char *name) {
    for (guint id = 0; id < graph->nodes->len; id++)
        if (g_str_equal(graph_node(graph, id)->name, name))
            return true;
    return false;
}

static bool is_inherited_from(const Ini *config, const char *name) {
    const IniSection *section = config ? g_hash_table_lookup(config->by_name, name) : NULL;
    return section && section->is_parent;
}

GArray *settings_pins_for(const Settings *settings, const Graph *graph) {
    GArray *pins = g_array_new(FALSE, FALSE, sizeof(Pin));
    for (guint i = 0; i < settings->pins->len; i++) {
        Pin pin = g_array_index(settings->pins, Pin, i);
        if (!is_inherited_from(settings->config, pin.layer) || has_node_named(graph, pin.layer))
            g_array_append_val(pins, pin);
    }
    return pins;
}
