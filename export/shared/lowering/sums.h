// How the array's sums differ from the golden model's. The array multiplies signed bytes, so it
// takes a constant off each code, and cuts wide weights into digits.
#pragma once

#include "export/shared/lowering/tasks.h"

// Whether the high bytes of these codes would not be positive as signed bytes.
static inline bool centres_high_plane(int bits) {
    return bits == MAX_BITS;
}

// What the array takes off each code.
static inline int code_centre(int bits) {
    return centres_high_plane(bits) ? 0x8080 : 0x80;
}

// Digit `digit` of a weight, from -128 to 127. Each counts 256 times as much as the one before.
static inline int weight_digit(int weight, int digit) {
    for (; digit > 0; digit--)
        weight = (weight + 128) >> 8;
    return ((weight + 128) & 0xFF) - 128;
}

// What the sums of a convolution depend on.
typedef struct {
    int64_t *totals;           // [output channel]: the sum of its weights
    int64_t largest_magnitude; // of a channel: the sum of its absolute weights
    int digits;
} WeightSummary;

WeightSummary *weight_summary_new(const Node *conv);
void weight_summary_free(void *summary);

// Sets the task's digits, and the members of its epilogue that describe the sums. `summary` is that
// of its convolution, if it has one. `fill_codes` are for the channels that have no source.
void task_set_sums(TaskList *list, Task *task, const WeightSummary *summary,
                   const Code *fill_codes);
