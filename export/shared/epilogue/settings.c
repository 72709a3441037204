#include "export/shared/epilogue/settings.h"

#include "base/integers.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/lookup.h"

#include <string.h>

enum { TABLE_ALIGNMENT = 8 }; // entries: the widest word

const Format *epilogue_chained_format(const Epilogue *epilogue) {
    const Node *node = epilogue->combined;
    return &node->inputs[node->input_count == 2 ? epilogue->chained_input : 0]->format;
}

const Format *epilogue_operand_format(const Epilogue *epilogue) {
    const Node *node = epilogue->combined;
    return node->input_count == 2 ? &node->inputs[1 - epilogue->chained_input]->format : NULL;
}

static bool rounds_up(Rounding rounding, int facts) {
    bool is_negative = facts & QUOTIENT_NEGATIVE;
    bool has_half = facts & HALF_SET;
    bool has_more = facts & BELOW_HALF_SET;
    switch (rounding) {
    case ROUND_HALF_EVEN:
        return has_half && (has_more || facts & QUOTIENT_ODD);
    case ROUND_HALF_AWAY:
        return has_half && (has_more || !is_negative);
    case ROUND_HALF_TOWARD_ZERO:
        return has_half && (has_more || is_negative);
    case ROUND_TOWARD_ZERO:
        return (has_half || has_more) && is_negative;
    case ROUND_AWAY:
        return (has_half || has_more) && !is_negative;
    default:
        return false;
    }
}

static RescaleSettings rescale_settings(const Node *node) {
    RescaleSettings settings = {.level_bits = (uint16_t)format_level_bits(&node->format)};
    for (int facts = 0; facts < 2 * HALF_SET; facts++)
        settings.rounds_up |= (uint16_t)(rounds_up(node->rescale.rounding, facts) << facts);
    return settings;
}

static uint32_t combine_flags(const Epilogue *epilogue) {
    uint32_t flags = COMBINES;
    if (epilogue_chained_format(epilogue)->is_floating)
        flags |= CHAINED_IS_FLOATING;
    const Format *operand = epilogue_operand_format(epilogue);
    if (!operand)
        return flags;
    const Elementwise *params = epilogue->combined->params;
    if (params->combine == COMBINE_MAX || params->combine == COMBINE_MIN)
        flags |= TAKES_MAXIMUM;
    return flags | READS_OPERAND | (operand->is_floating ? OPERAND_IS_FLOATING : 0);
}

EpilogueSettings epilogue_settings(const Epilogue *epilogue) {
    EpilogueSettings settings = {.sum.level_bits = (uint16_t)epilogue->bits};
    if (epilogue->rescaled)
        settings.sum = rescale_settings(epilogue->rescaled);
    if (epilogue->lookup) {
        const Lookup *lookup = epilogue->lookup->params;
        settings.flags |= LOOKS_UP | (lookup->is_centred ? IS_CENTRED : 0);
    }
    if (epilogue->combined) {
        settings.flags |= combine_flags(epilogue);
        settings.result = rescale_settings(epilogue->combined);
    }
    return settings;
}

static int all_entries(const Node *lookup) {
    return (int)lookup_entries(lookup->params, lookup->inputs[0]->format.bits);
}

// Most tables have a power of two of entries and one more, which goes into the settings.
int epilogue_table_entries(const Node *lookup) {
    return lookup ? (int)ceil_div(all_entries(lookup) - 1, TABLE_ALIGNMENT) * TABLE_ALIGNMENT : 0;
}

GBytes *epilogue_table(const Node *lookup) {
    const Lookup *params = lookup->params;
    int stored = epilogue_table_entries(lookup);
    Code *entries = g_new0(Code, stored);
    memcpy(entries, params->table, MIN(stored, all_entries(lookup)) * sizeof(Code));
    return g_bytes_new_take(entries, stored * sizeof(Code));
}

static TableSettings table_settings(const TableShape *shape, const Node *node, int first_entry) {
    const Lookup *lookup = node->params;
    int bits = node->inputs[0]->format.bits;
    TableSettings settings = {.first_entry = first_entry,
                              .last_index = epilogue_table_entries(node) - 1,
                              .fraction_bits = (uint16_t)lookup->fraction_bits,
                              .last_entry = lookup->table[all_entries(node) - 1]};
    if (lookup->is_centred) {
        int spare_bits = shape->centred_bits - bits;
        settings.centre = (uint16_t)lookup->centre;
        settings.origin = (uint32_t)lookup_origin(lookup, bits) << spare_bits;
        settings.fraction_bits += spare_bits;
    }
    return settings;
}

void epilogue_encode(const EpilogueShape *shape, const Epilogue *epilogue, int table_entry,
                     uint32_t words[EPILOGUE_WORDS]) {
    EpilogueSettings settings = epilogue_settings(epilogue);
    if (epilogue->lookup)
        settings.table = table_settings(&shape->table, epilogue->lookup, table_entry);
    memcpy(words, &settings, sizeof settings);
}

void epilogue_table_span(const uint32_t words[EPILOGUE_WORDS], int *first, int *count) {
    EpilogueSettings settings;
    memcpy(&settings, words, sizeof settings);
    *first = (int)settings.table.first_entry;
    *count = settings.flags & LOOKS_UP ? (int)settings.table.last_index + 1 : 0;
}
