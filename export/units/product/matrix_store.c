#include "export/units/product/matrix_store.h"

#include "export/units/parts/parts.h"
#include "ir/ops/product.h"

// A bit of an address, with the pointers, the adders and the count of room that have such a bit.
LOGIC_COST(matrix_address_bit, .luts = 5, .ffs = 5);
// What a bank needs to know whether it is written.
LOGIC_COST(matrix_bank, .luts = 1, .ffs = 2);

// The words in each bank that the first `codes` of a matrix claim.
static int64_t claimed_words(const MatrixStore *store, int64_t codes) {
    int64_t rounds = ceil_div(codes, store->banks * store->beat.period);
    return rounds * beat_count(store->beat, store->beat.period);
}

void matrix_store_describe(Instance *instance, const char *name, const MatrixStore *store) {
    int64_t size = store->lines * store->beat.period;
    int64_t held = MAX(store->held, size);
    int64_t depth = held / size * claimed_words(store, size) + claimed_words(store, held % size);
    int width = store->beat.lanes * store->bits;
    int excess = product_zero_code(store->bits) - (1 << (store->bits - 1));
    instance_set_member(instance, name, "BITS", store->bits);
    instance_set_member(instance, name, "EXCESS", excess);
    instance_set_member(instance, name, "DEPTH", depth);
    instance_ram(instance, name, depth, width, store->banks);

    counter_describe(instance, beat_count(store->beat, store->beat.period));
    counter_describe(instance, store->lines);
    instance_logic(instance, &matrix_address_bit, unsigned_bits(depth));
    instance_logic(instance, &matrix_bank, store->banks);
    instance_logic(instance, &register_bit, (double)width * (1 + store->banks));
    if (excess) // it has one bit set, and the bits below that one need no adder
        instance_logic(instance, &adder_bit,
                       store->beat.lanes * (store->bits + 1 - unsigned_bits(excess)));
}
