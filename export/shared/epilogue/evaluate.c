// The arithmetic of hw/epilogue/, from the same records, settings and tables.
#include "export/shared/epilogue/record.h"
#include "export/shared/epilogue/settings.h"
#include "ir/ops/lookup.h"

#include <string.h>

static Code rescale(const RescaleShape *shape, RescaleSettings settings,
                    const RescaleRecord *record, Wide input) {
    Wide total = wrap_signed(input * record->multiplier + record->offset, shape->total_bits);
    int shift = (int)record->shift;
    Wide level = total >> shift;
    Wide one = (Wide)1 << shift;
    Wide twice_rest = 2 * (total & (one - 1));
    int facts = (level & 1 ? QUOTIENT_ODD : 0) + (total < 0 ? QUOTIENT_NEGATIVE : 0) +
                (twice_rest & one ? HALF_SET : 0) + (twice_rest & (one - 1) ? BELOW_HALF_SET : 0);
    level += record->zero + (settings.rounds_up >> facts & 1);

    int64_t top_level = (INT64_C(1) << settings.level_bits) - 1;
    int64_t code = (int64_t)CLAMP(level, 0, top_level);
    if (settings.level_bits > MAX_BITS)
        code = floating_pack(code, FLOATING_MANTISSA_BITS);
    Wide high = (Code)top_level - record->high_gap;
    return (Code)CLAMP(code, record->low, high);
}

static Code look_up(const TableShape *shape, const EpilogueSettings *settings, const Code *tables,
                    Code code) {
    const TableSettings *table = &settings->table;
    int64_t position = code;
    if (settings->flags & IS_CENTRED) {
        int64_t reach = lookup_reach(ABS(code - table->centre), shape->centred_bits);
        position = table->origin + (code < table->centre ? -reach : reach);
    }
    int64_t index = position >> table->fraction_bits;
    const Code *entry = &tables[table->first_entry + index];
    Code ends[] = {entry[0], index == table->last_index ? (Code)table->last_entry : entry[1]};
    Lookup segment = {.fraction_bits = table->fraction_bits, .table = ends};
    return lookup_result(&segment, MAX_BITS, (int)(position - (index << table->fraction_bits)));
}

static Wide level_of(Code code, int level_bits, bool is_floating) {
    int64_t level = format_level(&(Format){.is_floating = is_floating}, code);
    return level & ((INT64_C(1) << level_bits) - 1);
}

static Wide combine(const TermsShape *shape, uint32_t flags, const TermsRecord *record,
                    Code chained, Code operand) {
    Wide x = level_of(chained, shape->chained_bits, flags & CHAINED_IS_FLOATING);
    Wide b = level_of(flags & READS_OPERAND ? operand : 0, shape->operand_bits,
                      flags & OPERAND_IS_FLOATING);
    Wide factor = wrap_signed(b * record->product + record->factor, shape->factor_bits);
    Wide addend = b * record->gain + record->lead;
    Wide sum = wrap_signed(x * factor + addend, shape->combined_bits);
    return flags & TAKES_MAXIMUM ? wrap_signed(MAX(sum, 0) - addend, shape->combined_bits) : sum;
}

Code epilogue_evaluate(const EpilogueShape *shape, const uint32_t words[EPILOGUE_WORDS],
                       const uint8_t *row, int lane, const Code *tables, int64_t sum,
                       Code operand) {
    EpilogueSettings settings;
    memcpy(&settings, words, sizeof settings);
    ChannelRecord record = channel_record_read(shape, row, lane);
    if (!record.is_used)
        return 0;
    Code code = rescale(&shape->sum, settings.sum, &record.sum, sum);
    if (settings.flags & LOOKS_UP)
        code = look_up(&shape->table, &settings, tables, code);
    if (!(settings.flags & COMBINES))
        return code;
    Wide combined = combine(&shape->terms, settings.flags, &record.terms, code, operand);
    return rescale(&shape->result, settings.result, &record.result, combined);
}
