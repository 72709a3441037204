#include "export/shared/compiler/area.h"

#include "export/shared/program/places.h"

Seat seat_new(Banking banking, int64_t address, int64_t words, Area area, int planes) {
    return (Seat){.address = address,
                  .words = words,
                  .chunks = area.chunks,
                  .planes = planes,
                  .banks = banking.banks,
                  .pitch = banking_pitch(banking, area.columns.count),
                  .rows = {(int)area.rows.first, area.rows.count},
                  .columns = {(int)area.columns.first, area.columns.count}};
}

static int pixel_words(const Seat *seat) {
    return seat->chunks.count * seat->planes;
}

static int64_t area_address(const Seat *seat, Area area) {
    return seat->address + (int64_t)(area.chunks.first - seat->chunks.first) * seat->planes;
}

Place seat_distance(const Seat *seat, int64_t rows, int64_t columns) {
    int64_t pixels = rows * seat->pitch + columns;
    int64_t slot = floor_mod(floor_div(pixels, seat->banks), seat->words / pixel_words(seat));
    return (Place){(uint32_t)floor_mod(pixels, seat->banks), (uint32_t)(slot * pixel_words(seat))};
}

static Place seat_place(const Seat *seat, int64_t row, int64_t column) {
    return seat_distance(seat, row - seat->rows.first, column - seat->columns.first);
}

Walk seat_walk(const Seat *seat, Area area) {
    int64_t row_length = (area.columns.count - 1) * area.columns.stride;
    return (Walk){.ring = {.base = (uint32_t)area_address(seat, area),
                           .size = (uint32_t)seat->words,
                           .pixel_words = (uint32_t)pixel_words(seat)},
                  .first = seat_place(seat, area.rows.first, area.columns.first),
                  .column_step = seat_distance(seat, 0, area.columns.stride),
                  .row_step = seat_distance(seat, area.rows.stride, -row_length)};
}

void seat_note(const Seat *seat, Area area, Ledger *ledger, int bank_words, Claimant claimant,
               Access access) {
    Walk walk = seat_walk(seat, area);
    Place place = walk.first;
    for (int y = 0; y < area.rows.count; y++)
        for (int x = 0; x < area.columns.count; x++) {
            ledger_note(ledger, claimant, access,
                        (int64_t)place.bank * bank_words + walk.ring.base + place.offset,
                        (int64_t)area.chunks.count * seat->planes);
            place = walk_next(&walk, place, x + 1 == area.columns.count, seat->banks);
        }
}

Transfer plain_transfer(const Plain *plain, Area area, int word_bytes) {
    int first_channel = (area.chunks.first - plain->first_chunk) * word_bytes;
    int channels = MIN(area.chunks.count * word_bytes, plain->shape.channels - first_channel);
    int64_t pixel_stride = (int64_t)plain->shape.channels * plain->planes;
    int64_t row_stride = pixel_stride * plain->shape.width;
    bool has_no_gaps = channels == plain->shape.channels && area.columns.stride == 1;
    int piece_pixels = has_no_gaps ? area.columns.count : 1;
    int64_t start = plain->home.offset + area.rows.first * row_stride +
                    area.columns.first * pixel_stride + (int64_t)first_channel * plain->planes;
    return (Transfer){
        .pattern = {.address = (uint32_t)start,
                    .rows = (uint32_t)area.rows.count,
                    .row_stride = (uint32_t)(area.rows.stride * row_stride),
                    .pieces = (uint32_t)(area.columns.count / piece_pixels),
                    .piece_stride = (uint32_t)(area.columns.stride * pixel_stride),
                    .piece_bytes = (uint32_t)(piece_pixels * channels * plain->planes)},
        .piece_pixels = (uint32_t)piece_pixels,
        .pixel_bytes = (uint32_t)(channels * plain->planes),
        .planes = (uint32_t)plain->planes};
}
