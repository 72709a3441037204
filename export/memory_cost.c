#include "export/memory_cost.h"

#include "ir/integers.h"

#include <math.h>

double multiplexer_luts(const Family *family, int64_t inputs) {
    return family->lut_inputs >= 6 ? ceil((double)(inputs - 1) / 3) : (double)(inputs - 1) * 0.8;
}

static Resources rom_in_logic(const Family *family, int64_t depth, int64_t width) {
    // Equal columns share their logic, and a shallow ROM has few distinct ones.
    double columns = depth < 16 ? fmin((double)width, exp2((double)depth) - 2) : (double)width;
    int64_t leaves = ceil_div(depth, 1 << family->lut_inputs);
    // Six-input families join four LUTs in dedicated multiplexers.
    int64_t joined = family->lut_inputs >= 6 ? ceil_div(leaves, 4) : leaves;
    return (Resources){.luts = columns * ((double)leaves + multiplexer_luts(family, joined)),
                       .ffs = (double)width};
}

static Resources ram_in_logic(const Family *family, int64_t depth, int64_t width) {
    double bits = (double)width;
    if (!family->has_lut_ram)
        return (Resources){.luts = bits * multiplexer_luts(family, depth) + (double)depth,
                           .ffs = bits * (double)(depth + 1)};
    // A group of LUTs has one write port and gives `group_bits` bits at `group_depth` addresses.
    bool wide = family->lut_inputs >= 6;
    int group_depth = !wide ? 16 : depth <= 32 ? 32 : 64;
    int group_bits = !wide ? 4 : depth <= 32 ? 6 : 3;
    int group_luts = wide ? 4 : 6;
    int64_t layers = ceil_div(depth, group_depth);
    return (Resources){.luts = (double)(layers * (ceil_div(width, group_bits) * group_luts + 1)) +
                               bits * multiplexer_luts(family, layers),
                       .ffs = bits};
}

Resources memory_in_logic(const Family *family, int64_t depth, int64_t width, bool writable) {
    return writable ? ram_in_logic(family, depth, width) : rom_in_logic(family, depth, width);
}

Resources memory_in_blocks(const Family *family, int64_t depth, int64_t width, bool writable) {
    // Yosys weighs a block against the multiplexers that join blocks in depth.
    const double multiplexer_bit_in_blocks = 0.5 / (family->lut_inputs >= 6 ? 257 : 128);
    Resources best = {0};
    double best_score = INFINITY;
    for (const RamShape *shape = family->ram_shapes; shape->depth; shape++) {
        int64_t layers = ceil_div(depth, shape->depth);
        // Layers lie side by side in a block: bit by bit in a ROM, else by write-enable lane.
        int lane = !writable ? 1 : shape->width % 9 == 0 ? 9 : shape->width;
        int64_t count = ceil_div(layers * ceil_div(width, lane), shape->width / lane);
        double blocks = (double)count * shape->blocks;
        double score = blocks + (double)((layers - 1) * width) * multiplexer_bit_in_blocks +
                       (double)count / 257;
        if (score < best_score) {
            best_score = score;
            best = (Resources){.ram_blocks = blocks,
                               .luts = (double)width * multiplexer_luts(family, layers)};
        }
    }
    return best;
}

Resources memory_in_large_blocks(const Family *family, int64_t depth, int64_t width) {
    const RamShape *shape = &family->large_ram;
    int64_t layers = ceil_div(depth, shape->depth);
    return (Resources){.large_ram_blocks = (double)(layers * ceil_div(width, shape->width)),
                       .luts = (double)width * multiplexer_luts(family, layers)};
}
