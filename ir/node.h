// One step of the graph. Its result is a height x width x channels tensor in that order (channels
// last), which is also the order of its hardware stream.
//
// This header, those of the operators and ir/golden/ need only libc: the emulator ships them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_BITS = 16 };

typedef struct {
    int height, width, channels;
} Shape;

static inline int64_t shape_pixels(Shape shape) {
    return (int64_t)shape.height * shape.width;
}

static inline int64_t shape_size(Shape shape) {
    return shape_pixels(shape) * shape.channels;
}

static inline bool shape_equal(Shape a, Shape b) {
    return a.height == b.height && a.width == b.width && a.channels == b.channels;
}

// An activation in fixed point. Codes are always unsigned, below 2^bits.
typedef uint16_t Code;

// real = scale[c] * (code - zero[c]). `bits` is 0 until the graph is quantized.
typedef struct {
    int bits;
    double *scale;    // [channels], positive
    int32_t *zero;    // [channels]; may lie outside the range of codes
    bool is_floating; // codes stand for a wider range of levels; see ir/golden/floating.h
} Format;

typedef enum {
    ROUND_HALF_UP,
    ROUND_HALF_EVEN,
    ROUND_HALF_AWAY,
    ROUND_HALF_TOWARD_ZERO,
    ROUND_FLOOR,
    ROUND_CEIL,
    ROUND_TOWARD_ZERO,
    ROUND_AWAY,
} Rounding;

// How a wide sum becomes a code, per channel:
//   code = clamp(round((sum * multiplier + offset) / 2^shift) + zero, low, high)
// For a floating format, the level is packed into a code just before the clamp.
typedef struct {
    int64_t offset;
    int32_t multiplier; // signed
    int32_t shift;      // 0..62
    int32_t zero, low, high;
} ChannelRescale;

// A multiplier whose magnitude fits this many bits is a few adders; a wider one takes DSPs.
enum { ADDER_MULTIPLIER_BITS = 6 };

typedef struct {
    Rounding rounding;
    ChannelRescale *channels; // NULL for operators that only move codes
} Rescale;

// A quantizer that the model file itself applies:
//   y = scale[c] * (clamp(round(x / scale[c]) + zero[c], low, high) - zero[c])
typedef struct {
    double *scale; // [channels]
    int32_t *zero; // [channels]
    int32_t low, high;
    Rounding rounding;
} Quantizer;

// What a rewrite of the float graph knows of a result, and samples may not show. All zero leaves
// everything to the quantizer. It is not stored.
typedef struct {
    int least_bits, least_weight_bits; // unless the user pins the layer's widths
    bool shares_scale;                 // between all channels
    float low, high;                   // if they differ: each channel needs codes for this range
    bool is_never_small; // linear codes of its input will do, though a steep function follows
} FormatNeeds;

typedef struct Operator Operator;
typedef struct Node Node;

struct Node {
    const Operator *op;
    char *name; // of the ONNX tensor that it yields; any text, so never emit it unescaped
    int id;     // position in Graph.nodes
    int input_count;
    Node **inputs;
    Shape shape;
    void *params; // the operator's own struct, from its header in ir/ops

    // The finish (ir/finish.h), applied in this order to the float result. Only operators with the
    // trait `finishes` have one, and a lookup's must be the same for all channels.
    float low, high;      // clamp; infinite by default
    Quantizer *quantizer; // usually NULL

    FormatNeeds needs;
    Format format;
    Rescale rescale;

    // [2][channels]: the code at which each channel clips from below, and then from above. Where it
    // cannot clip, or only as the model does, that is a number which no code reaches.
    int32_t *clipping_codes;
    bool has_clipping_codes;
};
