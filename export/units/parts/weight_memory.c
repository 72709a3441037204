#include "export/units/parts/weight_memory.h"

#include "export/units/parts/parts.h"

#include <math.h>

// The address counter of o2h_weights: its last-word flag, and a bit of the address.
LOGIC_COST(weights_control, .luts = 3, .ffs = 1);
LOGIC_COST(weights_address_bit, .luts = 1, .ffs = 1);
// What counts the 32-bit pieces of a loadable word.
LOGIC_COST(weights_loader, .luts = 10, .ffs = 10);

// What a LUT of a deep ROM counts for, in the choice of where the weights go.
static const double deep_lut_rom_price = 1.5;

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
    Instance trial = instance_trial(instance);
    add_storage_cost(&trial, storage);
    // A ROM that is deeper than a LUT is slow, and grows when it is mapped for speed.
    if (storage->style == MEMORY_LOGIC && storage->depth > 1 << instance->family->lut_inputs)
        trial.cost.luts *= deep_lut_rom_price;
    return instance_price(&trial);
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

int64_t weight_memory_describe(Instance *instance, int64_t depth, int64_t width,
                               int64_t rank_bits) {
    Storage storage = {.depth = depth, .width = width, .rank_bits = rank_bits};
    storage = cheapest_storage(instance, storage);
    bool is_lut_ram = instance->loadable_weights && storage.style == MEMORY_LOGIC;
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
    return storage.memory_bits;
}
