#include "export/units/parts/links.h"

#include "export/units/parts/parts.h"

// An o2h_fifo: its flags, and a bit of its two addresses and its count.
LOGIC_COST(fifo_control, .luts = 4, .ffs = 3);
LOGIC_COST(fifo_address_bit, .luts = 4, .ffs = 3);
// An o2h_fork: the ready of its input, and the handshake of one output.
LOGIC_COST(fork_control, .luts = 1);
LOGIC_COST(fork_output, .luts = 2, .ffs = 1);
// The flags of an o2h_gearbox_widen or o2h_gearbox_narrow.
LOGIC_COST(gearbox_control, .luts = 4, .ffs = 2);
// A bit of a counter of lanes or beats, in any gearbox.
LOGIC_COST(gearbox_counter_bit, .luts = 1, .ffs = 1);
// One side of an o2h_gearbox_ring. Unless its beats are whole rows, it also has an enable for each
// bank, and a row number, of which this is one bit.
LOGIC_COST(gearbox_ring_side, .luts = 12, .ffs = 6);
LOGIC_COST(gearbox_bank, .luts = 1);
LOGIC_COST(gearbox_row_bit, .luts = 1, .ffs = 1);

void fifo_add_cost(Instance *instance, const char *name, int64_t width, int64_t depth) {
    int64_t words = MAX(depth, 2);
    instance_ram(instance, name, words, width, 1);
    instance_logic(instance, &fifo_control, 1);
    instance_logic(instance, &fifo_address_bit, unsigned_bits(words - 1));
}

void fifo_describe(Instance *instance, int64_t width, int64_t depth) {
    instance_set(instance, "WIDTH", width);
    instance_set(instance, "DEPTH", depth);
    fifo_add_cost(instance, "STORE", width, depth);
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

static void add_ring(Instance *instance, int width, Side in, Side out) {
    int banks = MAX(in.lanes, out.lanes);
    int rows = (int)ceil_div(banks + 2 * MIN(in.lanes, out.lanes) + in.idle + out.idle, banks);
    instance_ram(instance, "BANK", rows, width, banks);

    int bank_bits = unsigned_bits(banks - 1);
    int row_bits = unsigned_bits(rows - 1);
    const Side sides[] = {in, out};
    for (int i = 0; i < 2; i++) {
        int64_t run_beats = ceil_div(sides[i].run, sides[i].lanes);
        instance_logic(instance, &gearbox_ring_side, 1);
        instance_logic(instance, &gearbox_counter_bit, unsigned_bits(run_beats - 1));
        if (sides[i].run == banks)
            continue;
        // Each bank's data is rotated, and its enable with it.
        rotate_describe(instance, banks * (width + 1), bank_bits / 2.0);
        instance_logic(instance, &gearbox_bank, banks);
        instance_logic(instance, &gearbox_row_bit, banks * row_bits);
    }
}

// A gearbox with a single granule on one side.
static void add_serializer(Instance *instance, int width, Side in, Side out) {
    bool narrows = in.lanes > 1;
    Side wide = narrows ? in : out;
    int counter_bits = unsigned_bits(wide.lanes - 1);
    if (wide.idle)
        counter_bits += unsigned_bits(wide.run);
    if (narrows)
        instance->cost.luts += width * multiplexer_luts(instance->family, in.lanes);
    else
        instance->cost.luts += out.lanes; // the enable of each lane's register
    instance_logic(instance, &gearbox_control, 1);
    instance_logic(instance, &gearbox_counter_bit, counter_bits);
    instance_logic(instance, &register_bit, out.lanes * width);
}

void gearbox_describe(Instance *instance, int bits, Beat in, Beat out) {
    instance_set(instance, "BITS", bits);
    instance_set(instance, "IN_LANES", in.lanes);
    instance_set(instance, "IN_PERIOD", in.period);
    instance_set(instance, "OUT_LANES", out.lanes);
    instance_set(instance, "OUT_PERIOD", out.period);

    int granule = (int)gcd(MIN(in.lanes, in.period), MIN(out.lanes, out.period));
    if (in.period != out.period)
        granule = (int)gcd(granule, gcd(in.period, out.period));
    int width = granule * bits;
    Side from = side_in_granules(in, granule);
    Side to = side_in_granules(out, granule);
    if (from.lanes > 1 && to.lanes > 1)
        add_ring(instance, width, from, to);
    else
        add_serializer(instance, width, from, to);
}
