#include "export/shared/engine/compute_cost.h"

#include "export/shared/engine/compute_time.h"
#include "export/shared/epilogue/describe.h"
#include "export/units/conv/conv_dot.h"
#include "export/units/parts/parts.h"

#include <math.h>

enum {
    PRODUCT_BITS = 16,
    LEAST_TWO_PORT_DEPTH = 1024, // a block's widest shape has only one port that can read
    LEAST_PIECE_WORDS = 512,
    MOST_PIECE_WORDS = 4096, // Yosys may join deeper blocks with a multiplexer of its own
};

// The loops, the walks and the drain's control, and the copy of the instruction.
LOGIC_COST(compute_control, .luts = 1000, .ffs = 1700);
// A lane's queues and addresses, and what it has for each other lane to find clashes and readers.
LOGIC_COST(compute_lane, .luts = 280, .ffs = 280);
LOGIC_COST(compute_lane_pair, .luts = 2.8, .ffs = 1.5);
// A bit of a lane's word: on its way to the array, as an operand, as a result, and into the bank.
LOGIC_COST(compute_word_bit, .luts = 1, .ffs = 8);
// A bit of the queue of loads, and of the word that is read.
LOGIC_COST(compute_load_bit, .luts = 0.7, .ffs = 2);
// The delay of the weights' row and column from one rank to the next.
LOGIC_COST(compute_weight_rank, .ffs = 32);
// The counters of o2h_tensor_weights, and a byte of a row: its choice of data and its write enable.
LOGIC_COST(compute_tensor_weights, .luts = 150, .ffs = 150);
LOGIC_COST(compute_tensor_byte, .luts = 10, .ffs = 2);
// A bit of an accumulator with the register that holds its result.
LOGIC_COST(compute_sum_bit, .luts = 1, .ffs = 2);
// A bit of a running maximum with the register that holds its result.
LOGIC_COST(compute_maximum_bit, .luts = 0.8, .ffs = 2);
// A bit of a choice among as many items as one LUT can take.
LOGIC_COST(compute_choice_bit, .luts = 1);

// Adds the cost of an o2h_tree_select.
static void add_select(Instance *instance, double bits, int64_t items) {
    int per_lut = instance->family->lut_inputs > 4 ? 4 : 2;
    for (; items > 1; items = ceil_div(items, per_lut)) {
        int64_t choices = ceil_div(items - 1, per_lut); // a single item is passed on
        instance_logic(instance, &compute_choice_bit, bits * (double)choices);
    }
}

// An o2h_deep_ram.
typedef struct {
    MemoryStyle style;
    int depth, width;
    int reading_ports;
    bool writes_bytes; // singly; a block's write enable covers 9 bits
} DeepRam;

// The blocks of a piece with at least `words` words; infinite if no block is that deep.
static double piece_blocks(const Family *family, const DeepRam *ram, int words) {
    const RamShape large_shapes[] = {family->large_ram, {0}};
    const RamShape *shape = ram->style == MEMORY_LARGE ? large_shapes : family->ram_shapes;
    int least_depth = ram->reading_ports > 1 ? MAX(words, LEAST_TWO_PORT_DEPTH) : words;
    int width = ram->writes_bytes ? ram->width / 8 * 9 : ram->width;
    double blocks = INFINITY;
    for (; shape->depth; shape++)
        if (shape->depth >= least_depth)
            blocks = MIN(blocks, (double)ceil_div(width, shape->width) * shape->blocks);
    return blocks;
}

static double deep_ram_blocks(const Family *family, const DeepRam *ram, int piece_words) {
    int whole_pieces = (ram->depth - 1) / piece_words;
    double blocks = piece_blocks(family, ram, ram->depth - whole_pieces * piece_words);
    return whole_pieces ? blocks + whole_pieces * piece_blocks(family, ram, piece_words) : blocks;
}

// Adds the cost of `copies` of the memory, and returns the words of a piece: the most with which it
// takes the fewest blocks.
static int describe_deep_ram(Instance *instance, DeepRam ram, int copies) {
    const Family *family = instance->family;
    int piece_words = MOST_PIECE_WORDS;
    for (int words = piece_words / 2; words >= LEAST_PIECE_WORDS; words /= 2)
        if (deep_ram_blocks(family, &ram, words) < deep_ram_blocks(family, &ram, piece_words))
            piece_words = words;
    double blocks = copies * deep_ram_blocks(family, &ram, piece_words);
    if (ram.style == MEMORY_LARGE)
        instance->cost.large_ram_blocks += blocks;
    else
        instance->cost.ram_blocks += blocks;

    int64_t pieces = ceil_div(ram.depth, piece_words);
    double bits = (double)copies * ram.reading_ports * ram.width;
    delay_describe(instance, bits, (int)pieces + (pieces > 1));
    add_select(instance, bits, pieces);
    return piece_words;
}

