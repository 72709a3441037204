#include "export/shared/epilogue/record.h"

#include "base/integers.h"

// Walks over the fields of a record. It reads them, writes them, or with neither only counts bits.
typedef struct {
    const uint8_t *source;
    uint8_t *target; // all zero at first
    int bit;
} BitCursor;

static void visit_unsigned(BitCursor *cursor, Wide *field, int bits) {
    for (int done = 0; (cursor->source || cursor->target) && done < bits;) {
        int byte = (cursor->bit + done) / 8;
        int place = (cursor->bit + done) % 8;
        int count = MIN(8 - place, bits - done);
        int mask = (1 << count) - 1;
        if (cursor->source)
            *field |= (Wide)(cursor->source[byte] >> place & mask) << done;
        else
            cursor->target[byte] |= (uint8_t)((*field >> done & mask) << place);
        done += count;
    }
    cursor->bit += bits;
}

static void visit_signed(BitCursor *cursor, Wide *field, int bits) {
    visit_unsigned(cursor, field, bits);
    *field = wrap_signed(*field, bits);
}

static void visit_rescale(BitCursor *cursor, const RescaleShape *shape, RescaleRecord *record) {
    visit_signed(cursor, &record->multiplier, shape->multiplier_bits);
    visit_signed(cursor, &record->offset, shape->total_bits);
    visit_unsigned(cursor, &record->shift, shape->shift_bits);
    visit_signed(cursor, &record->zero, shape->zero_bits);
    visit_unsigned(cursor, &record->low, shape->clamp_bits);
    visit_unsigned(cursor, &record->high_gap, shape->clamp_bits);
}

static void visit_terms(BitCursor *cursor, const TermsShape *shape, TermsRecord *record) {
    visit_signed(cursor, &record->factor, shape->factor_bits);
    visit_signed(cursor, &record->gain, shape->gain_bits);
    visit_signed(cursor, &record->product, shape->product_bits);
    visit_signed(cursor, &record->lead, shape->has_maximum ? shape->combined_bits : 0);
}

static void visit_record(BitCursor *cursor, const EpilogueShape *shape, ChannelRecord *record) {
    visit_unsigned(cursor, &record->is_used, 1);
    visit_rescale(cursor, &shape->sum, &record->sum);
    visit_terms(cursor, &shape->terms, &record->terms);
    visit_rescale(cursor, &shape->result, &record->result);
}

int rescale_record_bits(const RescaleShape *shape) {
    BitCursor cursor = {0};
    visit_rescale(&cursor, shape, &(RescaleRecord){0});
    return cursor.bit;
}

int terms_record_bits(const TermsShape *shape) {
    BitCursor cursor = {0};
    visit_terms(&cursor, shape, &(TermsRecord){0});
    return cursor.bit;
}

int channel_record_bits(const EpilogueShape *shape) {
    BitCursor cursor = {0};
    visit_record(&cursor, shape, &(ChannelRecord){0});
    return cursor.bit;
}

ChannelRecord channel_record_read(const EpilogueShape *shape, const uint8_t *row, int lane) {
    ChannelRecord record = {0};
    visit_record(&(BitCursor){.source = row, .bit = lane * channel_record_bits(shape)}, shape,
                 &record);
    return record;
}

int epilogue_row_bytes(const EpilogueShape *shape, int lanes, int word_bytes) {
    int bytes = (int)ceil_div((int64_t)lanes * channel_record_bits(shape), 8);
    return (int)ceil_div(bytes, word_bytes) * word_bytes;
}

GBytes *epilogue_records(const EpilogueShape *shape, const Epilogue *epilogue, int channels,
                         int lanes, int word_bytes) {
    size_t row_bytes = epilogue_row_bytes(shape, lanes, word_bytes);
    size_t size = channels / lanes * row_bytes;
    int record_bits = channel_record_bits(shape);
    uint8_t *rows = g_malloc0(size);
    for (int c = 0; c < MIN(channels, epilogue->channels); c++) {
        ChannelRecord record = channel_record(epilogue, c);
        BitCursor cursor = {.target = rows + c / lanes * row_bytes, .bit = c % lanes * record_bits};
        visit_record(&cursor, shape, &record);
    }
    return g_bytes_new_take(rows, size);
}
