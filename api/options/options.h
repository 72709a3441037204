// All that a user has asked for, as typed values. The table of options fills it in; the commands
// and the pipeline only read it. What was not given is NULL, false, empty or not `is_given`.
#pragma once

#include "export/schedule/design.h"
#include "frontend/data/dataset.h"
#include "ir/quant/quantize.h"

// For a choice, the value is the position of the chosen word, from 0.
typedef struct {
    bool is_given;
    int64_t value;
} OptionalInteger;

typedef struct {
    bool is_given;
    double value;
} OptionalNumber;

typedef struct {
    bool is_given;
    int width, height;
} OptionalSize;

// Part `part`, counted from 1, of `parts` equal parts.
typedef struct {
    bool is_given;
    int64_t part, parts;
} OptionalShard;

typedef struct {
    const char *path;    // of the model or the design folder; for `model_bytes`, only a name
    GBytes *model_bytes; // an ONNX file in memory
    const char *output;  // the design folder of a compile; else the file for the model's outputs
    bool keeps_outputs;  // in the result
    DataSource input, labels;
    bool allow_clipping;
    OptionalInteger seed;

    // The name of some given option of `import` or `processing`, which a design cannot take.
    const char *model_option;

    struct {
        GArray *input_shapes, *stop_at, *ignore; // const char *
        GArray *states, *input_values;           // likewise
        bool transpose;
    } import;

    struct {
        OptionalSize resize, crop;
        OptionalInteger keep_aspect, border, colour, normalize, raw_type, output_stage;
        GArray *mean, *scale; // double; NULL if not given
        GArray *colours;      // guint32 0xRRGGBB; NULL if not given
        OptionalNumber threshold;
    } processing;

    struct {
        DataSource calib;
        GArray *input_ranges; // InputRange
        GArray *layer_bits;   // LayerBits
        OptionalInteger bits, weight_bits, activation_bits, output_bits;
        OptionalInteger clipping, rescaling;
        OptionalNumber quantile;
        bool weights_per_layer;
    } quantization;

    struct {
        const char *board, *device, *name, *config, *reuse;
        OptionalInteger target, dram, dsps, memory_bytes, bus, stream_bits, accumulator_bits;
        OptionalNumber fps, clock_mhz;
        bool loadable_weights, no_winograd;
        GArray *pins; // Pin
    } hardware;

    struct {
        bool graph;
    } inspect;

    struct {
        OptionalInteger top;
        bool background_class;
        OptionalNumber tolerance;
    } run;

    struct {
        OptionalInteger simulator, frames;
        OptionalNumber stall;
        OptionalShard shard;
        const char *trace, *junit;
    } sim;

    struct {
        const char *plot;
    } explore;

    struct {
        bool no_route, flat;
        const char *nextpnr, *netlist;
    } synth;

    GStringChunk *texts; // owns all text above
} Options;

void options_init(Options *options);
void options_clear(Options *options);

static inline int64_t integer_or(OptionalInteger option, int64_t fallback) {
    return option.is_given ? option.value : fallback;
}

static inline double number_or(OptionalNumber option, double fallback) {
    return option.is_given ? option.value : fallback;
}

// The pinned widths of weights and of activations. 0 leaves them to the quantizer.
int options_weight_bits(const Options *options);
int options_activation_bits(const Options *options);

// Refuses --board together with --device.
bool options_check_target(const Options *options, GError **error);

// Makes `error` a mistake in the value of the option `name`, and yields false.
bool option_blame(const char *name, GError **error);
