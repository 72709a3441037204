// The words of a compute instruction that hold for all channels. hw/epilogue/o2h_epilogue.sv reads
// the same layout.
#pragma once

#include "export/shared/epilogue/epilogue.h"

// What decides whether a quotient is rounded up. Their sum picks a bit of `rounds_up`.
enum { QUOTIENT_ODD = 1, QUOTIENT_NEGATIVE = 2, BELOW_HALF_SET = 4, HALF_SET = 8 };

typedef struct {
    uint16_t rounds_up;
    uint16_t level_bits; // of the result; FLOATING_LEVEL_BITS makes floating codes
} RescaleSettings;

enum {
    LOOKS_UP = 1 << 0,
    IS_CENTRED = 1 << 1,
    COMBINES = 1 << 2,
    READS_OPERAND = 1 << 3,
    TAKES_MAXIMUM = 1 << 4,
    CHAINED_IS_FLOATING = 1 << 5,
    OPERAND_IS_FLOATING = 1 << 6,
};

// Positions in a centred table count as if its input had the shape's centred_bits.
typedef struct {
    uint32_t first_entry;
    uint32_t last_index; // the entry after this one is `last_entry`, which is not in the memory
    uint32_t origin;
    uint16_t centre, fraction_bits;
    uint32_t last_entry;
} TableSettings;

typedef struct {
    uint32_t flags;
    RescaleSettings sum, result;
    TableSettings table;
} EpilogueSettings;

G_STATIC_ASSERT(sizeof(EpilogueSettings) == EPILOGUE_WORDS * sizeof(uint32_t));

// The settings that do not depend on the shape: all but the table's.
EpilogueSettings epilogue_settings(const Epilogue *epilogue);

// The formats of the two inputs of `combined`. An affine has no operand, which gives NULL.
const Format *epilogue_chained_format(const Epilogue *epilogue);
const Format *epilogue_operand_format(const Epilogue *epilogue);

// Whether the rounding is a constant added in front of the shift.
static inline bool rounding_is_offset(Rounding rounding) {
    return rounding == ROUND_HALF_UP || rounding == ROUND_FLOOR || rounding == ROUND_CEIL;
}
