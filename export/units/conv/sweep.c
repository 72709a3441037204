#include "export/units/conv/sweep.h"

#include "export/units/parts/parts.h"

// The handshakes and valid bits of o2h_window.
LOGIC_COST(window_control, .luts = 25, .ffs = 30);
// A bit of an address, in the pointers for writing and for reading.
LOGIC_COST(window_address_bit, .luts = 6, .ffs = 2);
// A bit of the counts of o2h_window_room.
LOGIC_COST(window_room_bit, .luts = 4, .ffs = 3);
// A bit of a row or column number, in following what has been stored and what is awaited.
LOGIC_COST(window_coordinate_bit, .luts = 4, .ffs = 3);
// A bit of the loop counters within a tile.
LOGIC_COST(window_loop_bit, .luts = 2, .ffs = 1);
// With padding: a bit of the data, in the multiplexer that pads it; a bit of the row and column
// being read; and the test whether one read lies outside, with its delay line.
LOGIC_COST(padding_data_bit, .luts = 0.5);
LOGIC_COST(padding_coordinate_bit, .luts = 2, .ffs = 1);
LOGIC_COST(padding_read, .luts = 1, .ffs = 3);
// A bit of the address of one bank, if there are several.
LOGIC_COST(bank_address_bit, .luts = 2.5, .ffs = 2);

// Whether the window reads each pixel once, in order.
static bool is_pointwise(Window window, Shape input, Shape output) {
    return window_taps(window) == 1 && window.rows.stride * window.columns.stride == 1 &&
           window.rows.pad + window.columns.pad == 0 && input.height == output.height &&
           input.width == output.width;
}

Sweep sweep_new(const Node *node, Window window) {
    Sweep sweep = {.input = node->inputs[0]->shape,
                   .output = node->shape,
                   .window = window,
                   .pixels = 1,
                   .windows = 1,
                   .lanes = 1,
                   .tap_rows = 1,
                   .tap_columns = 1,
                   .groups = 1,
                   .chunks = 1};
    if (is_pointwise(window, sweep.input, sweep.output)) {
        sweep.input.width = sweep.output.width = (int)shape_pixels(sweep.input);
        sweep.input.height = sweep.output.height = 1;
    }
    return sweep;
}

// Lists the distinct columns that one cycle reads, and counts them; 0 if there are too many.
static int list_columns(const Sweep *sweep, int *columns) {
    int count = 0;
    for (int read = 0; read < sweep->windows * sweep->tap_columns; read++) {
        int column = read / sweep->tap_columns * sweep->window.columns.stride +
                     read % sweep->tap_columns * sweep->window.columns.dilation;
        int known = 0;
        while (known < count && columns[known] != column)
            known++;
        if (known == MAX_BANKS)
            return 0;
        columns[known] = column;
        count = MAX(count, known + 1);
    }
    return count;
}

static bool reads_collide(const Sweep *sweep, const int *columns, int count, Banking banking) {
    uint64_t taken = 0; // a bit for each bank
    for (int64_t row = 0; row < sweep->tap_rows; row++)
        for (int i = 0; i < count; i++) {
            int64_t pixel = row * sweep->window.rows.dilation * banking.pitch + columns[i];
            uint64_t bank = 1ULL << (pixel % banking.banks);
            if (taken & bank)
                return true;
            taken |= bank;
        }
    return false;
}

Banking sweep_banking(const Sweep *sweep) {
    int columns[MAX_BANKS];
    int count = list_columns(sweep, columns);
    for (int banks = count * sweep->tap_rows; count && banks <= MAX_BANKS; banks++) {
        int widest_gap = sweep->tap_rows > 1 ? banks - 1 : 0;
        for (int gap = 0; gap <= widest_gap; gap++) {
            Banking banking = {banks, sweep->input.width + gap};
            if (!reads_collide(sweep, columns, count, banking))
                return banking;
        }
    }
    return (Banking){0};
}

int sweep_latency(const Sweep *sweep) {
    enum { ONE_BANK_STAGES = 5, BANKED_STAGES = 8 };
    return sweep_reads(sweep) > 1 ? BANKED_STAGES : ONE_BANK_STAGES;
}

int sweep_credit_cycles(const Sweep *sweep) {
    return sweep_latency(sweep) - 1;
}

