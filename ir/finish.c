#include "ir/finish.h"

#include "ir/golden/kernel.h"

double round_as(Rounding rounding, double value) {
    switch (rounding) {
    case ROUND_HALF_UP:
        return floor(value + 0.5);
    case ROUND_HALF_EVEN:
        return rint(value);
    case ROUND_HALF_AWAY:
        return round(value);
    case ROUND_HALF_TOWARD_ZERO:
        return copysign(ceil(fabs(value) - 0.5), value);
    case ROUND_FLOOR:
        return floor(value);
    case ROUND_CEIL:
        return ceil(value);
    case ROUND_TOWARD_ZERO:
        return trunc(value);
    default:
        return copysign(ceil(fabs(value)), value);
    }
}

// Divides in single precision, as the runtimes do that the file was made for.
static double quantize_value(const Quantizer *quantizer, int channel, double value) {
    double scale = quantizer->scale[channel], zero = quantizer->zero[channel];
    double level = round_as(quantizer->rounding, (float)(value / scale));
    return scale * CLAMP(level, quantizer->low - zero, quantizer->high - zero);
}

double finish_value(const Node *node, int channel, double value) {
    value = CLAMP(value, node->low, node->high);
    return node->quantizer ? quantize_value(node->quantizer, channel, value) : value;
}

VECTORIZED void clamp_values(float *values, int64_t count, float low, float high) {
    for (int64_t i = 0; i < count; i++) {
        float value = values[i] < low ? low : values[i];
        values[i] = value > high ? high : value;
    }
}

void finish_result(const Node *node, float *values) {
    int64_t count = shape_size(node->shape);
    if (node_is_clamped(node))
        clamp_values(values, count, node->low, node->high);
    for (int64_t at = 0; node->quantizer && at < count; at += node->shape.channels)
        for (int c = 0; c < node->shape.channels; c++)
            values[at + c] = (float)quantize_value(node->quantizer, c, values[at + c]);
}

Range finish_limits(const Node *node, int channel) {
    return (Range){finish_value(node, channel, -INFINITY), finish_value(node, channel, INFINITY)};
}

bool node_is_clamped(const Node *node) {
    return node->low > -INFINITY || node->high < INFINITY;
}

bool node_is_pinned(const Node *node) {
    return node->quantizer &&
           (int64_t)node->quantizer->high - node->quantizer->low < (1 << MAX_BITS);
}

Quantizer *quantizer_new(int channels) {
    Quantizer *quantizer = g_new0(Quantizer, 1);
    quantizer->scale = g_new0(double, channels);
    quantizer->zero = g_new0(int32_t, channels);
    return quantizer;
}

void quantizer_free(Quantizer *quantizer) {
    if (!quantizer)
        return;
    g_free(quantizer->scale);
    g_free(quantizer->zero);
    g_free(quantizer);
}
