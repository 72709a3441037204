// The epilogue of the shared engine turns a sum into a code in three steps: a rescale, a table, and
// the combination with a second tensor, the operand. The last two are optional. Each channel has a
// record with its constants. docs/shared-engine.md ("The epilogue") has the arithmetic.
#pragma once

#include "export/rtl/instance.h"
#include "ir/graph.h"

// What a rescale is built for: code = clamp(round((input * multiplier + offset) >> shift) + zero).
typedef struct {
    int multiplier_bits; // signed
    int total_bits;      // signed, of the offset and of what is shifted
    int shift_bits;
    int code_bits;
    int zero_bits;  // signed; 0 if it only has the roundings that are part of the offset
    int clamp_bits; // of a channel's own limits; 0 if it only clamps to the range of the codes
    int packs;      // 1 if it can make floating codes
} RescaleShape;

// What the table is built for.
typedef struct {
    int entry_bits; // 0 if there is no table
    int fraction_bits;
    int centred_bits; // of the input of a centred table; 0 if it has no such tables
} TableShape;

// What the combination of the chained level x and the operand's level b is built for:
//   x * (b * product + factor) + (b * gain + lead)
// For a maximum it takes the larger of the first half and minus the second.
typedef struct {
    int chained_bits; // of x; 0 if nothing is combined, and FLOATING_LEVEL_BITS for floating codes
    int operand_bits; // of b, likewise
    int product_bits; // signed like those below; 0 if the two are never multiplied
    int factor_bits;  // of all that x is multiplied by
    int gain_bits;
    int combined_bits;
    int has_maximum; // `lead` is 0 without
} TermsShape;

// What an epilogue is built for. All zero is one that can do nothing. Every member is an int.
typedef struct {
    RescaleShape sum;
    TableShape table;
    TermsShape terms;
    RescaleShape result; // of the combined terms
} EpilogueShape;

// What an epilogue does for one layer.
typedef struct {
    // For each channel, the array's sum plus this is the sum of weight times code.
    const int64_t *sum_offsets;
    int channels;
    int sum_bits; // signed, of the array's sums

    // Each of the three may be NULL, and each reads the result of the one before.
    const Node
        *rescaled; // a conv, a product, a sum pool or an affine; without it the sum is the code
    const Node *lookup;
    const Node *combined; // an elementwise or an affine
    int chained_input;    // the input of `combined` that comes from the step before

    // Of the code that the sum is if `rescaled` is NULL.
    int bits;
} Epilogue;

// The fields of a compute instruction that only the epilogue reads.
enum { EPILOGUE_WORDS = 8 };

// Whether the node can be an Epilogue's member of that name.
bool epilogue_can_rescale(const Node *node);
bool epilogue_can_combine(const Node *node);

// Grows the shape until it can run the epilogue.
void epilogue_shape_cover(EpilogueShape *shape, const Epilogue *epilogue);

// Grows the shape so that other training runs, and most other networks, are covered too.
void epilogue_shape_add_headroom(EpilogueShape *shape);

// NULL if the shape can run the epilogue. Else what it lacks, as in "a table", to be freed.
char *epilogue_shape_lacks(const EpilogueShape *shape, const Epilogue *epilogue);

// A row of the record memory has the records of `lanes` channels, in a whole number of words.
int epilogue_row_bytes(const EpilogueShape *shape, int lanes, int word_bytes);

// The rows for `channels` channels, a multiple of `lanes`. Those past the epilogue's yield 0.
GBytes *epilogue_records(const EpilogueShape *shape, const Epilogue *epilogue, int channels,
                         int lanes, int word_bytes);

// Entries that the lookup takes in the table memory, a multiple of 8; 0 for NULL.
int epilogue_table_entries(const Node *lookup);

// Those entries, of two bytes each.
GBytes *epilogue_table(const Node *lookup);

// `table_entry` is where the table starts in the table memory, a multiple of 8.
void epilogue_encode(const EpilogueShape *shape, const Epilogue *epilogue, int table_entry,
                     uint32_t words[EPILOGUE_WORDS]);

// The entries of the table memory that these words can read; `count` is 0 without a lookup.
void epilogue_table_span(const uint32_t words[EPILOGUE_WORDS], int *first, int *count);

// What the hardware makes of a sum, given the record row, the lane in it and the table memory.
Code epilogue_evaluate(const EpilogueShape *shape, const uint32_t words[EPILOGUE_WORDS],
                       const uint8_t *row, int lane, const Code *tables, int64_t sum, Code operand);
