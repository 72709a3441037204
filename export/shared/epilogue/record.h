// A channel's record, and its bits in a row of the record memory. hw/epilogue/ reads the same
// layout: the records of a row follow each other with no gap, and so do the fields of a record.
#pragma once

#include "export/shared/epilogue/epilogue.h"

// The constants of a RescaleShape's formula.
typedef struct {
    Wide multiplier, offset, shift, zero;
    Wide low;
    Wide high_gap; // from the highest code allowed to the highest that there is
} RescaleRecord;

// The constants of a TermsShape's formula.
typedef struct {
    Wide product, factor, gain, lead;
} TermsRecord;

typedef struct {
    Wide is_used; // 0 for a channel that only fills up a row
    RescaleRecord sum;
    TermsRecord terms;
    RescaleRecord result;
} ChannelRecord;

// The record of one of the epilogue's channels. Steps that it lacks have zeros.
ChannelRecord channel_record(const Epilogue *epilogue, int channel);

int rescale_record_bits(const RescaleShape *shape);
int terms_record_bits(const TermsShape *shape);
int channel_record_bits(const EpilogueShape *shape);

ChannelRecord channel_record_read(const EpilogueShape *shape, const uint8_t *row, int lane);

// The signed number in the low `bits` bits of `value`; 0 if there are none.
static inline Wide wrap_signed(Wide value, int bits) {
    int spare = 8 * (int)sizeof(Wide) - bits;
    return bits ? (Wide)((unsigned __int128)value << spare) >> spare : 0;
}
