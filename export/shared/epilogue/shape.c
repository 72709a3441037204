// The least shape that runs a layer, and how shapes grow. Each member is a width or a flag, so a
// shape runs all that another does if none of its members is smaller.
#include "base/integers.h"
#include "export/shared/epilogue/record.h"
#include "export/shared/epilogue/settings.h"
#include "export/shared/epilogue/shape_keys.h"
#include "ir/ops/lookup.h"
#include "ir/quant/constants/multiplier.h"

enum { MOST_TOTAL_BITS = 120, MOST_SHIFT_BITS = 6, LEAST_SIGNED_BITS = 2, LEAST_CENTRED_BITS = 4 };

#define WIDTH(member, most) VALUE_INT, AT(EpilogueShape, member), WITHIN(0, most)

// Features come before their widths, since epilogue_shape_lacks names the first that is too small.
const JsonKey epilogue_shape_keys[] = {
    {"table_entry_bits", WIDTH(table.entry_bits, MAX_BITS)},
    {"table_centred_bits", WIDTH(table.centred_bits, MAX_BITS)},
    {"table_fraction_bits", WIDTH(table.fraction_bits, MAX_BITS)},
    {"terms_chained_bits", WIDTH(terms.chained_bits, FLOATING_LEVEL_BITS)},
    {"terms_has_maximum", WIDTH(terms.has_maximum, 1)},
    {"terms_product_bits", WIDTH(terms.product_bits, MOST_TOTAL_BITS)},
    {"terms_operand_bits", WIDTH(terms.operand_bits, FLOATING_LEVEL_BITS)},
    {"terms_factor_bits", WIDTH(terms.factor_bits, MOST_TOTAL_BITS)},
    {"terms_gain_bits", WIDTH(terms.gain_bits, MOST_TOTAL_BITS)},
    {"terms_combined_bits", WIDTH(terms.combined_bits, MOST_TOTAL_BITS)},
    {"sum_packs", WIDTH(sum.packs, 1)},
    {"sum_zero_bits", WIDTH(sum.zero_bits, 32)},
    {"sum_clamp_bits", WIDTH(sum.clamp_bits, MAX_BITS)},
    {"sum_code_bits", WIDTH(sum.code_bits, MAX_BITS)},
    {"sum_multiplier_bits", WIDTH(sum.multiplier_bits, 33)},
    {"sum_shift_bits", WIDTH(sum.shift_bits, MOST_SHIFT_BITS)},
    {"sum_total_bits", WIDTH(sum.total_bits, MOST_TOTAL_BITS)},
    {"result_packs", WIDTH(result.packs, 1)},
    {"result_zero_bits", WIDTH(result.zero_bits, 32)},
    {"result_clamp_bits", WIDTH(result.clamp_bits, MAX_BITS)},
    {"result_code_bits", WIDTH(result.code_bits, MAX_BITS)},
    {"result_multiplier_bits", WIDTH(result.multiplier_bits, 33)},
    {"result_shift_bits", WIDTH(result.shift_bits, MOST_SHIFT_BITS)},
    {"result_total_bits", WIDTH(result.total_bits, MOST_TOTAL_BITS)},
    {0},
};

// How a message names a member: as a feature if it is 0, and else as a width.
static const struct {
    const char *key_end, *feature, *width;
} member_words[] = {
    {"entry_bits", "a table", "table entries"},
    {"centred_bits", "a centred table", "inputs of a centred table"},
    {"fraction_bits", NULL, "fractions between table entries"},
    {"chained_bits", "a step that combines two tensors", "inputs of an elementwise layer"},
    {"has_maximum", "the maximum or minimum of two tensors", NULL},
    {"product_bits", "the product of two tensors", "multipliers of an elementwise layer"},
    {"operand_bits", NULL, "inputs of an elementwise layer"},
    {"factor_bits", NULL, "multipliers of an elementwise layer"},
    {"gain_bits", NULL, "multipliers of an elementwise layer"},
    {"combined_bits", NULL, "sums of an elementwise layer"},
    {"packs", "floating codes", NULL},
    {"zero_bits", "the rounding of this file's quantizers", "zero points"},
    {"clamp_bits", "a clamp for each channel", "clamp limits"},
    {"code_bits", NULL, "codes"},
    {"multiplier_bits", NULL, "rescale multipliers"},
    {"shift_bits", NULL, "rescale shifts"},
    {"total_bits", NULL, "rescale products"},
};

static void raise_to(int *member, int least) {
    *member = MAX(*member, least);
}

static void cover_signed(int *bits, Wide value) {
    Wide magnitude = value < 0 ? ~value : value;
    raise_to(bits, LEAST_SIGNED_BITS);
    while (magnitude >> (*bits - 1))
        ++*bits;
}

static void cover_input(RescaleShape *shape, const RescaleRecord *record, Wide input) {
    cover_signed(&shape->total_bits, input * record->multiplier + record->offset);
}

static void cover_record(RescaleShape *shape, const RescaleRecord *record, bool rounds) {
    cover_signed(&shape->multiplier_bits, record->multiplier);
    cover_input(shape, record, 0);
    raise_to(&shape->shift_bits, unsigned_bits((int64_t)record->shift | 1));
    raise_to(&shape->clamp_bits, unsigned_bits((int64_t)(record->low | record->high_gap)));
    if (rounds)
        cover_signed(&shape->zero_bits, record->zero);
}

static void cover_codes(RescaleShape *shape, RescaleSettings settings) {
    raise_to(&shape->code_bits, MIN(settings.level_bits, MAX_BITS));
    raise_to(&shape->packs, settings.level_bits > MAX_BITS);
}

