// The parameters of an o2h_window, and what it costs.
#include "export/units/window/banks.h"
#include "export/units/window/reach.h"

// The handshakes, and a stage of the valid bit, level and turn that travel with a beat.
LOGIC_COST(window_control, .luts = 3, .ffs = 2);
LOGIC_COST(window_stage, .ffs = 4.5);
// An o2h_lap_counter, and a bit of it.
LOGIC_COST(window_loop, .luts = 3, .ffs = 1);
LOGIC_COST(window_loop_bit, .luts = 0.3, .ffs = 1);
// A bit of an o2h_tally.
LOGIC_COST(window_tally_bit, .luts = 1.5, .ffs = 1);
// A bit of the address or the turn of an o2h_ring_pointer, or of the address of a bank; and what
// that bit takes more if it does not wrap at a power of two.
LOGIC_COST(window_pointer_bit, .luts = 1.1, .ffs = 1);
LOGIC_COST(window_bank_address_bit, .luts = 0.6, .ffs = 1);
LOGIC_COST(window_wrapping_bit, .luts = 1.5);
// The write enable of a set of banks.
LOGIC_COST(window_write_enable, .luts = 1, .ffs = 1);
// A bit of the position of an o2h_window_border, and the test whether a read lies outside.
LOGIC_COST(padding_position_bit, .luts = 1.5, .ffs = 1);
LOGIC_COST(padding_read, .luts = 1, .ffs = 1);
// A bit of a word, in a multiplexer with up to four inputs.
LOGIC_COST(window_multiplexer_bit, .luts = 1);

static void set_geometry(const Sweep *sweep, int folds, Instance *instance) {
    WindowAxis rows = sweep->window.rows, columns = sweep->window.columns;
    instance_set(instance, "IN_HEIGHT", sweep->input.height);
    instance_set(instance, "IN_WIDTH", sweep->input.width);
    if (sweep->beat_pixels > 1)
        instance_set(instance, "BEAT_PIXELS", sweep->beat_pixels);
    instance_set(instance, "ROW_STRIDE", rows.stride);
    instance_set(instance, "COLUMN_STRIDE", columns.stride);
    instance_set(instance, "ROW_DILATION", rows.dilation);
    instance_set(instance, "COLUMN_DILATION", columns.dilation);
    instance_set(instance, "PAD_TOP", rows.pad);
    instance_set(instance, "PAD_LEFT", columns.pad);
    instance_set(instance, "CHUNKS", sweep->chunks);
    instance_set(instance, "COLUMN_PASSES", columns.size / sweep->tap_columns);
    instance_set(instance, "ROW_PASSES", rows.size / sweep->tap_rows);
    instance_set(instance, "FOLDS", folds);
    instance_set(instance, "GROUPS", sweep->groups);
    instance_set(instance, "TILES", sweep_row_tiles(sweep));
    instance_set(instance, "OUT_HEIGHT", sweep->output.height);
}

static int pixel_words(const Sweep *sweep) {
    return sweep->groups * sweep->chunks;
}

static void add_loop(Instance *instance, int64_t count) {
    if (count == 1)
        return;
    instance_logic(instance, &window_loop, 1);
    instance_logic(instance, &window_loop_bit, unsigned_bits(count - 1));
}

// The counters of o2h_window_walk and o2h_window_flow.
static void add_loops(const Sweep *sweep, int folds, Instance *instance) {
    add_loop(instance, sweep->chunks);
    add_loop(instance, sweep->window.columns.size / sweep->tap_columns);
    add_loop(instance, sweep->window.rows.size / sweep->tap_rows);
    add_loop(instance, folds);
    add_loop(instance, sweep->groups);
    add_loop(instance, pixel_words(sweep));
    bool is_padded = reaches_padding(sweep);
    if (is_padded || sweep->input.height > 1) {
        add_loop(instance, sweep_row_tiles(sweep));
        add_loop(instance, sweep->output.height);
    }
    if (is_padded || sweep->banking.pitch > sweep->input.width)
        add_loop(instance, ceil_div(sweep->input.width, sweep->beat_pixels));
    if (is_padded)
        add_loop(instance, sweep->input.height);
}

// The pixels that the ring holds beyond the unit's capacity; see o2h_window_flow.
static int64_t extra_pixels(const Sweep *sweep) {
    Reach rows = row_reach(sweep), columns = column_reach(sweep);
    int64_t width = sweep->input.width;
    int64_t in_front = sweep->window.rows.pad * width + sweep->window.columns.pad;
    // Where padding is wider than the window, a corner passes pixels that later tiles still read.
    int64_t past_row = columns.last_start - rows.stride * width;
    int64_t past_frame = rows.last_start * width + columns.last_start - shape_pixels(sweep->input);
    // Room for one pixel lets a whole beat in, and the next one before the ready falls.
    int64_t late = pixel_words(sweep) == 1 ? 2 * sweep->beat_pixels - 1 : 0;
    return in_front + MAX(0, MAX(past_row, past_frame)) + late;
}

