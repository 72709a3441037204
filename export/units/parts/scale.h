// The C side of o2h_scale, which multiplies by a channel's constant and adds its offset.
#pragma once

#include "export/units/parts/constant_table.h"

// The digits that hold every multiplier from `low` to `high`, or 0 if those are too wide for
// digits and go to an o2h_multiply.
int scale_digits(int64_t low, int64_t high);

bool scale_digits_hold(int digits, int64_t multiplier);

// The most stages that it takes, however it is built.
int scale_stages(int digits);

// The multiplier as an entry of a ConstantTable, and a channel's value of that entry.
TableConstant scale_multiplier_constant(const char *name, int digits);
Wide scale_multiplier_value(int digits, int64_t multiplier);

typedef struct {
    const ConstantTable *table; // already described
    int multiplier;             // its index in the table; the offset comes next
    int digits;
    int value_bits, result_bits; // signed
    int dropped_bits;            // of the result, at the low end
    int stages;
} Scale;

// The stages that this one needs; its own `stages` is not read.
int scale_least_stages(const Instance *instance, const Scale *scale);

// Declares an o2h_scale in each lane: sets NAME_DIGITS, NAME_A_PORT and NAME_B_PORT.
void scale_describe(Instance *instance, const char *name, const Scale *scale);
