#include "export/units/product/matrix_store.h"

#include "export/units/parts/parts.h"
#include "ir/ops/product.h"

#include <math.h>

// A bit of an address in o2h_matrix_ring, with the pointers, adders and counts that have such a
// bit.
LOGIC_COST(matrix_address_bit, .luts = 4, .ffs = 5);
// What a bank needs to know whether it is written.
LOGIC_COST(matrix_bank, .luts = 1, .ffs = 2);

static int count_banks(const MatrixStore *store) {
    return store->lines_are_columns ? store->columns : store->terms;
}

static int64_t line_beats(const MatrixStore *store) {
    return beat_count(matrix_store_beat(store), store->line_codes);
}

static int value_bits(const MatrixStore *store) {
    return store->bits + store->pack - 1;
}

// The words in each bank that so many codes claim, from the start of a matrix on.
static int64_t claimed_words(const MatrixStore *store, int64_t codes) {
    int64_t size = (int64_t)store->lines * store->line_codes;
    int64_t round = (int64_t)count_banks(store) * store->line_codes;
    int64_t rounds = codes / size * ceil_div(size, round) + ceil_div(codes % size, round);
    return rounds * line_beats(store);
}

// All that depends on how many terms of a word go into each memory.
static void describe_memories(Instance *instance, const char *name, const MatrixStore *store,
                              int memory_terms) {
    int lanes = matrix_store_beat(store).lanes;
    int memory_lanes = store->lines_are_columns ? memory_terms : lanes;
    int memories = count_banks(store) * (int)ceil_div(lanes, memory_lanes);
    int64_t width = (int64_t)memory_lanes * value_bits(store);
    // The room of a matrix comes back as late as its last memory is read, and beats come meanwhile.
    int late_cycles = 2 * ((store->terms - 1) / memory_terms * memory_terms / store->rank_terms);
    int64_t least = MAX(store->held, (int64_t)store->lines * store->line_codes);
    int64_t depth = claimed_words(store, least + (int64_t)late_cycles * lanes);
    instance_set_member(instance, name, "DEPTH", depth);
    instance_ram(instance, name, depth, width, memories);
    instance_logic(instance, &matrix_address_bit, unsigned_bits(depth));
    delay_describe(instance, 1 + unsigned_bits(depth - 1), late_cycles);
    if (store->lines_are_columns)
        skew_add_cost(instance, width, (int64_t)store->rank_terms * value_bits(store), memories);
}

// Narrow memories skew their ranks for nothing, but may leave much of their blocks unused.
static int cheapest_memory_terms(const Instance *instance, const char *name,
                                 const MatrixStore *store) {
    if (!store->lines_are_columns)
        return 1; // each term has a bank of its own
    int best = 0;
    double lowest = INFINITY;
    for (int ranks = 1; ranks <= ceil_div(store->terms, store->rank_terms); ranks++) {
        int terms = MIN(ranks * store->rank_terms, store->terms);
        Instance trial = instance_trial(instance);
        describe_memories(&trial, name, store, terms);
        if (instance_price(&trial) < lowest) {
            lowest = instance_price(&trial);
            best = terms;
        }
    }
    return best;
}

// What turns a beat's codes into values.
static void add_lane_logic(Instance *instance, const MatrixStore *store) {
    int lanes = matrix_store_beat(store).lanes;
    instance_logic(instance, &register_bit, lanes * value_bits(store));
    if (store->pack > 1 && store->lines_are_columns) {
        instance_logic(instance, &adder_bit, lanes * value_bits(store));
        long_delay_describe(instance, lanes, (int)line_beats(store));
    } else if (store->pack > 1 || store->bits > 8) { // in half the lanes, or in half the bits
        instance_logic(instance, &adder_bit, lanes * value_bits(store) / 2.0);
    }
}

int matrix_store_describe(Instance *instance, const char *name, const MatrixStore *store) {
    int memory_terms = cheapest_memory_terms(instance, name, store);
    instance_set_member(instance, name, "BITS", store->bits);
    instance_set_member(instance, name, "ZERO", product_zero_code(store->bits));
    describe_memories(instance, name, store, memory_terms);
    add_lane_logic(instance, store);
    counter_describe(instance, line_beats(store));
    counter_describe(instance, store->lines);
    instance_logic(instance, &matrix_bank, count_banks(store));
    instance_logic(instance, &register_bit,
                   (double)store->terms * store->columns * value_bits(store));
    return memory_terms;
}