// The farthest that a tile's corner moves at once, either way, in an image of this width and size.
static int64_t longest_move(const Sweep *sweep, int64_t width, int64_t frame) {
    Reach rows = row_reach(sweep), columns = column_reach(sweep);
    int64_t along = columns.last_end - columns.first_end;
    int64_t to_row = rows.stride * width - along;
    int64_t to_frame = frame - (rows.last_end - rows.first_end) * width - along;
    return MAX(columns.stride, MAX(ABS(to_row), ABS(to_frame)));
}

// Bounds the two counts of o2h_window_flow, for a ring that holds `held` pixels.
static void describe_flow(const Sweep *sweep, int64_t capacity, int64_t held, Instance *instance) {
    Reach rows = row_reach(sweep), columns = column_reach(sweep);
    int64_t width = sweep->input.width, frame = shape_pixels(sweep->input);
    int64_t wide = MAX(width, columns.last_end);
    int64_t extra_rows = MAX(0, rows.last_end - sweep->input.height);
    int64_t padded_frame = (sweep->input.height + extra_rows) * wide;

    // The writer is at most `held` pixels past a corner, and has gained the padding on that way.
    int64_t past_row = MAX(0, columns.last_start) + held;
    int64_t from_origin = MAX(0, rows.last_start) * width + past_row;
    int64_t frames = (from_origin + width) / frame; // the extra rows may come a row early
    int64_t padding = past_row / width * (wide - width) + frames * extra_rows * wide;
    int64_t move = longest_move(sweep, wide, padded_frame);
    int64_t first_awaited = (rows.first_end - 1) * wide + columns.first_end;
    int64_t may_go_back = columns.first_end < 1 || rows.first_end < 1 ? move : 0;
    int stock_bits = signed_bits(-MAX(move, first_awaited), held + padding + may_go_back);

    // A corner is at most one move past the pixels that have been stored, or in the padding.
    move = longest_move(sweep, width, frame);
    int64_t outside = MAX(0, columns.last_start - width);
    int room_bits = signed_bits(-2LL * sweep->beat_pixels - move, held + move + outside);

    instance_set(instance, "RING_CAPACITY", capacity);
    instance_set(instance, "STOCK_BITS", stock_bits);
    instance_set(instance, "ROOM_BITS", room_bits);
    instance_logic(instance, &window_tally_bit, stock_bits + room_bits);
}

static Resources ram_cost(const Instance *like, int64_t depth, int width) {
    Instance trial = instance_new(like->family, false);
    trial.luts_per_block = like->luts_per_block;
    trial.luts_per_large_block = like->luts_per_large_block;
    instance_ram(&trial, "RING", depth, width, 1);
    return trial.cost;
}

// Addresses wrap by themselves at a power of two, so a bank takes that many words if its memory
// has them anyway.
static int64_t ring_depth(const Instance *instance, int64_t least, int width) {
    int64_t round = 1LL << unsigned_bits(least - 1);
    Resources tight = ram_cost(instance, least, width), loose = ram_cost(instance, round, width);
    bool is_free = loose.luts <= tight.luts && loose.ffs <= tight.ffs &&
                   loose.ram_blocks <= tight.ram_blocks &&
                   loose.large_ram_blocks <= tight.large_ram_blocks;
    return is_free ? round : least;
}

// Bits of a number that counts round a ring of `size` places, `copies` times.
static void add_ring_bits(Instance *instance, const LogicCost *item, int64_t size, int copies) {
    int bits = unsigned_bits(size - 1) * copies;
    instance_logic(instance, item, bits);
    if (size & (size - 1))
        instance_logic(instance, &window_wrapping_bit, bits);
}

