#include "ir/vectorized.h"

VECTORIZED void clamp_values(float *values, int64_t count, float low, float high) {
    for (int64_t i = 0; i < count; i++) {
        float value = values[i] < low ? low : values[i];
        values[i] = value > high ? high : value;
    }
}

VECTORIZED bool all_within(const float *values, int64_t count, float low, float high) {
    int within = 1;
    for (int64_t i = 0; i < count; i++)
        within &= (values[i] >= low) & (values[i] <= high);
    return within;
}