static void describe_scratch(const SharedEngine *engine, Instance *instance) {
    int word_bits = 8 * engine->word_bytes;
    DeepRam bank = {engine->scratch_style, engine->scratch_words, word_bits, .reading_ports = 2};
    instance_set(instance, "SCRATCH_WORDS", engine->scratch_words);
    instance_set(instance, "SCRATCH_PIECE_WORDS",
                 describe_deep_ram(instance, bank, engine->pixels));
    instance_set_style(instance, "SCRATCH", engine->scratch_style);
    instance->activation_bits += (int64_t)engine->pixels * engine->scratch_words * word_bits;

    double pixels = engine->pixels;
    int address_bits = unsigned_bits(engine->scratch_words - 1);
    instance_logic(instance, &compute_lane, pixels);
    instance_logic(instance, &compute_lane_pair, pixels * pixels);
    instance_logic(instance, &compute_word_bit, pixels * word_bits);
    instance_logic(instance, &compute_load_bit, word_bits);
    add_select(instance, pixels * (word_bits + address_bits) + word_bits, engine->pixels);
    add_select(instance, pixels * engine->lanes * MAX_BITS, engine->word_bytes / engine->lanes);
}

static void describe_weights(const SharedEngine *engine, const Dot *dot, Instance *instance) {
    int row_bits = 8 * engine_weight_row_bytes(engine);
    int slice_bits = 8 * MIN(engine_outputs(engine), engine->dram.beat_bytes);
    DeepRam slice = {engine->weight_style, engine->weight_rows, slice_bits, .reading_ports = 1,
                     .writes_bytes = engine->has_products};
    instance_set(instance, "WEIGHT_ROWS", engine->weight_rows);
    instance_set(instance, "WEIGHT_PIECE_ROWS",
                 describe_deep_ram(instance, slice, row_bits / slice_bits));
    instance_set_style(instance, "WEIGHT", engine->weight_style);
    instance_set(instance, "WEIGHT_PORTS", engine->weight_ports);
    instance_set(instance, "BEAT_BYTES", engine->dram.beat_bytes);
    instance->weight_bits += (int64_t)engine->weight_rows * row_bits;

    delay_describe(instance, 8 * engine->weight_ports * engine->dram.beat_bytes + row_bits, 1);
    instance_logic(instance, &compute_weight_rank,
                   (double)ceil_div(engine->word_bytes, dot_rank_products(dot)));
    add_select(instance, 8 * engine->word_bytes, engine_outputs(engine));
    instance_logic(instance, &compute_choice_bit, dot->b_bits * engine->word_bytes);
    if (dot->operands.pack_outputs > 1) // the borrows
        instance_logic(instance, &adder_bit, row_bits / 2.0);
    if (engine->has_products) {
        instance_logic(instance, &compute_tensor_weights, 1);
        instance_logic(instance, &compute_tensor_byte, engine_weight_row_bytes(engine));
    }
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

static void describe_products(const SharedEngine *engine, const Dot *dot, Instance *instance) {
    int dots = engine->pixels * engine_outputs(engine) / dot->operands.pack_outputs;
    instance_set(instance, "PACK_OUTPUTS", dot->operands.pack_outputs);
    dot_describe(dot, dots, instance);
    dot_add_logic(dot, PRODUCT_BITS, dots, instance);
    skew_add_cost(instance, 8L * engine->word_bytes, 8L * dot_rank_products(dot), engine->pixels);
}

static void add_sums(const SharedEngine *engine, Instance *instance) {
    double sum_bits = (double)engine->pixels * engine_outputs(engine) * engine->sum_bits;
    instance_logic(instance, &compute_sum_bit, sum_bits);
    if (engine->most_shift > 1) {
        instance_logic(instance, &compute_choice_bit, sum_bits);
        delay_describe(instance, sum_bits, 1);
    }

    double lanes = (double)engine->pixels * engine->lanes;
    add_select(instance, lanes * engine->sum_bits, engine_outputs(engine) / engine->lanes);
    delay_describe(instance, lanes * engine->sum_bits, 1);
    if (engine->has_maximum) {
        instance_logic(instance, &compute_maximum_bit,
                       engine->pixels * engine->word_bytes * MAXIMUM_BITS);
        add_select(instance, lanes * MAXIMUM_BITS, engine->word_bytes / engine->lanes);
        add_select(instance, lanes * engine->sum_bits, 2);
    }
}

void compute_describe(const SharedEngine *engine, Instance *instance) {
    instance_set(instance, "PIXELS", engine->pixels);
    instance_set(instance, "WORD_BYTES", engine->word_bytes);
    instance_set(instance, "FOLD_CHUNKS", engine->fold_chunks);
    instance_set(instance, "SUM_BITS", engine->sum_bits);
    instance_set(instance, "MOST_SHIFT", engine->most_shift);
    instance_set(instance, "HAS_MAXIMUM", engine->has_maximum);
    instance_set(instance, "HAS_PRODUCTS", engine->has_products);
    instance_set(instance, "LANES", engine->lanes);
    instance_set(instance, "FINISH_CYCLES", compute_finish_cycles(engine));
    instance_logic(instance, &compute_control, 1);
    describe_scratch(engine, instance);

    Dot dot = beat_dot(engine, 2, instance->family);
    if (!dot.fits)
        dot = beat_dot(engine, 1, instance->family);
    describe_weights(engine, &dot, instance);
    describe_products(engine, &dot, instance);
    add_sums(engine, instance);
    epilogue_describe(engine, instance);
}
