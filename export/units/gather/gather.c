// The descriptor of o2h_gather, which writes its input to a ring store and reads it back in another
// order. This file turns a plan (gather_plan.h) into the tables of the template's loops.
#include "ir/ops/gather.h"

#include "export/units/gather/gather_plan.h"
#include "export/units/kinds.h"
#include "export/units/parts/constant_table.h"
#include "export/units/parts/parts.h"
#include "export/units/parts/result_queue.h"

// The handshakes and flags of o2h_gather.
LOGIC_COST(gather_control, .luts = 10, .ffs = 8);
// A bit of its counts of spare and held words, and of its read address, with their moves.
LOGIC_COST(gather_count_bit, .luts = 2, .ffs = 3);
LOGIC_COST(gather_address_bit, .luts = 3, .ffs = 2);
// With fill: a bit of the multiplexer at the output, and the flag that steers it.
LOGIC_COST(gather_fill_bit, .luts = 1.5);
LOGIC_COST(gather_fill_flag, .ffs = 2);

// A freed word is writable, and a written one readable, a cycle later.
enum { SPARE_WORDS = 2 };

// The loops of o2h_gather, the innermost first, and the constants that each has per position.
enum { BEATS, COLUMNS, ROWS, FRAME, LOOP_COUNT };
enum { MOVE_ADDRESS, MOVE_SPARE, MOVE_HELD, FREES_INSIDE, IS_FILL, CONSTANT_COUNT };

typedef struct {
    int count;
    // What is read during fill does not matter, so the address follows the straight line through
    // the first two real positions. A padded axis then has one constant move, and needs no ROM.
    int64_t line_start, line_stride;
} Loop;

typedef struct {
    const Unit *unit;
    const GatherPlan *details;
    Loop loops[LOOP_COUNT];
    int64_t size; // of the store, in items
    int pointer_bits;
    int described; // the loop whose table is being made
} LoopNest;

// May be GATHER_FILL.
static int64_t real_offset(const LoopNest *nest, int loop, int position) {
    const Node *node = nest->unit->node;
    const Gather *gather = node->params;
    Beat in = nest->unit->plan.in;
    switch (loop) {
    case BEATS:
        if (nest->unit->plan.beat_pixels > 1)
            return nest->details->first_channel;
        return nest->details->rows.offsets
                   ? gather->channel_offsets[position * nest->unit->plan.out.lanes]
                   : GATHER_FILL;
    case COLUMNS:
        return gather_axis_offset(&nest->details->columns, position);
    case ROWS:
        return gather_axis_offset(&nest->details->rows, position);
    default: // a frame fills whole words
        return position * beat_count(in, shape_size(node->inputs[0]->shape)) * in.lanes;
    }
}

static Loop loop_of(const LoopNest *nest, int loop, int count) {
    for (int first = 0; first < count; first++) {
        int64_t start = real_offset(nest, loop, first);
        if (start == GATHER_FILL)
            continue;
        int64_t next = first + 1 < count ? real_offset(nest, loop, first + 1) : GATHER_FILL;
        int64_t stride = next == GATHER_FILL ? 0 : next - start;
        return (Loop){count, start - first * stride, stride};
    }
    return (Loop){.count = count};
}

static int64_t loop_offset(const LoopNest *nest, int loop, int position) {
    int64_t offset = real_offset(nest, loop, position);
    const Loop *own = &nest->loops[loop];
    return offset == GATHER_FILL ? own->line_start + position * own->line_stride : offset;
}

// How far the loops from `innermost` on move when `loop` steps and those inside it start over.
static int64_t distance(const LoopNest *nest, int innermost, int loop, int position) {
    if (loop < innermost)
        return 0;
    int64_t moved = loop_offset(nest, loop, position + 1) - loop_offset(nest, loop, position);
    for (int inner = innermost; inner < loop; inner++)
        moved -=
            loop_offset(nest, inner, nest->loops[inner].count - 1) - loop_offset(nest, inner, 0);
    return moved;
}

// Elements that become free when `loop` steps on from `position`.
static int64_t newly_freed(const LoopNest *nest, int loop, int position) {
    const GatherPlan *details = nest->details;
    int last_x = details->columns.count - 1;
    switch (loop) {
    case BEATS:
        return 0;
    case COLUMNS:
        return gather_column_floor(details, position + 1) - gather_column_floor(details, position);
    case ROWS:
        return gather_floor(details, position + 1, 0) - gather_floor(details, position, last_x);
    default:
        return real_offset(nest, FRAME, 1) + gather_floor(details, 0, 0) -
               gather_floor(details, details->rows.count - 1, last_x);
    }
}

// Elements as a number of items, modulo `modulus`.
static int64_t in_items(const LoopNest *nest, int64_t elements, int64_t modulus) {
    return (elements / nest->details->item % modulus + modulus) % modulus;
}

