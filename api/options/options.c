#include "api/options/options.h"

#define NEW_LIST(Type) g_array_new(FALSE, FALSE, sizeof(Type))

void options_init(Options *options) {
    *options = (Options){
        .import.input_shapes = NEW_LIST(const char *),
        .import.stop_at = NEW_LIST(const char *),
        .import.ignore = NEW_LIST(const char *),
        .import.states = NEW_LIST(const char *),
        .import.input_values = NEW_LIST(const char *),
        .quantization.input_ranges = NEW_LIST(InputRange),
        .quantization.layer_bits = NEW_LIST(LayerBits),
        .hardware.pins = NEW_LIST(Pin),
        .texts = g_string_chunk_new(256),
    };
}

void options_clear(Options *options) {
    g_clear_pointer(&options->model_bytes, g_bytes_unref);
    g_clear_pointer(&options->input.arrays, g_ptr_array_unref);
    g_clear_pointer(&options->labels.arrays, g_ptr_array_unref);
    g_array_unref(options->import.input_shapes);
    g_array_unref(options->import.stop_at);
    g_array_unref(options->import.ignore);
    g_array_unref(options->import.states);
    g_array_unref(options->import.input_values);
    g_clear_pointer(&options->processing.mean, g_array_unref);
    g_clear_pointer(&options->processing.scale, g_array_unref);
    g_clear_pointer(&options->processing.colours, g_array_unref);
    g_clear_pointer(&options->quantization.calib.arrays, g_ptr_array_unref);
    g_array_unref(options->quantization.input_ranges);
    g_array_unref(options->quantization.layer_bits);
    g_array_unref(options->hardware.pins);
    g_string_chunk_free(options->texts);
}

int options_weight_bits(const Options *options) {
    int64_t all = integer_or(options->quantization.bits, 0);
    return (int)integer_or(options->quantization.weight_bits, all);
}

int options_activation_bits(const Options *options) {
    int64_t all = integer_or(options->quantization.bits, 0);
    return (int)integer_or(options->quantization.activation_bits, all);
}

bool options_check_target(const Options *options, GError **error) {
    if (options->hardware.board && options->hardware.device)
        return fail_usage(error, "--board already gives the part, so leave out --device; or leave "
                                 "out --board, for a bare part without DRAM");
    return true;
}

bool option_blame(const char *name, GError **error) {
    g_prefix_error(error, "--%s: ", name);
    if (error)
        (*error)->code = ERROR_USAGE;
    return false;
}
