// Where the instructions' walks and patterns lead, for code that reads a finished program.
#pragma once

#include "base/integers.h"
#include "export/shared/engine/engine.h"
#include "export/shared/program/instructions.h"

// Only the offset of a sum of places, given whether the sum of their banks wrapped.
static inline uint32_t offset_after(const Ring *ring, uint32_t offset, uint32_t distance,
                                    bool bank_wraps) {
    uint32_t sum = offset + distance + (bank_wraps ? ring->pixel_words : 0);
    return sum >= ring->size ? sum - ring->size : sum;
}

static inline Place place_after(const Ring *ring, Place place, Place distance, int banks) {
    uint32_t bank = place.bank + distance.bank;
    bool wraps = bank >= (uint32_t)banks;
    return (Place){wraps ? bank - (uint32_t)banks : bank,
                   offset_after(ring, place.offset, distance.offset, wraps)};
}

static inline Place walk_step(const Walk *walk, bool ends_row) {
    return ends_row ? walk->row_step : walk->column_step;
}

static inline Place walk_next(const Walk *walk, Place place, bool ends_row, int banks) {
    return place_after(&walk->ring, place, walk_step(walk, ends_row), banks);
}

// One output pixel of a compute instruction, and where its tensors have it.
typedef struct {
    uint32_t row, column;
    Place input, output, operand;
} PixelPlaces;

static inline PixelPlaces first_pixel_places(const ComputeInstruction *compute) {
    return (PixelPlaces){.input = compute->input.first,
                         .output = compute->output.first,
                         .operand = {compute->output.first.bank, compute->operand.first.offset}};
}

// After the last pixel, `row` is the number of rows.
static inline void next_pixel_places(const ComputeInstruction *compute, int banks,
                                     PixelPlaces *pixel) {
    bool ends_row = pixel->column + 1 == compute->columns.count;
    Place operand_step = {walk_step(&compute->output, ends_row).bank,
                          walk_step(&compute->operand, ends_row).offset};
    pixel->input = walk_next(&compute->input, pixel->input, ends_row, banks);
    pixel->output = walk_next(&compute->output, pixel->output, ends_row, banks);
    pixel->operand = place_after(&compute->operand.ring, pixel->operand, operand_step, banks);
    pixel->column = ends_row ? 0 : pixel->column + 1;
    pixel->row += ends_row;
}

// The distance from a pixel's first tap to the tap after one in this column of the window.
static inline Place next_tap_distance(const ComputeInstruction *compute, Place distance,
                                      uint32_t tap_column, int banks) {
    bool ends_row = tap_column + 1 == compute->columns.taps;
    Place step = ends_row ? compute->tap_row_step : compute->tap_column_step;
    return place_after(&compute->input.ring, distance, step, banks);
}

static inline bool is_padding_tap(const InstructionAxis *axis, uint32_t pixel, uint32_t tap) {
    return (uint16_t)(axis->first + pixel * axis->stride + tap * axis->dilation) >= axis->extent;
}

// Strides wrap at 2^32, so they can be negative.
static inline uint32_t piece_address(const Pattern *pattern, bool is_odd_frame, uint32_t row,
                                     uint32_t piece) {
    uint32_t first = is_odd_frame ? pattern->odd_address : pattern->address;
    return first + row * pattern->row_stride + piece * pattern->piece_stride;
}

// The words of the scratch memory that hold one pixel of a transfer.
static inline uint32_t transfer_pixel_words(const Transfer *transfer, int word_bytes) {
    uint32_t chunk_bytes = (uint32_t)word_bytes * transfer->planes;
    return (transfer->pixel_bytes + chunk_bytes - 1) / chunk_bytes * transfer->planes;
}

// The rows of the weight memory that a load of a tensor fills.
typedef struct {
    int64_t folds, fold_rows;
} WeightsExtent;

static inline WeightsExtent tensor_weights_extent(const SharedEngine *engine,
                                                  const LoadInstruction *load) {
    const Transfer *transfer = &load->transfer;
    int64_t pixels =
        (int64_t)transfer->pattern.rows * transfer->pattern.pieces * transfer->piece_pixels;
    int64_t channels = transfer->pixel_bytes / transfer->planes;
    bool pixels_are_terms = load->target == LOAD_TERM_WEIGHTS;
    int64_t terms = pixels_are_terms ? pixels : channels;
    int64_t outputs = pixels_are_terms ? channels : pixels;
    return (WeightsExtent){.folds = ceil_div(outputs, engine_outputs(engine)),
                           .fold_rows = ceil_div(terms, engine->word_bytes) * transfer->planes};
}