static void loop_values(const void *context, int position, Wide *values) {
    const LoopNest *nest = context;
    int loop = nest->described;
    int count = nest->loops[loop].count;
    values[IS_FILL] = real_offset(nest, loop, position) == GATHER_FILL;
    values[FREES_INSIDE] = loop == ROWS && gather_frees_inside(nest->details, position);
    values[MOVE_ADDRESS] = values[MOVE_SPARE] = values[MOVE_HELD] = 0;
    if (count == 1 && loop != FRAME)
        return;
    // The moves of the last position are never used, as an outer loop steps then. They repeat those
    // of the first, so that they add no stored bits.
    int from = position < count - 1 ? position : 0;
    int64_t pointer_range = (int64_t)1 << nest->pointer_bits;
    values[MOVE_ADDRESS] = in_items(nest, distance(nest, BEATS, loop, from), nest->size);
    values[MOVE_SPARE] = in_items(nest, -distance(nest, COLUMNS, loop, from), pointer_range);
    values[MOVE_HELD] = in_items(nest, -newly_freed(nest, loop, from), pointer_range);
}

static void describe_loop(LoopNest *nest, int loop, Instance *instance) {
    static const char *const names[] = {"BEATS", "COLUMNS", "ROWS", "FRAME"};
    int count = nest->loops[loop].count;
    ConstantTable table = {
        .map = {.lanes = 1, .rows = count},
        .channels = count,
        .values = loop_values,
        .context = nest,
        .count = CONSTANT_COUNT,
        .constants =
            {
                [MOVE_ADDRESS] = {"ADDRESS", .bits = nest->pointer_bits},
                [MOVE_SPARE] = {"SPARE", .bits = nest->pointer_bits},
                [MOVE_HELD] = {"HELD", .bits = nest->pointer_bits},
                [FREES_INSIDE] = {"FREES", .bits = 1},
                [IS_FILL] = {"FILL", .bits = 1},
            },
    };
    nest->described = loop;
    if (loop != FRAME)
        instance_set(instance, names[loop], count);
    constant_table_describe(instance, names[loop], &table);
    counter_describe(instance, count);
}

// Nothing of the fill codes is stored for a gather that has no fill.
static void fill_values(const void *context, int channel, Wide *values) {
    const Code *codes = context;
    values[0] = codes ? codes[channel] : 0;
}

// The table of o2h_gather_pixels. Its "channels" are the columns of the result.
enum { PICK_DISTANCE, PICK_IS_FILL, PICK_CONSTANT_COUNT };

static void pick_values(const void *context, int column, Wide *values) {
    const Unit *unit = context;
    const GatherPlan *details = gather_plan(unit);
    int32_t offset = ((const Gather *)unit->node->params)->column_offsets[column];
    int32_t start = details->window_starts[column / unit->plan.beat_pixels];
    values[PICK_IS_FILL] = offset == GATHER_FILL;
    values[PICK_DISTANCE] = offset == GATHER_FILL ? 0 : (offset - start) / details->item;
}

// The multiplexers of o2h_gather_pixels. A pixel that always repeats the one before it, as in
// resizing, shares its multiplexer.
static int count_pickers(const Unit *unit) {
    const int32_t *offsets = ((const Gather *)unit->node->params)->column_offsets;
    int pixels = unit->plan.beat_pixels;
    int pickers = 1;
    for (int pixel = 1; pixel < pixels; pixel++) {
        bool differs = false;
        for (int x = pixel; !differs && x < unit->node->shape.width; x += pixels)
            differs = offsets[x] != offsets[x - 1];
        pickers += differs;
    }
    return pickers;
}

static int64_t common_step(int64_t step, const int32_t *offsets, int count) {
    int32_t first = GATHER_FILL;
    for (int i = 0; i < count; i++) {
        first = first == GATHER_FILL ? offsets[i] : first;
        if (offsets[i] != GATHER_FILL)
            step = gcd(step, ABS(offsets[i] - first));
    }
    return step;
}

// The items of a word that are ever read. A slice with an even step leaves some out, and synthesis
// drops their logic.
static int count_read_items(const Unit *unit) {
    const Gather *gather = unit->node->params;
    Shape shape = unit->node->shape;
    int64_t step = common_step(unit->plan.in.lanes, gather->row_offsets, shape.height);
    return (int)(unit->plan.in.lanes / common_step(step, gather->column_offsets, shape.width));
}

static void describe_pixels(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    const GatherPlan *details = gather_plan(unit);
    int pixels = unit->plan.beat_pixels;
    int window_items = 2 * unit->plan.in.lanes / details->item;
    int place_bits = unsigned_bits(window_items - 1);
    ConstantTable table = {
        .map = {.lanes = pixels, .rows = details->columns.count},
        .channels = node->shape.width,
        .values = pick_values,
        .context = unit,
        .count = PICK_CONSTANT_COUNT,
        .constants = {[PICK_DISTANCE] = {"DISTANCE", .bits = place_bits, .delay = 1},
                      [PICK_IS_FILL] = {"FILL", .bits = 1, .delay = 3}},
    };
    constant_table_describe(instance, "PICKS", &table);
    counter_describe(instance, details->columns.count);

    const int32_t *offsets = ((const Gather *)node->params)->channel_offsets;
    g_autofree int *sources = g_new(int, node->shape.channels);
    for (int c = 0; c < node->shape.channels; c++)
        sources[c] = offsets[c] == GATHER_FILL ? -1 : offsets[c] % details->item;
    instance_set(instance, "PIXELS", pixels);
    instance_set_list(instance, "SOURCES", sources, node->shape.channels);

    int picked_bits =
        count_pickers(unit) * MIN(details->item, node->shape.channels) * node->format.bits;
    instance_logic(instance, &adder_bit, pixels * place_bits);
    instance_logic(instance, &register_bit, pixels * place_bits + picked_bits);
    instance->cost.luts +=
        picked_bits * multiplexer_luts(instance->family, 2 * count_read_items(unit));
}