// Input columns from one tile to the next.
static int64_t tile_stride(const Sweep *sweep) {
    return (int64_t)sweep->windows * sweep->window.columns.stride;
}

// Input pixels that o2h_window_walk waits for before one tile.
static inline int64_t awaited_pixels(const Sweep *sweep, int64_t row, int64_t tile) {
    WindowAxis rows = sweep->window.rows, columns = sweep->window.columns;
    int64_t last_row = row * rows.stride - rows.pad + window_span(rows) - 1;
    int64_t end =
        (tile + 1) * tile_stride(sweep) - columns.stride - columns.pad + window_span(columns);
    if (row < 0 || last_row < 0)
        return 0;
    return MIN(last_row, sweep->input.height - 1) * sweep->input.width +
           CLAMP(end, 0, sweep->input.width);
}

int64_t sweep_needs(const Sweep *sweep, int64_t tile) {
    int64_t row_tiles = sweep_row_tiles(sweep);
    int64_t row = tile / row_tiles;
    int64_t own = awaited_pixels(sweep, row, tile % row_tiles);
    // In the padding at the bottom, the end of the row before has waited for more.
    int64_t earlier = awaited_pixels(sweep, row - 1, row_tiles - 1);
    return MAX(own, earlier) * sweep->input.channels;
}

int64_t sweep_makes(const Sweep *sweep, int64_t tile) {
    if (sweep->pixels == 1)
        return (tile + 1) * sweep->output.channels;
    int64_t row_tiles = sweep_row_tiles(sweep);
    int64_t width = sweep->output.width;
    int64_t in_row = MIN((tile % row_tiles + 1) * sweep->pixels, width);
    return (tile / row_tiles * width + in_row) * sweep->output.channels;
}

// A tile's corner is the input pixel at its top left, counted from the start of the frame, and
// o2h_window_room frees all pixels before it. This is the corner of the first tile, which padding
// makes negative. Where padding is wider than the window, a corner would pass pixels that later
// tiles still read, so all corners are held back by the most that any overshoots.
static inline int64_t first_corner(const Sweep *sweep) {
    WindowAxis rows = sweep->window.rows;
    int64_t width = sweep->input.width;
    int64_t last_y = (int64_t)(sweep->output.height - 1) * rows.stride - rows.pad;
    int64_t last_x = (sweep_row_tiles(sweep) - 1) * tile_stride(sweep) - sweep->window.columns.pad;
    int64_t past_row = last_x - rows.stride * width;
    int64_t past_frame = last_y * width + last_x - shape_pixels(sweep->input);
    return -rows.pad * width - sweep->window.columns.pad - MAX(0, MAX(past_row, past_frame));
}

int64_t sweep_frees(const Sweep *sweep, int64_t tile) {
    int64_t row_tiles = sweep_row_tiles(sweep);
    int64_t next_row = (tile + 1) / row_tiles;
    if (next_row == sweep->output.height)
        return shape_size(sweep->input);
    int64_t along = (tile + 1) % row_tiles * tile_stride(sweep);
    int64_t row_stride = (int64_t)sweep->window.rows.stride * sweep->input.width;
    if (next_row + 1 < sweep->output.height)
        along = MIN(along, row_stride); // the row after it may start before the next tile
    int64_t next_corner = first_corner(sweep) + next_row * row_stride + along;
    return MAX(0, next_corner) * sweep->input.channels;
}

static bool are_all_equal(const Code *codes, int count) {
    for (int i = 1; i < count; i++)
        if (codes[i] != codes[0])
            return false;
    return true;
}

// Sets the one code that all channels are padded with, or else declares a ROM of their codes.
static void describe_pad_codes(const Sweep *sweep, const Unit *unit, const Code *codes,
                               Instance *instance) {
    int channels = sweep->input.channels;
    if (are_all_equal(codes, channels)) {
        instance_set(instance, "PAD_CODE", codes[0]);
        return;
    }
    int bits = unit->node->inputs[0]->format.bits;
    int period = (int)unit->plan.in.period;
    int64_t period_words = ceil_div(period, sweep->lanes);
    instance_set(instance, "PAD_PER_CHANNEL", 1);
    Image *image =
        instance_rom(instance, "PAD", channels / period * period_words, sweep->lanes * bits);
    for (int c = 0; image && c < channels; c++) {
        int64_t word = c / period * period_words + c % period / sweep->lanes;
        int lane = c % period % sweep->lanes;
        image_put(image, word, lane * bits, bits, codes[c]);
    }
}

