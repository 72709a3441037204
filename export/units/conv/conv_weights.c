#include "export/units/conv/conv_weights.h"

#include "export/target/memory_cost.h"
#include "export/units/conv/conv_form.h"
#include "export/units/parts/parts.h"

#include <math.h>

// The address counter of o2h_weights: its last-word flag, and a bit of the address.
LOGIC_COST(weights_control, .luts = 3, .ffs = 1);
LOGIC_COST(weights_address_bit, .luts = 1, .ffs = 1);
// What counts the 32-bit pieces of a loadable word.
LOGIC_COST(weights_loader, .luts = 10, .ffs = 10);

// What a LUT of a deep ROM counts for, in the choice of where the weights go.
static const double deep_lut_rom_price = 1.5;

// The first output channel, input channel and tap that one word covers.
typedef struct {
    int group, output, row, column, input;
} Origin;

// The words follow the loops of o2h_window_walk.
static Origin word_origin(const Plan *plan, int64_t word) {
    const Sweep *sweep = &conv_plan(plan)->sweep;
    int column_passes = sweep->window.columns.size / sweep->tap_columns;
    int64_t pass = word % sweep_window_cycles(sweep) / sweep->chunks;
    int64_t fold = word / sweep_window_cycles(sweep);
    Origin origin = {.group = (int)(fold / conv_folds(plan)),
                     .output = (int)(fold % conv_folds(plan)) * plan->fold_channels,
                     .row = (int)(pass / column_passes) * sweep->tap_rows,
                     .column = (int)(pass % column_passes) * sweep->tap_columns,
                     .input = (int)(word % sweep->chunks) * sweep->lanes};
    if (conv_plan(plan)->form == FORM_DEPTHWISE) {
        origin.output = origin.group * sweep->lanes;
        origin.group = 0;
    }
    return origin;
}

// The weight of one term of one sum of o2h_array; 0 in idle lanes. A set of that array is a
// Winograd point or a depthwise channel, and the other forms have only one.
static int lane_weight(const Unit *unit, Origin origin, int set, int output, int term) {
    const Plan *plan = &unit->plan;
    const ConvPlan *conv = conv_plan(plan);
    int lanes = conv->form == FORM_DEPTHWISE ? 1 : conv->sweep.lanes;
    int input = origin.input + term % lanes;
    int points = winograd_points(conv->form);
    int tap = term / lanes * points + set % points;
    int row = tap / conv->sweep.tap_columns;
    int column = tap % conv->sweep.tap_columns;
    int channel = origin.output + (conv->form == FORM_DEPTHWISE ? set : output);
    if (channel >= conv_group_outputs(conv) || input >= plan->in.period)
        return 0;
    return conv_weight(unit->node, conv->form, origin.group * conv_group_outputs(conv) + channel,
                       origin.row + row, origin.column + column, input);
}

// The sets of o2h_array, and the outputs of each.
static int array_sets(const ConvPlan *conv) {
    return conv->form == FORM_DEPTHWISE ? conv->sweep.lanes : winograd_points(conv->form);
}

static int set_outputs(const Plan *plan) {
    return conv_plan(plan)->form == FORM_DEPTHWISE ? 1 : conv_outputs(plan);
}

static void fill_word(const Unit *unit, Image *image, int64_t word) {
    const ConvPlan *conv = conv_plan(&unit->plan);
    Origin origin = word_origin(&unit->plan, word);
    int bits = conv_weight_bits(conv);
    int outputs = set_outputs(&unit->plan);
    int64_t position = 0;
    for (int term = 0; term < conv_terms(conv); term++)
        for (int set = 0; set < array_sets(conv); set++) {
            bool borrow = false; // a negative weight takes one from the weight packed above it
            for (int output = 0; output < outputs; output++) {
                int weight = lane_weight(unit, origin, set, output, term);
                image_put(image, word, position, bits, weight - borrow);
                borrow = weight < 0 && (output + 1) % conv->pack_outputs != 0;
                position += bits;
            }
        }
}

// One way to store the weights: the word is cut into memories of `memory_bits`.
typedef struct {
    int64_t depth, width, rank_bits, memory_bits;
    MemoryStyle style;
    int tier_words; // of a ROM in blocks, or 0
} Storage;

static int64_t tier_count(const Storage *storage) {
    return storage->tier_words ? ceil_div(storage->depth, storage->tier_words) : 1;
}

// All memories get the shallowest tiers that one of them would take.
static int choose_tier_words(const Instance *instance, const Storage *storage) {
    if (storage->style != MEMORY_BLOCK || instance->loadable_weights)
        return 0;
    int64_t first_bits = MIN(storage->memory_bits, storage->width);
    int64_t last_bits = (storage->width - 1) % storage->memory_bits + 1;
    int first = memory_tier_words(instance->family, storage->depth, first_bits, false);
    int last = memory_tier_words(instance->family, storage->depth, last_bits, false);
    return first && last ? MIN(first, last) : MAX(first, last);
}

static Resources memory_cost(const Instance *instance, const Storage *storage, int64_t bits) {
    const Family *family = instance->family;
    if (storage->style == MEMORY_LARGE)
        return memory_in_large_blocks(family, storage->depth, bits);
    if (storage->tier_words) {
        Resources cost =
            memory_in_blocks(family, storage->tier_words, tier_count(storage) * bits, false);
        cost.luts += (double)bits * multiplexer_luts(family, tier_count(storage));
        return cost;
    }
    if (storage->style == MEMORY_BLOCK)
        return memory_in_blocks(family, storage->depth, bits, instance->loadable_weights);
    return memory_in_logic(family, storage->depth, bits, instance->loadable_weights);
}

