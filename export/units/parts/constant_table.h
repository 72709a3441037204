// Tables of constants that may differ from channel to channel, such as a rescale's multiplier and
// offset: the C side of o2h_table_rom and o2h_table_constant.
//
// The upper bits of a constant are often the same in all channels. Those become a parameter and
// cost nothing, and only the bits below them are stored. A row of the ROM holds those of each lane
// in turn, and within a lane those of each constant in the table's order.
#pragma once

#include "export/rtl/instance.h"

// Bits that hold low..high in two's complement.
int wide_signed_bits(Wide low, Wide high);

enum { MAX_TABLE_CONSTANTS = 6 };

// Which channel each lane handles in each row of a table.
typedef struct {
    int lanes, rows;
    // Gives -1 for an idle lane. NULL means row * lanes + lane; a single row with more lanes
    // than channels holds several pixels.
    int (*channel)(const void *context, int row, int lane);
    const void *context;
} LaneMap;

typedef struct {
    const char *name; // in the template's parameters
    bool is_signed;
    int bits;
    bool may_grow; // `bits` is only the least width, and grows to hold every channel's value
    int delay;     // pipeline stages from the ROM to where the constant is used

    // Set by constant_table_describe.
    int stored_bits;
    int position; // of the stored bits, among those of a lane
    Wide varying; // ones in the stored bits that differ between channels
    Wide shared;  // the value with its stored bits cleared
} TableConstant;

typedef struct {
    LaneMap map;
    int channels;
    // Gives a channel's value of each constant.
    void (*values)(const void *context, int channel, Wide *values);
    const void *context;
    int count;
    TableConstant constants[MAX_TABLE_CONSTANTS];

    // Set by constant_table_describe.
    int lane_bits; // stored for each lane
    bool is_block_rom;
} ConstantTable;

// Sizes the constants and adds the cost of the table. It sets these parameters:
//   NAME_FILE, NAME_STYLE        if anything is stored
//   NAME_CONSTANT_BITS           for each constant that may grow
//   NAME_CONSTANT_STORED_BITS    for each constant, unless it is 0
//   NAME_CONSTANT_SHARED         likewise
void constant_table_describe(Instance *instance, const char *name, ConstantTable *table);

// An o2h_table_join reads a table that has been described, while `bits` of each lane wait.
void table_join_describe(Instance *instance, const ConstantTable *table, int bits);

enum { MOST_TABLE_JOIN_STAGES = 2 };

static inline int table_join_stages(const ConstantTable *table) {
    return table->is_block_rom ? MOST_TABLE_JOIN_STAGES : 1;
}

static inline bool table_constant_is_zero(const TableConstant *constant) {
    return constant->stored_bits == 0 && constant->shared == 0;
}