static bool reads_padding(WindowAxis axis, int input, int64_t windows) {
    return axis.pad > 0 || (windows - 1) * axis.stride + window_span(axis) > input;
}

static void set_geometry(const Sweep *sweep, int folds, Instance *instance) {
    WindowAxis rows = sweep->window.rows, columns = sweep->window.columns;
    instance_set(instance, "IN_HEIGHT", sweep->input.height);
    instance_set(instance, "IN_WIDTH", sweep->input.width);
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

// The line buffer, which holds `elements` of the input, with its pointers and flow control.
static void describe_ring(const Sweep *sweep, int64_t elements, int word_bits, Instance *instance) {
    Banking banking = sweep_banking(sweep);
    int width = sweep->input.width;
    int64_t capacity = ceil_div(elements, sweep->input.channels); // in pixels
    int64_t gaps = ceil_div(capacity - 1, width) * (banking.pitch - width);
    int64_t slots = ceil_div(capacity + gaps, banking.banks);
    int64_t depth = slots * sweep->groups * sweep->chunks;
    int64_t frame = shape_pixels(sweep->input);
    int64_t corner = first_corner(sweep);
    int room_bits = signed_bits(corner, 2 * frame + capacity + 2);
    instance_set(instance, "RING_CAPACITY", capacity);
    instance_set(instance, "RING_FRAMES", ceil_div(capacity, frame) + 1);
    instance_set(instance, "RING_BANKS", banking.banks);
    instance_set(instance, "RING_PITCH", banking.pitch);
    instance_set(instance, "RING_SLOTS", slots);
    instance_ram(instance, "RING", depth, word_bits, banking.banks);
    instance_set(instance, "FIRST_CORNER", corner);
    instance_set(instance, "ROOM_BITS", room_bits);

    int address_bits = unsigned_bits(depth);
    instance_logic(instance, &window_address_bit, address_bits);
    instance_logic(instance, &window_room_bit, room_bits);
    instance_logic(instance, &register_bit, word_bits);
    if (banking.banks > 1) {
        instance_logic(instance, &bank_address_bit, banking.banks * address_bits);
        instance_logic(instance, &register_bit, banking.banks * word_bits);
        int stages = (int)ceil_div(unsigned_bits(banking.banks - 1), 2);
        rotate_describe(instance, (double)banking.banks * word_bits, stages);
    }
}

void sweep_describe(const Sweep *sweep, int folds, const Unit *unit, const Code *pad_codes,
                    Instance *instance) {
    int bits = unit->node->inputs[0]->format.bits;
    int word_bits = sweep->lanes * bits;
    instance_set(instance, "IN_BITS", bits);
    instance_set(instance, "LANES", sweep->lanes);
    set_geometry(sweep, folds, instance);
    describe_ring(sweep, unit->capacity, word_bits, instance);

    int columns[MAX_BANKS];
    double data_bits = (double)list_columns(sweep, columns) * sweep->tap_rows * word_bits;
    int coordinate_bits = unsigned_bits(sweep->input.height) + unsigned_bits(sweep->input.width);
    int64_t tile_cycles = sweep_window_cycles(sweep) * folds * sweep->groups;
    instance_logic(instance, &window_control, 1);
    instance_logic(instance, &window_coordinate_bit, coordinate_bits);
    instance_logic(instance, &window_loop_bit, unsigned_bits(tile_cycles));
    instance_logic(instance, &register_bit, data_bits);

    int64_t row_windows = sweep_row_tiles(sweep) * sweep->windows;
    bool is_padded = reads_padding(sweep->window.rows, sweep->input.height, sweep->output.height) ||
                     reads_padding(sweep->window.columns, sweep->input.width, row_windows);
    if (!is_padded)
        return;
    if (pad_codes)
        describe_pad_codes(sweep, unit, pad_codes, instance);
    instance_logic(instance, &padding_data_bit, data_bits);
    instance_logic(instance, &padding_coordinate_bit, coordinate_bits);
    instance_logic(instance, &padding_read, sweep_reads(sweep));
}