static void describe_fill(const LoopNest *nest, Instance *instance) {
    const Node *node = nest->unit->node;
    const Gather *gather = node->params;
    int lanes = nest->unit->plan.out.lanes;
    int pixel_lanes = lanes / MAX(nest->unit->plan.beat_pixels, 1);
    bool fills = gather_fills(node);
    ConstantTable table = {.map = {.lanes = pixel_lanes, .rows = nest->loops[BEATS].count},
                           .channels = node->shape.channels,
                           .values = fill_values,
                           .context = fills ? gather->fill_codes : NULL,
                           .count = 1,
                           .constants = {{"CODE", .bits = node->format.bits, .delay = 1}}};
    constant_table_describe(instance, "FILL", &table);
    instance_set(instance, "LANES", pixel_lanes);
    if (table.lane_bits)
        counter_describe(instance, table.map.rows);
    if (fills) {
        instance_logic(instance, &gather_fill_bit, lanes * node->format.bits);
        instance_logic(instance, &gather_fill_flag, 1);
    }
}

static int bank_count(const Plan *plan) {
    return plan->beat_pixels > 1 ? 2 : 1;
}

// In words.
static int64_t store_depth(const Unit *unit) {
    int word = unit->plan.in.lanes;
    int64_t frame = shape_size(unit->node->inputs[0]->shape);
    int64_t short_words =
        frame % word ? ceil_div(unit->capacities[0], frame) : 0; // that end frames
    int banks = bank_count(&unit->plan);
    return ceil_div(ceil_div(unit->capacities[0], word) + short_words + SPARE_WORDS, banks) * banks;
}

static void describe_store(const LoopNest *nest, Instance *instance) {
    const Unit *unit = nest->unit;
    int word = unit->plan.in.lanes;
    int item = nest->details->item;
    int bits = unit->node->format.bits;
    int banks = bank_count(&unit->plan);
    int64_t depth = store_depth(unit);
    int64_t first_pixel = loop_offset(nest, ROWS, 0) + loop_offset(nest, COLUMNS, 0);
    instance_set(instance, "BITS", bits);
    instance_set(instance, "ITEM_LANES", item);
    instance_set(instance, "WORD_ITEMS", word / item);
    instance_set(instance, "DEPTH", depth);
    instance_set(instance, "POINTER_BITS", nest->pointer_bits);
    instance_set(instance, "FIRST_ADDRESS",
                 in_items(nest, first_pixel + loop_offset(nest, BEATS, 0), nest->size));
    instance_set(instance, "FIRST_NEEDED", (first_pixel + nest->details->channel_end) / item);
    instance_set(instance, "FIRST_FREED", gather_floor(nest->details, 0, 0) / item);
    instance_ram(instance, "STORE", depth / banks, word * bits, banks);
    counter_describe(instance, depth);
    instance_logic(instance, &register_bit, banks * count_read_items(unit) * item * bits);
    instance_logic(instance, &gather_control, 1);
    instance_logic(instance, &gather_count_bit, nest->pointer_bits);
    instance_logic(instance, &gather_address_bit, banks * unsigned_bits(nest->size - 1));
}

static void describe(const Unit *unit, Instance *instance) {
    const Node *node = unit->node;
    const Plan *plan = &unit->plan;
    const GatherPlan *details = gather_plan(unit);
    LoopNest nest = {.unit = unit,
                     .details = details,
                     .size = store_depth(unit) * (plan->in.lanes / details->item)};
    int64_t frame_items = real_offset(&nest, FRAME, 1) / details->item;
    nest.pointer_bits = unsigned_bits(2 * frame_items + nest.size) + 1;
    const int counts[] = {(int)plan->step_cycles, details->columns.count, node->shape.height, 1};
    for (int loop = BEATS; loop < LOOP_COUNT; loop++) {
        nest.loops[loop] = loop_of(&nest, loop, counts[loop]);
        describe_loop(&nest, loop, instance);
    }
    describe_store(&nest, instance);
    if (plan->beat_pixels > 1)
        describe_pixels(unit, instance);
    describe_fill(&nest, instance);
    beat_queue_describe(instance, unit);
}

const UnitKind gather_unit = {.module = "gather",
                              .list_plans = gather_list_plans,
                              .describe = describe,
                              .needs = gather_needs,
                              .frees = gather_frees};
