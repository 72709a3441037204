#include "export/shared/engine/compute_cost.h"

#include "export/shared/engine/compute_time.h"
#include "export/shared/epilogue/describe.h"
#include "export/units/conv/conv_dot.h"
#include "export/units/parts/parts.h"

#include <math.h>

enum {
    PRODUCT_BITS = 16,
    MAXIMUM_BITS = 17,
    LEAST_TWO_PORT_DEPTH = 1024, // a block's widest shape has only one port that can read
    MOST_PIECE_WORDS = 4096,     // Yosys may join deeper blocks with a multiplexer of its own
};

// The loops, the walks and the drain's control, and the copy of the instruction.
LOGIC_COST(compute_control, .luts = 1500, .ffs = 2000);
// A lane's queues and addresses.
LOGIC_COST(compute_lane, .luts = 350, .ffs = 350);
// A bit of a lane's word, on its way to or from the scratch memory.
LOGIC_COST(compute_word_bit, .luts = 1.5, .ffs = 7);
// A bit of an accumulator with the register that holds its result.
LOGIC_COST(compute_sum_bit, .luts = 1, .ffs = 2);
// A bit of a running maximum with the register that holds its result.
LOGIC_COST(compute_maximum_bit, .luts = 0.7, .ffs = 2);
// An input bit of a multiplexer that is a tree of o2h_one_of_four.
LOGIC_COST(compute_choice_bit, .luts = 1.0 / 3);

// Describes `copies` o2h_deep_ram, and returns the words of a piece.
static int describe_memory(Instance *instance, MemoryStyle style, int depth, int width,
                           int least_piece_words, int copies) {
    const Family *family = instance->family;
    bool is_large = style == MEMORY_LARGE;
    const RamShape large_shapes[] = {family->large_ram, {0}};
    const RamShape *best = NULL;
    double best_price = INFINITY;
    for (const RamShape *shape = is_large ? large_shapes : family->ram_shapes; shape->depth;
         shape++) {
        double pieces = (double)ceil_div(depth, shape->depth);
        double blocks = pieces * (double)ceil_div(width, shape->width) * shape->blocks;
        double price = blocks + pieces / 8; // a piece's multiplexer is worth a part of a block
        if (shape->depth >= least_piece_words && shape->depth <= MOST_PIECE_WORDS &&
            price < best_price) {
            best = shape;
            best_price = price;
        }
    }
    g_assert(best);

    double pieces = (double)ceil_div(depth, best->depth);
    double blocks = copies * pieces * (double)ceil_div(width, best->width) * best->blocks;
    double bits = (double)copies * width;
    *(is_large ? &instance->cost.large_ram_blocks : &instance->cost.ram_blocks) += blocks;
    instance_logic(instance, &register_bit, bits * (pieces + (pieces > 1)));
    instance_logic(instance, &compute_choice_bit, bits * (pieces - 1));
    return best->depth;
}

static void describe_scratch(const SharedEngine *engine, Instance *instance) {
    int word_bits = 8 * engine->word_bytes;
    int piece_words = describe_memory(instance, engine->scratch_style, engine->scratch_words,
                                      word_bits, LEAST_TWO_PORT_DEPTH, engine->pixels);
    instance_set(instance, "SCRATCH_WORDS", engine->scratch_words);
    instance_set(instance, "SCRATCH_PIECE_WORDS", piece_words);
    instance_set_style(instance, "SCRATCH", engine->scratch_style);
    instance->activation_bits += (int64_t)engine->pixels * engine->scratch_words * word_bits;

    double pixels = engine->pixels;
    instance_logic(instance, &compute_lane, pixels);
    instance_logic(instance, &compute_word_bit, pixels * word_bits);
    instance_logic(instance, &compute_choice_bit, (pixels + 1) * pixels * (word_bits + 20));
}

static void describe_weights(const SharedEngine *engine, Instance *instance) {
    int row_bits = 8 * engine_weight_row_bytes(engine);
    int slice_bits = 8 * MIN(engine_outputs(engine), engine->dram.beat_bytes);
    int piece_rows = describe_memory(instance, engine->weight_style, engine->weight_rows,
                                     slice_bits, 0, row_bits / slice_bits);
    instance_set(instance, "WEIGHT_ROWS", engine->weight_rows);
    instance_set(instance, "WEIGHT_PIECE_ROWS", piece_rows);
    instance_set_style(instance, "WEIGHT", engine->weight_style);
    instance_set(instance, "WEIGHT_PORTS", engine->weight_ports);
    instance_set(instance, "BEAT_BYTES", engine->dram.beat_bytes);
    instance->weight_bits += (int64_t)engine->weight_rows * row_bits;
    instance_logic(instance, &register_bit, row_bits);
    instance_logic(instance, &adder_bit, row_bits);
}

// The products of one beat, for one pixel and one or two outputs. The upper weight of a pack takes
// a ninth bit, since it may be -128 less a borrow.
static Dot beat_dot(const SharedEngine *engine, int pack_outputs, const Family *family) {
    DotOperands operands = {
        .products = engine->word_bytes,
        .run_beats = 1,
        .pack_pixels = 1,
        .pack_outputs = pack_outputs,
        .activation_bits = 8,
        .weight_bits = pack_outputs > 1 ? 9 : 8,
        .product_bits = PRODUCT_BITS,
        .sum_bits = PRODUCT_BITS + unsigned_bits(engine->word_bytes - 1),
        .least_field_bits = PRODUCT_BITS,
    };
    return dot_new(operands, family);
}

static void describe_array(const SharedEngine *engine, Instance *instance) {
    Dot dot = beat_dot(engine, 2, instance->family);
    if (!dot.fits)
        dot = beat_dot(engine, 1, instance->family);
    int sums = engine->pixels * engine_outputs(engine);
    int dots = sums / dot.operands.pack_outputs;
    instance_set(instance, "PACK_OUTPUTS", dot.operands.pack_outputs);
    dot_describe(&dot, dots, instance);
    dot_add_logic(&dot, PRODUCT_BITS, dots, instance);
    skew_add_cost(instance, 8L * engine->word_bytes, 8L * dot_rank_products(&dot), engine->pixels);

    double sum_bits = (double)sums * engine->sum_bits;
    instance_logic(instance, &compute_sum_bit, sum_bits);
    instance_logic(instance, &compute_choice_bit, sum_bits);
    if (engine->most_shift > 1) {
        instance_logic(instance, &adder_bit, sum_bits);
        instance_logic(instance, &register_bit, sum_bits);
    }
    if (engine->has_maximum)
        instance_logic(instance, &compute_maximum_bit,
                       engine->pixels * engine->word_bytes * MAXIMUM_BITS);
}

void compute_describe(const SharedEngine *engine, Instance *instance) {
    instance_set(instance, "PIXELS", engine->pixels);
    instance_set(instance, "WORD_BYTES", engine->word_bytes);
    instance_set(instance, "FOLD_CHUNKS", engine->fold_chunks);
    instance_set(instance, "SUM_BITS", engine->sum_bits);
    instance_set(instance, "MOST_SHIFT", engine->most_shift);
    instance_set(instance, "HAS_MAXIMUM", engine->has_maximum);
    instance_set(instance, "LANES", engine->lanes);
    instance_set(instance, "FINISH_CYCLES", compute_finish_cycles(engine));
    instance_logic(instance, &compute_control, 1);
    describe_scratch(engine, instance);
    describe_weights(engine, instance);
    describe_array(engine, instance);
    epilogue_describe(engine, instance);
}
