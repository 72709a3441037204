// What a memory costs in each style, as Yosys maps it.
#pragma once

#include "export/target/device.h"

// Where a memory is built: the STYLE parameter of o2h_rom, o2h_ram and o2h_weights.
typedef enum {
    MEMORY_LOGIC,
    MEMORY_BLOCK,
    MEMORY_LARGE,
    MEMORY_LUT_RAM,
    MEMORY_LARGE_PAIR, // of single-port banks; only for o2h_fifo_store
} MemoryStyle;

// Such a memory is slow to read, so its output must go straight into a register.
static inline bool memory_is_in_blocks(MemoryStyle style) {
    return style == MEMORY_BLOCK || style == MEMORY_LARGE || style == MEMORY_LARGE_PAIR;
}

// The style of a writable memory_in_logic: LUT RAM where there is any, else flip-flops.
MemoryStyle memory_logic_ram_style(const Family *family);

// LUTs per bit of a multiplexer.
double multiplexer_luts(const Family *family, int64_t inputs);

Resources memory_in_logic(const Family *family, int64_t depth, int64_t width, bool writable);
Resources memory_in_blocks(const Family *family, int64_t depth, int64_t width, bool writable);
Resources memory_in_large_blocks(const Family *family, int64_t depth, int64_t width);

// The words of a tier, if a memory_in_blocks has several that should each get a register; else 0.
// See hw/parameters/o2h_tiers.svh.
int memory_tier_words(const Family *family, int64_t depth, int64_t width, bool writable);

// A buffer in large RAMs, with a write and a read in every cycle: an o2h_ultra_ram where they have
// two ports, and else an o2h_single_port_pair.
Resources memory_in_ultra_ram(const Family *family, int64_t depth, int64_t width);
Resources memory_in_large_pair(const Family *family, int64_t depth, int64_t width);

double ram_shape_bits(const RamShape *shape);

// What a device could hold with all its RAM full and every LUT a ROM.
double most_storage_bytes(const Device *device);
