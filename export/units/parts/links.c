#include "export/units/parts/links.h"

#include "export/units/parts/parts.h"

// An o2h_credits: a bit of its count.
LOGIC_COST(credits_bit, .luts = 1.1, .ffs = 1);
// An o2h_fifo_store: its flags; a bit of its two addresses and its count; and what makes both
// addresses wrap if its depth is no power of two.
LOGIC_COST(store_control, .luts = 7, .ffs = 4);
LOGIC_COST(store_address_bit, .luts = 1.6, .ffs = 3);
LOGIC_COST(store_wrapping, .luts = 5, .ffs = 2);
// An o2h_fork: the ready of its input, and the handshake of one output.
LOGIC_COST(fork_control, .luts = 1);
LOGIC_COST(fork_output, .luts = 2, .ffs = 1);
// The flags of an o2h_gearbox_widen or o2h_gearbox_narrow.
LOGIC_COST(gearbox_control, .luts = 3.5, .ffs = 1);
// An o2h_gearbox_ring: its flags, and a bit of its two counts of items. A side whose beats are not
// whole rows also has an enable and a row number for each bank.
LOGIC_COST(ring_control, .luts = 6, .ffs = 10);
LOGIC_COST(ring_count_bit, .luts = 4, .ffs = 2);
LOGIC_COST(ring_bank, .luts = 1.5);
LOGIC_COST(ring_row_bit, .luts = 1, .ffs = 1);

// Cycles through an o2h_gearbox_widen or o2h_gearbox_narrow, and through an o2h_gearbox_ring.
enum { SERIALIZER_LATENCY = 1, RING_LATENCY = 3 };

// The words that an o2h_fifo needs to pass a beat per cycle.
enum { LEAST_FIFO_WORDS = 4 };

void credits_describe(Instance *instance, int64_t count) {
    instance_logic(instance, &credits_bit, unsigned_bits(count - 1) + 1);
}

void fifo_store_describe(Instance *instance, const char *name, int64_t width, int64_t depth) {
    MemoryStyle style = instance_fifo_ram(instance, name, depth, width);
    int bits = unsigned_bits(depth - 1);
    int free_depth = memory_is_in_blocks(style) ? 256 : style == MEMORY_LUT_RAM ? 32 : 0;
    instance_logic(instance, &store_control, 1);
    instance_logic(instance, &store_address_bit, bits);
    if (depth > free_depth && depth < INT64_C(1) << bits)
        instance_logic(instance, &store_wrapping, 1);
    if (memory_is_in_blocks(style))
        instance_logic(instance, &register_bit, (double)width);
}

void fifo_parts_describe(Instance *instance, const char *name, int64_t width, int64_t depth) {
    int64_t words = MAX(depth, LEAST_FIFO_WORDS);
    credits_describe(instance, words);
    fifo_store_describe(instance, name, width, words);
}

void fifo_describe(Instance *instance, int64_t width, int64_t depth) {
    instance_set(instance, "WIDTH", width);
    instance_set(instance, "DEPTH", depth);
    fifo_parts_describe(instance, "STORE", width, depth);
}

void fork_describe(Instance *instance, int64_t width, int outputs) {
    instance_set(instance, "WIDTH", width);
    instance_set(instance, "OUTPUTS", outputs);
    instance_logic(instance, &fork_control, 1);
    instance_logic(instance, &fork_output, outputs);
}

// The input or output of o2h_gearbox. It counts in granules, the largest groups of codes that no
// beat on either side divides.
typedef struct {
    int lanes;   // of a full beat
    int idle;    // lanes missing from the last beat of a run
    int64_t run; // one beat, if no beat is short
} Side;

static Side side_in_granules(Beat beat, int granule) {
    int lanes = (int)MIN(beat.lanes, beat.period) / granule;
    int64_t run = ceil_div(beat.period, granule);
    int idle = (int)(ceil_div(run, lanes) * lanes - run);
    return (Side){lanes, idle, idle ? run : lanes};
}

// The codes in a granule.
static int granule_of(Beat in, Beat out) {
    int64_t granule = gcd(MIN(in.lanes, in.period), MIN(out.lanes, out.period));
    if (in.period != out.period)
        granule = gcd(granule, gcd(in.period, out.period));
    return (int)granule;
}

static bool needs_ring(Beat in, Beat out) {
    int granule = granule_of(in, out);
    return side_in_granules(in, granule).lanes > 1 && side_in_granules(out, granule).lanes > 1;
}

static void add_ring(Instance *instance, int width, Side in, Side out) {
    int banks = MAX(in.lanes, out.lanes);
    int rows = (int)ceil_div(banks + 3 * MIN(in.lanes, out.lanes) + in.idle + out.idle, banks);
    instance_logic_ram(instance, "BANK", rows, width, banks); // a rotator follows the banks
    instance_logic(instance, &ring_control, 1);
    instance_logic(instance, &ring_count_bit, unsigned_bits(rows * banks - 1) + 1);
    instance_logic(instance, &register_bit, out.lanes * width);

    int bank_bits = unsigned_bits(banks - 1);
    int row_bits = unsigned_bits(rows - 1);
    const Side sides[] = {in, out};
    for (int i = 0; i < 2; i++) {
        counter_describe(instance, ceil_div(sides[i].run, sides[i].lanes));
        if (sides[i].run == banks && sides[i].lanes == banks)
            continue;
        // Each stage of an o2h_rotate takes two bits of the amount.
        int stages = (bank_bits + 1) / 2;
        instance->cost.luts += stages * banks * width * multiplexer_luts(instance->family, 4);
        instance_logic(instance, &ring_bank, banks);
        instance_logic(instance, &ring_row_bit, banks * row_bits + bank_bits);
    }
}

static void add_widener(Instance *instance, int width, Side out) {
    instance_logic(instance, &gearbox_control, 1);
    instance_logic(instance, &register_bit, out.lanes * (width + 1));
    counter_describe(instance, ceil_div(out.run, out.lanes));
}

static void add_narrower(Instance *instance, int width, Side in) {
    instance->cost.luts += width * multiplexer_luts(instance->family, in.lanes);
    instance_logic(instance, &gearbox_control, 1);
    instance_logic(instance, &register_bit, width);
    counter_describe(instance, in.lanes);
    if (in.idle)
        counter_describe(instance, in.run);
}

int gearbox_latency(Beat in, Beat out) {
    return needs_ring(in, out) ? RING_LATENCY : SERIALIZER_LATENCY;
}

void gearbox_describe(Instance *instance, int bits, Beat in, Beat out) {
    instance_set(instance, "BITS", bits);
    instance_set(instance, "IN_LANES", in.lanes);
    instance_set(instance, "IN_PERIOD", in.period);
    instance_set(instance, "OUT_LANES", out.lanes);
    instance_set(instance, "OUT_PERIOD", out.period);

    int granule = granule_of(in, out);
    Side from = side_in_granules(in, granule);
    Side to = side_in_granules(out, granule);
    if (needs_ring(in, out))
        add_ring(instance, granule * bits, from, to);
    else if (from.lanes > 1)
        add_narrower(instance, granule * bits, from);
    else
        add_widener(instance, granule * bits, to);
}