// Each value is at its extremes where x and b are at theirs.
static void cover_terms(EpilogueShape *shape, const ChannelRecord *record, Wide top_x, Wide top_b,
                        bool takes_maximum) {
    const TermsRecord *terms = &record->terms;
    cover_signed(&shape->terms.gain_bits, terms->gain);
    if (terms->product)
        cover_signed(&shape->terms.product_bits, terms->product);
    for (int corner = 0; corner < 4; corner++) {
        Wide x = corner & 1 ? top_x : 0;
        Wide b = corner & 2 ? top_b : 0;
        Wide factor = b * terms->product + terms->factor;
        Wide addend = b * terms->gain + terms->lead;
        Wide combined = x * factor + addend;
        cover_signed(&shape->terms.factor_bits, factor);
        cover_signed(&shape->terms.combined_bits, combined);
        if (takes_maximum) {
            combined = MAX(combined, 0) - addend;
            cover_signed(&shape->terms.combined_bits, combined);
        }
        cover_input(&shape->result, &record->result, combined);
    }
}

static void cover_table(TableShape *shape, const Node *node) {
    const Lookup *lookup = node->params;
    raise_to(&shape->entry_bits, node->format.bits);
    raise_to(&shape->fraction_bits, MAX(lookup->fraction_bits, 1));
    if (lookup->is_centred)
        raise_to(&shape->centred_bits, MAX(node->inputs[0]->format.bits, LEAST_CENTRED_BITS));
}

void epilogue_shape_cover(EpilogueShape *shape, const Epilogue *epilogue) {
    EpilogueSettings settings = epilogue_settings(epilogue);
    bool takes_maximum = settings.flags & TAKES_MAXIMUM;
    Wide sum_limit = (Wide)1 << (epilogue->sum_bits - 1);
    Wide top_x = 0;
    Wide top_b = 0;
    cover_codes(&shape->sum, settings.sum);
    if (epilogue->lookup)
        cover_table(&shape->table, epilogue->lookup);
    if (epilogue->combined) {
        const Format *operand = epilogue_operand_format(epilogue);
        top_x = format_top_level(epilogue_chained_format(epilogue));
        top_b = operand ? format_top_level(operand) : 0;
        raise_to(&shape->terms.chained_bits, unsigned_bits((int64_t)top_x));
        raise_to(&shape->terms.operand_bits, unsigned_bits((int64_t)top_b | 1));
        raise_to(&shape->terms.has_maximum, takes_maximum);
        cover_codes(&shape->result, settings.result);
    }
    for (int c = 0; c < epilogue->channels; c++) {
        ChannelRecord record = channel_record(epilogue, c);
        cover_record(&shape->sum, &record.sum, settings.sum.rounds_up);
        cover_input(&shape->sum, &record.sum, -sum_limit);
        cover_input(&shape->sum, &record.sum, sum_limit - 1);
        if (epilogue->combined) {
            cover_record(&shape->result, &record.result, settings.result.rounds_up);
            cover_terms(shape, &record, top_x, top_b, takes_maximum);
        }
    }
}

static int member_value(const EpilogueShape *shape, const JsonKey *member) {
    return G_STRUCT_MEMBER(int, shape, member->offset);
}

// What the common networks need, both as we quantize them and as 8-bit QDQ files, whose multipliers
// are wide and whose ties round to even.
static const EpilogueShape common_needs = {
    .sum = {.multiplier_bits = WIDE_MULTIPLIER_BITS + 1,
            .total_bits = 45,
            .shift_bits = 6,
            .code_bits = MAX_BITS,
            .zero_bits = 9,
            .clamp_bits = 8},
    .terms = {.chained_bits = MAX_BITS,
              .operand_bits = 12,
              .factor_bits = WIDE_MULTIPLIER_BITS + 1,
              .gain_bits = WIDE_MULTIPLIER_BITS + 1,
              .combined_bits = 28},
    .result = {.multiplier_bits = 8,
               .total_bits = 32,
               .shift_bits = 5,
               .code_bits = MAX_BITS,
               .zero_bits = 9,
               .clamp_bits = 8},
};

void epilogue_shape_add_headroom(EpilogueShape *shape) {
    enum { SPARE_BITS = 2, USUAL_FRACTION_BITS = 7 };
    shape->sum.total_bits += SPARE_BITS;
    shape->terms.combined_bits += SPARE_BITS;
    shape->result.total_bits += SPARE_BITS;
    if (shape->table.entry_bits) {
        // The widths around a table follow the calibration data.
        shape->table.entry_bits = MAX_BITS;
        raise_to(&shape->table.fraction_bits, USUAL_FRACTION_BITS);
        shape->table.centred_bits = shape->table.centred_bits ? MAX_BITS : 0;
    }
    for (const JsonKey *member = epilogue_shape_keys; member->key; member++) {
        int value = MAX(member_value(shape, member), member_value(&common_needs, member));
        G_STRUCT_MEMBER(int, shape, member->offset) = MIN(value, (int)member->high);
    }
}

static char *describe_lack(const char *key, int present, int needed) {
    size_t i = 0;
    while (!g_str_has_suffix(key, member_words[i].key_end))
        i++;
    if (present == 0 && member_words[i].feature)
        return g_strdup(member_words[i].feature);
    return g_strdup_printf("%s of %d bits (it has %d)", member_words[i].width, needed, present);
}

char *epilogue_shape_lacks(const EpilogueShape *shape, const Epilogue *epilogue) {
    EpilogueShape needed = {0};
    epilogue_shape_cover(&needed, epilogue);
    for (const JsonKey *member = epilogue_shape_keys; member->key; member++)
        if (member_value(shape, member) < member_value(&needed, member))
            return describe_lack(member->key, member_value(shape, member),
                                 member_value(&needed, member));
    return NULL;
}