// The banks and their addresses. Returns whether they are blocks.
static bool describe_ring(const Sweep *sweep, int64_t held, int live_banks, int word_bits,
                          Instance *instance) {
    Banking banking = sweep->banking;
    int width = sweep->input.width;
    int64_t gaps = ceil_div(held - 1, width) * (banking.pitch - width);
    int64_t least = ceil_div(held + gaps, banking.banks) * pixel_words(sweep);
    int64_t depth = ring_depth(instance, least, word_bits);
    instance_set(instance, "RING_BANKS", banking.banks);
    instance_set(instance, "RING_TURNS", banking.turns);
    instance_set(instance, "RING_PITCH", banking.pitch);
    instance_set(instance, "RING_DEPTH", depth);
    if (picking_stages(sweep) > rotator_stages(banking))
        instance_set(instance, "RING_IS_DEEP", 1);
    MemoryStyle style = picking_stages(sweep)
                            ? instance_tier_ram(instance, "RING", least, word_bits, live_banks)
                            : instance_ram(instance, "RING", least, word_bits, live_banks);

    int write_turns = banking.banks / sweep->beat_pixels;
    add_ring_bits(instance, &window_pointer_bit, depth, write_turns > 1 ? 2 : 1);
    add_ring_bits(instance, &window_pointer_bit, banking.turns, 1);
    if (write_turns > 1) {
        add_ring_bits(instance, &window_pointer_bit, write_turns, 1);
        instance_logic(instance, &window_write_enable, write_turns);
        instance_logic(instance, &register_bit, sweep->beat_pixels * word_bits);
    } else {
        add_loop(instance, depth);
    }
    if (banking.banks > 1)
        add_ring_bits(instance, &window_bank_address_bit, depth, banking.turns);
    return memory_is_in_blocks(style);
}

static void add_multiplexers(Instance *instance, RotatorStage stage, int word_bits) {
    const Family *family = instance->family;
    // Where a LUT has six inputs, o2h_bank_turn takes one for every three words but the first.
    double luts = family->lut_inputs >= 6
                      ? (double)ceil_div(stage.inputs - 1, 3)
                      : multiplexer_luts(family, stage.inputs) / family->luts_per_logic;
    instance_logic(instance, &window_multiplexer_bit, luts * stage.words * word_bits);
}

// The way of the words from the banks to the output.
static void add_data_path(const Sweep *sweep, BankUse use, bool in_blocks, int word_bits,
                          Instance *instance) {
    int stages = picking_stages(sweep);
    int registers = in_blocks || stages > 0 || reaches_padding(sweep) ? use.reads : 0;
    if (in_blocks && stages > 0)
        registers += use.banks;
    if (stages > 1)
        registers += use.coarse.words;
    instance_logic(instance, &register_bit, registers * word_bits);
    add_multiplexers(instance, use.coarse, word_bits);
    add_multiplexers(instance, use.fine, word_bits);
}

static void describe_padding(const Sweep *sweep, const Unit *unit, int reads, Instance *instance) {
    Reach rows = row_reach(sweep), columns = column_reach(sweep);
    int row_bits = rows.is_padded ? unsigned_bits(rows.last_end) : 0;
    int column_bits = columns.is_padded ? unsigned_bits(columns.last_end) : 0;
    instance_logic(instance, &padding_position_bit, row_bits + column_bits);
    instance_logic(instance, &padding_read, reads);
    if (!sweep->pads_differ) {
        instance_set(instance, "PAD_CODE", sweep->pad_codes ? sweep->pad_codes[0] : 0);
        return;
    }

    int channels = sweep->input.channels;
    int bits = unit->node->inputs[0]->format.bits;
    int word_bits = sweep->lanes * bits;
    int period = (int)MIN(unit->plan.in.period, channels);
    int64_t period_words = ceil_div(period, sweep->lanes);
    instance_set(instance, "PAD_PER_CHANNEL", 1);
    instance_logic(instance, &register_bit, (reads + 1) * word_bits);
    add_multiplexers(instance, (RotatorStage){reads, 2}, word_bits);
    Image *image = instance_rom(instance, "PAD", pixel_words(sweep), word_bits);
    for (int c = 0; image && c < channels; c++) {
        int64_t word = c / period * period_words + c % period / sweep->lanes;
        int lane = c % period % sweep->lanes;
        image_put(image, word, lane * bits, bits, sweep->pad_codes[c]);
    }
}

void sweep_describe(const Sweep *sweep, int folds, const Unit *unit, Instance *instance) {
    int bits = unit->node->inputs[0]->format.bits;
    int word_bits = sweep->lanes * bits;
    instance_set(instance, "IN_BITS", bits);
    instance_set(instance, "LANES", sweep->lanes);
    set_geometry(sweep, folds, instance);
    instance_logic(instance, &window_control, 1);
    instance_logic(instance, &window_stage, sweep_credit_cycles(sweep));
    add_loops(sweep, folds, instance);

    int64_t capacity = MAX(1, ceil_div(unit->capacities[0], sweep->input.channels));
    int64_t held = capacity + extra_pixels(sweep);
    BankUse use = bank_use(sweep);
    bool in_blocks = describe_ring(sweep, held, use.banks, word_bits, instance);
    describe_flow(sweep, capacity, held, instance);
    add_data_path(sweep, use, in_blocks, word_bits, instance);
    if (reaches_padding(sweep))
        describe_padding(sweep, unit, use.reads, instance);
}
