#include "api/options/table.h"

#include <float.h>

static const char processing_title[] = "Before and after the model";

const OptionRow import_options[] = {
    {{"Import", "input-shape", ONNX2HW_LIST, "[NAME=]1x3x224x224",
      .help = "the size of an input; repeat it for several"},
     INTO_LIST(import.input_shapes, parse_listed_text)},
    {{"Import", "input-value", ONNX2HW_LIST, "NAME=VALUE",
      .help = "make an input a constant; may be repeated"},
     INTO_LIST(import.input_values, parse_listed_text)},
    {{"Import", "state", ONNX2HW_LIST, "OUTPUT=INPUT",
      .help = "keep this output as the next frame's input; may be repeated"},
     INTO_LIST(import.states, parse_listed_text)},
    {{"Import", "stop-at", ONNX2HW_LIST, "TENSOR",
      .help = "end the network here; repeat it for several"},
     INTO_LIST(import.stop_at, parse_listed_text)},
    {{"Import", "ignore", ONNX2HW_LIST, "LAYER",
      .help = "pass this layer's input through; may be repeated"},
     INTO_LIST(import.ignore, parse_listed_text)},
    {{"Import", "transpose", ONNX2HW_FLAG, .help = "swap the two spatial axes in the whole graph"},
     INTO(import.transpose)},
    {.parse = NULL},
};

const OptionRow processing_options[] = {
    {{processing_title, "resize", ONNX2HW_TEXT, "WxH",
      .help = "resize images, bilinearly; N means NxN"},
     INTO(processing.resize)},
    {{processing_title, "keep-aspect", ONNX2HW_CHOICE, "fit|cover",
      .help = "keep the proportions: lie within that size, or cover it"},
     INTO(processing.keep_aspect)},
    {{processing_title, "crop", ONNX2HW_TEXT, "WxH",
      .help = "then take the centre, padding if need be"},
     INTO(processing.crop)},
    {{processing_title, "border", ONNX2HW_CHOICE, "black|reflect",
      .help = "what pads a crop (default black)"},
     INTO(processing.border)},
    {{processing_title, "colour", ONNX2HW_CHOICE, "rgb|bgr",
      .help = "the model's colour order (default rgb)"},
     INTO(processing.colour)},
    {{processing_title, "normalize", ONNX2HW_CHOICE, "imagenet|unit|symmetric|none",
      .help = "how pixels become the model's input: torchvision's mean and deviation, 0 to 1, "
              "-1 to 1, or 0 to 255; short for --mean and --scale"},
     INTO(processing.normalize)},
    {{processing_title, "mean", ONNX2HW_TEXT, "M[,M...]",
      .help = "the model gets (x - mean) * scale, computed in hardware; one value, or one per "
              "channel"},
     INTO_LIST(processing.mean, parse_fractions)},
    {{processing_title, "scale", ONNX2HW_TEXT, "S[,S...]",
      .help = "see --mean; fractions such as 1/255 are fine"},
     INTO_LIST(processing.scale, parse_fractions)},
    {{processing_title, "raw-type", ONNX2HW_CHOICE, "uint8|uint16|float",
      .help = "the type of that x (default uint8 for images, else float)"},
     INTO(processing.raw_type)},
    {{processing_title, "output-stage", ONNX2HW_CHOICE, "scores|top1|rgb",
      .help = "end with the scores (default), each pixel's best class, or its colour"},
     INTO(processing.output_stage)},
    {{processing_title, "colours", ONNX2HW_TEXT, "0xRRGGBB,...",
      .help = "the colour of each class"},
     INTO_LIST(processing.colours, parse_colours)},
    {{processing_title, "threshold", ONNX2HW_NUMBER, "X",
      "the score from which a lone channel is class 1", .low = -FLT_MAX, .high = FLT_MAX},
     INTO(processing.threshold)},
    {.parse = NULL},
};

const OptionRow quantization_options[] = {
    {{"Quantization", "calib", ONNX2HW_DATA, "DATA",
      .help = "calibration samples, in any form that run takes"},
     INTO(quantization.calib)},
    {{"Quantization", "input-range", ONNX2HW_LIST, "[NAME=]LO:HI",
      .help = "the range of an input when there are no samples"},
     INTO_LIST(quantization.input_ranges, parse_input_range)},
    {{"Quantization", "bits", ONNX2HW_INTEGER, "N",
      "pin weights and activations (default: as accuracy needs)", .low = 2, .high = MAX_BITS},
     INTO(quantization.bits)},
    {{"Quantization", "weight-bits", ONNX2HW_INTEGER, "N", "pin the weights", .low = 2,
      .high = MAX_BITS},
     INTO(quantization.weight_bits)},
    {{"Quantization", "activation-bits", ONNX2HW_INTEGER, "N", "pin the activations", .low = 2,
      .high = MAX_BITS},
     INTO(quantization.activation_bits)},
    {{"Quantization", "output-bits", ONNX2HW_INTEGER, "N",
      "width of the outputs (default 16, or as the inputs on the dneuro bus)", .low = 2,
      .high = MAX_BITS},
     INTO(quantization.output_bits)},
    {{"Quantization", "layer-bits", ONNX2HW_LIST, "LAYER=W[:A]",
      .help = "pin one layer's weights and activations; may be repeated"},
     INTO_LIST(quantization.layer_bits, parse_layer_bits)},
    {{"Quantization", "clipping", ONNX2HW_CHOICE, "none|mse|kl|quantile",
      .help = "how activation ranges are cut"},
     INTO(quantization.clipping)},
    {{"Quantization", "quantile", ONNX2HW_NUMBER, "Q", "clip at this quantile (default 0.9999)",
      .low = 0.5, .high = 1},
     INTO(quantization.quantile)},
    {{"Quantization", "rescaling", ONNX2HW_CHOICE, "single-shift|double-shift|fixed16|fixed32",
      .help = "the form of rescale factors (default: a few adders)"},
     INTO(quantization.rescaling)},
    {{"Quantization", "weights-per-layer", ONNX2HW_FLAG,
      .help = "one weight scale per layer, not per output"},
     INTO(quantization.weights_per_layer)},
    {.parse = NULL},
};

