// A memory that is deeper than its blocks is cut by address into tiers, which a multiplexer joins.
#include "export/target/memory_cost.h"

#include "base/integers.h"

#include <math.h>

double multiplexer_luts(const Family *family, int64_t inputs) {
    if (inputs <= 1)
        return 0;
    if (inputs <= family->lut_inputs - 2) // one LUT has room for them and their selection
        return 1;
    return (double)inputs * family->luts_per_input;
}

static Resources rom_in_logic(const Family *family, int64_t depth, int64_t width) {
    // Each bit of the word is a function of the address. Equal functions share their logic, and a
    // shallow ROM has few different ones: this is how many to expect among `width` random ones,
    // apart from the two that are constant.
    double possible = exp2((double)MIN(depth, 32));
    double functions = (possible - 2) * -expm1((double)-width / possible);
    // A function takes a LUT for each 2^lut_inputs words, and multiplexers to join those.
    int64_t leaves = ceil_div(depth, 1 << family->lut_inputs);
    double luts = leaves <= family->joined_luts ? exp2(unsigned_bits(leaves - 1))
                                                : (double)leaves * family->luts_per_rom_lut;
    return (Resources){.luts = functions * luts, .ffs = functions};
}

static Resources ram_in_logic(const Family *family, int64_t depth, int64_t width) {
    double bits = (double)width;
    // Without LUT RAM: a flip-flop per bit, a read multiplexer and register, an enable per word.
    if (!family->lut_ram_shapes)
        return (Resources){.luts = bits * multiplexer_luts(family, depth) + (double)depth,
                           .ffs = bits * (double)(depth + 1)};
    Resources best = {.luts = INFINITY, .ffs = bits};
    for (const RamShape *shape = family->lut_ram_shapes; shape->depth; shape++) {
        int64_t tiers = ceil_div(depth, shape->depth);
        double storage = (double)(tiers * ceil_div(width, shape->width)) * shape->blocks;
        double write_enables = (double)(tiers - 1);
        best.luts =
            MIN(best.luts, storage + write_enables + bits * multiplexer_luts(family, tiers));
    }
    return best;
}

MemoryStyle memory_logic_ram_style(const Family *family) {
    return family->lut_ram_shapes ? MEMORY_LUT_RAM : MEMORY_LOGIC;
}

Resources memory_in_logic(const Family *family, int64_t depth, int64_t width, bool writable) {
    return writable ? ram_in_logic(family, depth, width) : rom_in_logic(family, depth, width);
}

typedef struct {
    Resources cost;
    int tier_words;
} BlockMapping;

static BlockMapping map_to_blocks(const Family *family, int64_t depth, int64_t width,
                                  bool writable) {
    // Yosys weighs a block against the multiplexers that join blocks in depth.
    BlockMapping best = {0};
    double best_score = INFINITY;
    for (const RamShape *shape = family->ram_shapes; shape->depth; shape++) {
        int64_t tiers = ceil_div(depth, shape->depth);
        // Tiers lie side by side in a block: bit by bit in a ROM, else by write-enable lane.
        int lane = 1;
        if (writable) // a word of less than a byte and its parity bit has a single enable
            lane = shape->width >= 9 ? family->write_lane : shape->width;
        int64_t count = ceil_div(tiers * ceil_div(width, lane), shape->width / lane);
        double blocks = (double)count * shape->blocks;
        int64_t multiplexer_bits = (tiers - 1) * width;
        int64_t write_enables = writable && tiers > 1 ? tiers : 0;
        double score =
            blocks * family->block_score + (double)(multiplexer_bits + count + write_enables);
        if (score < best_score) {
            best_score = score;
            double luts = (double)width * multiplexer_luts(family, tiers);
            best = (BlockMapping){{.ram_blocks = blocks, .luts = luts}, shape->depth};
        }
    }
    return best;
}

Resources memory_in_blocks(const Family *family, int64_t depth, int64_t width, bool writable) {
    return map_to_blocks(family, depth, width, writable).cost;
}

int memory_tier_words(const Family *family, int64_t depth, int64_t width, bool writable) {
    int words = map_to_blocks(family, depth, width, writable).tier_words;
    return family->registers_tiers && words < depth ? words : 0;
}

Resources memory_in_large_blocks(const Family *family, int64_t depth, int64_t width) {
    const RamShape *shape = &family->large_ram;
    int64_t tiers = ceil_div(depth, shape->depth);
    return (Resources){.large_ram_blocks = (double)(tiers * ceil_div(width, shape->width)),
                       .luts = (double)width * multiplexer_luts(family, tiers)};
}

// Each tier gets blocks of its own. Yosys may save some by filling their spare bits, but a design
// that fits must not depend on that.
Resources memory_in_ultra_ram(const Family *family, int64_t depth, int64_t width) {
    int slots = width <= 8 ? 8 : width <= 16 ? 4 : width <= 32 ? 2 : 1; // words in a row
    Resources cost = memory_in_large_blocks(family, ceil_div(depth, slots), slots * width);
    cost.luts += (double)width * multiplexer_luts(family, slots);
    return cost;
}

Resources memory_in_large_pair(const Family *family, int64_t depth, int64_t width) {
    int row_bits = unsigned_bits(depth - 1) - 1;
    Resources cost = resources_times(memory_in_large_blocks(family, ceil_div(depth, 2), width), 2);
    // Yosys lays the tiers of a bank side by side, in lanes of four bits with a write enable each.
    int64_t lanes = ceil_div(ceil_div(depth, 2), family->large_ram.depth) * ceil_div(width, 4);
    cost.large_ram_blocks = 2.0 * (double)ceil_div(lanes, family->large_ram.width / 4);
    // Each bank chooses among three rows and two words, and the output among three words. Registers
    // hold a write that waits, and the last word read.
    cost.luts += 4.0 * (double)(row_bits + width);
    cost.ffs += row_bits + 2.0 * (double)width;
    return cost;
}

double ram_shape_bits(const RamShape *shape) {
    return (double)shape->depth * shape->width;
}

double most_storage_bytes(const Device *device) {
    const Family *family = device->family;
    const RamShape *block = family->ram_shapes;
    Resources capacity = device->capacity;
    double bits = capacity.ram_blocks * ram_shape_bits(block) / block->blocks +
                  capacity.luts * (1 << family->lut_inputs);
    if (family->large_ram.depth)
        bits += capacity.large_ram_blocks * ram_shape_bits(&family->large_ram);
    return bits / 8;
}
