#include "export/shared/epilogue/epilogue.h"
#include "export/shared/epilogue/shape_keys.h"
#include "ir/ops/affine.h"
#include "ir/ops/lookup.h"
#include "tests/support/golden_node.h"
#include "tests/support/random_epilogue.h"
#include "tests/support/random_nodes.h"

#include <criterion/criterion.h>

enum { PIXELS = 40, LANES = 4, WORD_BYTES = 8, CHANNELS = 12, FIRST_ENTRY = 24 };

static void assert_golden_codes(const EpilogueShape *shape, const RandomEpilogue *layer, int seed) {
    const Epilogue *epilogue = &layer->epilogue;
    uint32_t words[EPILOGUE_WORDS];
    epilogue_encode(shape, epilogue, FIRST_ENTRY, words);
    int first, count;
    epilogue_table_span(words, &first, &count);
    cr_assert_eq(count, epilogue_table_entries(epilogue->lookup));
    g_autofree Code *tables = g_new0(Code, FIRST_ENTRY + count);
    if (epilogue->lookup) {
        g_autoptr(GBytes) table = epilogue_table(epilogue->lookup);
        memcpy(tables + first, g_bytes_get_data(table, NULL), g_bytes_get_size(table));
    }

    g_autoptr(GBytes) records = epilogue_records(shape, epilogue, CHANNELS, LANES, WORD_BYTES);
    const uint8_t *rows = g_bytes_get_data(records, NULL);
    size_t row_bytes = epilogue_row_bytes(shape, LANES, WORD_BYTES);
    for (int pixel = 0; pixel < PIXELS; pixel++)
        for (int c = 0; c < CHANNELS; c++) {
            int at = pixel * epilogue->channels + c % epilogue->channels;
            Code code = epilogue_evaluate(shape, words, rows + c / LANES * row_bytes, c % LANES,
                                          tables, layer->sums[at],
                                          layer->operands ? layer->operands[at] : UINT16_MAX);
            Code expected = c < epilogue->channels ? layer->codes[at] : 0;
            if (code != expected)
                cr_assert_fail("seed %d, channel %d: %d, not %d", seed, c, code, expected);
        }
}

static void assert_stored_ranges_hold(const EpilogueShape *shape) {
    for (const JsonKey *key = epilogue_shape_keys; key->key; key++)
        cr_assert_leq(G_STRUCT_MEMBER(int, shape, key->offset), key->high, "%s", key->key);
}

Test(epilogue, gives_the_golden_codes_in_its_least_shape_and_in_larger_ones) {
    for (int seed = 0; seed < seed_count(1500); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_auto(RandomEpilogue) layer = random_epilogue(rand, PIXELS);
        g_auto(RandomEpilogue) other = random_epilogue(rand, 1);
        EpilogueShape shape = {0};
        epilogue_shape_cover(&shape, &layer.epilogue);
        assert_golden_codes(&shape, &layer, seed);
        epilogue_shape_cover(&shape, &other.epilogue);
        if (seed % 2)
            epilogue_shape_add_headroom(&shape);
        assert_golden_codes(&shape, &layer, seed);
        assert_stored_ranges_hold(&shape);
        cr_assert_null(epilogue_shape_lacks(&shape, &layer.epilogue));
    }
}

Test(epilogue, names_any_member_that_is_too_small) {
    for (int seed = 0; seed < seed_count(100); seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_auto(RandomEpilogue) layer = random_epilogue(rand, 1);
        EpilogueShape least = {0};
        epilogue_shape_cover(&least, &layer.epilogue);
        for (const JsonKey *key = epilogue_shape_keys; key->key; key++) {
            EpilogueShape shape = least;
            int *member = &G_STRUCT_MEMBER(int, &shape, key->offset);
            if (*member == 0)
                continue;
            *member = between(rand, 0, *member - 1);
            g_autofree char *lack = epilogue_shape_lacks(&shape, &layer.epilogue);
            cr_assert(lack && !strstr(lack, "(null)"), "seed %d, %s", seed, key->key);
        }
    }
}

Test(epilogue, headroom_lets_a_lean_shape_run_the_rescale_of_a_qdq_file) {
    g_autoptr(Graph) graph = graph_new();
    Node *input = quantized_input(graph, (Shape){1, 1, 1}, 8);
    Node *node =
        quantized_node(graph, &affine_operator, input->shape, 8, &input, 1, affine_identity(1));
    ChannelRescale *rescale = g_new(ChannelRescale, 1);
    *rescale = (ChannelRescale){.multiplier = 13, .shift = 10, .high = 255};
    node->rescale = (Rescale){ROUND_HALF_UP, rescale};
    Epilogue epilogue = {
        .sum_offsets = &(int64_t){0}, .channels = 1, .sum_bits = 26, .rescaled = node};
    EpilogueShape shape = {0};
    epilogue_shape_cover(&shape, &epilogue);

    node->rescale.rounding = ROUND_HALF_EVEN;
    *rescale =
        (ChannelRescale){.multiplier = 131071, .shift = 33, .zero = 200, .low = 200, .high = 250};
    g_autofree char *lack = epilogue_shape_lacks(&shape, &epilogue);
    cr_assert_str_eq(lack, "the rounding of this file's quantizers");
    epilogue_shape_add_headroom(&shape);
    cr_assert_null(epilogue_shape_lacks(&shape, &epilogue));
}

Test(epilogue, every_member_of_the_shape_has_a_key) {
    size_t bytes = 0;
    for (const JsonKey *key = epilogue_shape_keys; key->key; key++)
        bytes += key->size;
    cr_assert_eq(bytes, sizeof(EpilogueShape));
}

Test(epilogue, the_largest_table_takes_a_power_of_two_of_entries) {
    g_autoptr(Graph) graph = graph_new();
    Node *input = quantized_input(graph, (Shape){1, 1, 1}, 16);
    Lookup *lookup = g_new(Lookup, 1);
    *lookup = (Lookup){.fraction_bits = 4, .table = g_new0(Code, 4097)};
    Node *node = quantized_node(graph, &lookup_operator, input->shape, 8, &input, 1, lookup);
    cr_assert_eq(epilogue_table_entries(node), 4096);

    Epilogue epilogue = {
        .sum_offsets = &(int64_t){0}, .channels = 1, .sum_bits = 17, .lookup = node, .bits = 16};
    g_autofree char *lack = epilogue_shape_lacks(&(EpilogueShape){0}, &epilogue);
    cr_assert_str_eq(lack, "a table");
}