const OptionRow hardware_options[] = {
    {{"Hardware", "board", ONNX2HW_TEXT, "NAME",
      .help = "a board from 'onnx2hw devices', or a board file: its part, DRAM and clock, with "
              "room left for the DMA"},
     INTO(hardware.board)},
    {{"Hardware", "device", ONNX2HW_TEXT, "NAME",
      .help = "a bare part from 'onnx2hw devices', or a device file (default: UltraScale+ DSPs and "
              "no memory limit)"},
     INTO(hardware.device)},
    {{"Hardware", "dram", ONNX2HW_CHOICE, "auto|off|on",
      .help = "use the board's DRAM: where that is faster or fits only so (the default), never, or "
              "for all that the shared engine can do, which suits --reuse"},
     INTO(hardware.dram)},
    {{"Hardware", "dsps", ONNX2HW_INTEGER, "N",
      "DSP budget (default: the device's; else 128, or the least that the model needs)", .low = 1,
      .high = LARGEST_COUNT},
     INTO(hardware.dsps)},
    {{"Hardware", "memory", ONNX2HW_BYTES, "BYTES",
      "budget for weights and buffers; may end in K, M or G", .low = 1, .high = 1e12},
     INTO(hardware.memory_bytes)},
    {{"Hardware", "fps", ONNX2HW_NUMBER, "N",
      "build the cheapest design that reaches this frame rate", .low = 1e-6, .high = 1e10},
     INTO(hardware.fps)},
    {{"Hardware", "clock", ONNX2HW_NUMBER, "MHZ",
      "clock for frame rates and constraints (default: by the board or the device's family)",
      .low = 0.001, .high = 10000},
     INTO(hardware.clock_mhz)},
    {{"Hardware", "name", ONNX2HW_TEXT, "NAME",
      .help = "top module and C prefix (default network)"},
     INTO(hardware.name)},
    {{"Hardware", "bus", ONNX2HW_CHOICE, "axi-stream|dneuro|memory-mapped",
      .help = "the data ports (default axi-stream)"},
     INTO(hardware.bus)},
    {{"Hardware", "stream-bits", ONNX2HW_INTEGER, "N",
      "width of the AXI4-Stream ports, a power of two", .low = 8, .high = MAX_STREAM_BITS},
     INTO(hardware.stream_bits)},
    {{"Hardware", "loadable-weights", ONNX2HW_FLAG,
      .help = "load weights at run time, which frees UltraRAM and SPRAM for them"},
     INTO(hardware.loadable_weights)},
    {{"Hardware", "no-winograd", ONNX2HW_FLAG, .help = "use direct convolution only"},
     INTO(hardware.no_winograd)},
    {{"Hardware", "accumulator-bits", ONNX2HW_INTEGER, "N",
      "refuse the design if a sum could need more", .low = 2, .high = 64},
     INTO(hardware.accumulator_bits)},
    {{"Hardware", "pin", ONNX2HW_LIST, "LAYER=I:O:H:W",
      .help = "fix a layer's parallel inputs, outputs, kernel rows and columns; 0 leaves one "
              "free; may be repeated"},
     INTO_LIST(hardware.pins, parse_pin)},
    {{"Hardware", "config", ONNX2HW_PATH, "FILE.ini", .help = "DNeuro export parameters"},
     INTO(hardware.config)},
    {.parse = NULL},
};

const OptionRow clipping_options[] = {
    {{"Clipping", "allow-clipping", ONNX2HW_FLAG,
      .help = "give results even for data far outside the design's ranges, or far too faint"},
     INTO(allow_clipping)},
    {.parse = NULL},
};

static bool is_in_group(const OptionRow *row, const OptionRow *group) {
    for (; group->parse; group++)
        if (group == row)
            return true;
    return false;
}

static void *member_of(Options *options, const OptionRow *row) {
    return (char *)options + row->offset;
}

bool option_set(const OptionRow *row, const char *text, Options *options, GError **error) {
    const onnx2hw_option *option = &row->option;
    if (option->kind == ONNX2HW_FLAG && text)
        return fail_usage(error, "--%s is a flag, and takes no value", option->name);
    // On a command line, such a value is the next option.
    if (option->kind != ONNX2HW_FLAG && (!text || !*text || g_str_has_prefix(text, "--")))
        return fail_usage(error, "--%s needs a value: %s", option->name, option->placeholder);
    bool shapes_model = is_in_group(row, import_options) || is_in_group(row, processing_options);
    if (shapes_model && !options->model_option)
        options->model_option = option->name;
    OptionValue value = {option, text, options->texts};
    return row->parse(&value, member_of(options, row), error);
}

bool option_add_array(const OptionRow *row, Array *array, Options *options, GError **error) {
    g_autoptr(Array) added = array;
    const onnx2hw_option *option = &row->option;
    if (option->kind != ONNX2HW_DATA)
        return fail_usage(error, "--%s takes no array", option->name);
    DataSource *source = member_of(options, row);
    if (source->path && !source->arrays)
        return refuse_second_value(option, error);
    if (!source->arrays)
        *source = (DataSource){option->name, array_list_new()};
    if (array_list_find(source->arrays, added->name))
        return fail_usage(error, "--%s has two arrays named '%s'; name each after its input",
                          option->name, added->name);
    g_ptr_array_add(source->arrays, g_steal_pointer(&added));
    return true;
}