static void add_storage_cost(Instance *instance, const Storage *storage) {
    int full = (int)(storage->width / storage->memory_bits);
    int64_t rest = storage->width % storage->memory_bits;
    Resources each = memory_cost(instance, storage, storage->memory_bits);
    instance->cost = resources_add(instance->cost, resources_times(each, full));
    if (rest)
        instance->cost = resources_add(instance->cost, memory_cost(instance, storage, rest));
    if (storage->style != MEMORY_LOGIC)
        instance_logic(instance, &register_bit, (double)(tier_count(storage) * storage->width));
    if (storage->depth == 1 && !instance->loadable_weights) // constants need no delay
        return;
    skew_add_cost(instance, storage->memory_bits, storage->rank_bits, full);
    skew_add_cost(instance, rest, storage->rank_bits, 1);
    int64_t later_memories = ceil_div(storage->width, storage->memory_bits) - 1;
    long_delay_describe(instance, (double)(later_memories * unsigned_bits(storage->depth - 1)),
                        (int)(2 * storage->memory_bits / storage->rank_bits));
}

static double price(const Instance *instance, const Storage *storage) {
    Instance trial = *instance;
    trial.wants_contents = false;
    trial.cost = (Resources){0};
    add_storage_cost(&trial, storage);
    // A ROM that is deeper than a LUT is slow, and grows when it is mapped for speed.
    if (storage->style == MEMORY_LOGIC && storage->depth > 1 << instance->family->lut_inputs)
        trial.cost.luts *= deep_lut_rom_price;
    return trial.cost.luts + trial.cost.ffs * LUTS_PER_FLIP_FLOP +
           trial.cost.ram_blocks * instance->luts_per_block +
           trial.cost.large_ram_blocks * instance->luts_per_large_block;
}

// Narrow memories skew their ranks for nothing, but may leave much of their blocks unused.
static Storage cheapest_storage(const Instance *instance, Storage storage) {
    bool may_be_large = instance->loadable_weights && instance->family->large_ram.depth;
    MemoryStyle last_style = may_be_large ? MEMORY_LARGE : MEMORY_BLOCK;
    Storage best = storage;
    double lowest = INFINITY;
    for (int ranks = 1; storage.memory_bits < storage.width; ranks *= 2) {
        storage.memory_bits = ranks * storage.rank_bits;
        for (storage.style = MEMORY_LOGIC; storage.style <= last_style; storage.style++) {
            storage.tier_words = choose_tier_words(instance, &storage);
            double own = price(instance, &storage);
            if (own < lowest) {
                lowest = own;
                best = storage;
            }
        }
    }
    return best;
}

void conv_describe_weights(const Unit *unit, Instance *instance) {
    const ConvPlan *conv = conv_plan(&unit->plan);
    int64_t term_bits =
        (int64_t)array_sets(conv) * set_outputs(&unit->plan) * conv_weight_bits(conv);
    Storage storage = {.depth = unit->plan.step_cycles,
                       .width = conv_terms(conv) * term_bits,
                       .rank_bits = conv_rank_terms(conv) * term_bits};
    storage = cheapest_storage(instance, storage);
    bool is_lut_ram = instance->loadable_weights && storage.style == MEMORY_LOGIC;
    instance_set(instance, "WEIGHT_BITS", conv_weight_bits(conv));
    instance_set(instance, "WEIGHT_WORDS", storage.depth);
    instance_set(instance, "WEIGHT_MEMORY_TERMS", storage.memory_bits / term_bits);
    if (storage.tier_words)
        instance_set_tiers(instance, "WEIGHTS", storage.tier_words);
    else
        instance_set_style(instance, "WEIGHTS",
                           is_lut_ram ? memory_logic_ram_style(instance->family) : storage.style);
    add_storage_cost(instance, &storage);
    instance_logic(instance, &weights_control, 1);
    instance_logic(instance, &weights_address_bit, unsigned_bits(storage.depth));
    instance->weight_bits += storage.depth * storage.width;
    if (instance->loadable_weights) {
        instance_set(instance, "LOADABLE", 1);
        instance_logic(instance, &weights_loader, 1);
        instance_logic(instance, &register_bit, (double)storage.width);
    }
    if (instance->wants_contents) {
        Image *image = image_new(WEIGHTS_IMAGE, storage.depth, storage.width);
        image->slice_bits = storage.memory_bits;
        image->tier_words = storage.tier_words;
        image->is_block_rom = !instance->loadable_weights && storage.style == MEMORY_BLOCK;
        g_ptr_array_add(instance->images, image);
    }
}

void conv_fill_weights(const Unit *unit, Image *image) {
#pragma omp parallel for if (image->depth * image->width > 1 << 20)
    for (int64_t word = 0; word < image->depth; word++)
        fill_word(unit, image, word);
}

void conv_remove_weight_pairs(const Unit *unit, int64_t *sum_bias) {
    const Plan *plan = &unit->plan;
    int terms = conv_terms(conv_plan(plan));
    int64_t group_outputs = conv_group_outputs(conv_plan(plan));
    for (int64_t word = 0; word < plan->step_cycles; word++) {
        Origin origin = word_origin(plan, word);
        int64_t *bias = sum_bias + origin.group * group_outputs + origin.output;
        int64_t outputs = MIN(plan->fold_channels, group_outputs - origin.output);
        for (int output = 0; output < outputs; output++)
            for (int term = 1; term < terms; term += 2)
                bias[output] -= (int64_t)lane_weight(unit, origin, 0, output, term - 1) *
                                lane_weight(unit, origin, 0, output, term);
    }
}
