#include "export/shared/program/check/fields.h"

#include "base/error.h"
#include "export/shared/engine/compute_time.h"
#include "export/shared/program/places.h"

enum { MAX_COORDINATE = 0xFFFF, MAX_DIGITS = 3, MAX_PLANES = 2, MAX_SPAN_BYTES = 1 << 24 };

static bool check_range(const char *name, int64_t value, int64_t low, int64_t high,
                        GError **error) {
    if (value >= low && value <= high)
        return true;
    return fail(error,
                "has %s = %" G_GINT64_FORMAT ", outside %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                name, value, low, high);
}

static bool check_multiple(const char *name, int64_t value, int64_t unit, GError **error) {
    if (value % unit == 0)
        return true;
    return fail(error, "has %s = %" G_GINT64_FORMAT ", no multiple of %" G_GINT64_FORMAT, name,
                value, unit);
}

// These name the field in the message.
#define IN_RANGE(field, low, high) check_range(#field, field, low, high, error)
#define IS_COUNT(field) IN_RANGE(field, 1, MAX_INSTRUCTION_COUNT)
#define IS_FLAG(field) IN_RANGE(field, 0, 1)
#define IS_MULTIPLE(field, unit) check_multiple(#field, field, unit, error)

// An offset leaves room for a pixel, so that one subtraction brings any sum back into the ring.
static bool check_offset(const Ring *ring, uint32_t offset, GError **error) {
    return IN_RANGE(offset, 0, (int64_t)ring->size - MAX(ring->pixel_words, 1));
}

static bool check_place(const SharedEngine *engine, const Ring *ring, Place place, GError **error) {
    return IN_RANGE(place.bank, 0, engine->pixels - 1) && check_offset(ring, place.offset, error);
}

static bool check_walk(const SharedEngine *engine, const Walk *walk, GError **error) {
    const Ring *ring = &walk->ring;
    return IN_RANGE(ring->base, 0, engine->scratch_words - 1) &&
           IN_RANGE(ring->size, 1, engine->scratch_words) &&
           IS_MULTIPLE(ring->size, MAX(ring->pixel_words, 1)) &&
           check_place(engine, ring, walk->first, error) &&
           check_place(engine, ring, walk->column_step, error) &&
           check_place(engine, ring, walk->row_step, error);
}

static bool check_weights(const SharedEngine *engine, const WeightsInstruction *weights,
                          GError **error) {
    int row_share = engine_weight_row_bytes(engine) / engine->weight_ports;
    return IS_MULTIPLE(weights->address, DRAM_LINE_BYTES) &&
           IS_MULTIPLE(weights->port_stride, DRAM_LINE_BYTES) &&
           IN_RANGE(weights->port_bytes, 1, MAX_SPAN_BYTES) &&
           IS_MULTIPLE(row_share, engine->dram.beat_bytes) &&
           IS_MULTIPLE(weights->port_bytes, row_share);
}

// All but the walk.
static bool check_pieces(const Transfer *transfer, int64_t most_pixel_bytes, GError **error) {
    const Pattern *pattern = &transfer->pattern;
    int64_t piece_bytes = (int64_t)transfer->piece_pixels * transfer->pixel_bytes;
    return IS_COUNT(pattern->rows) && IS_COUNT(pattern->pieces) &&
           IS_COUNT(transfer->piece_pixels) && IN_RANGE(transfer->planes, 1, MAX_PLANES) &&
           IN_RANGE(transfer->pixel_bytes, 1, most_pixel_bytes) &&
           IS_MULTIPLE(transfer->pixel_bytes, transfer->planes) &&
           IN_RANGE(pattern->piece_bytes, piece_bytes, piece_bytes) &&
           IN_RANGE(piece_bytes, 1, MAX_SPAN_BYTES);
}

static bool check_pixels(const SharedEngine *engine, const Transfer *transfer, GError **error) {
    return check_pieces(transfer, (int64_t)engine->scratch_words * engine->word_bytes, error) &&
           check_walk(engine, &transfer->walk, error);
}

static bool check_tensor_weights(const SharedEngine *engine, const LoadInstruction *load,
                                 GError **error) {
    const Transfer *transfer = &load->transfer;
    const Ring *ring = &transfer->walk.ring;
    if (!IN_RANGE(engine->has_products, true, true) ||
        !check_pieces(transfer, (int64_t)engine->scratch_words * engine->word_bytes, error))
        return false;
    int64_t words = transfer_pixel_words(transfer, engine->word_bytes);
    int64_t fold_rows = tensor_weights_extent(engine, load).fold_rows;
    return IS_COUNT(ring->pixel_words) && IN_RANGE(ring->pixel_words, words, words) &&
           IN_RANGE(ring->size, fold_rows, fold_rows);
}

static bool check_constants(const Transfer *transfer, int unit_bytes, GError **error) {
    const Pattern *pattern = &transfer->pattern;
    return IN_RANGE(pattern->rows, 1, 1) && IN_RANGE(pattern->pieces, 1, 1) &&
           IN_RANGE(transfer->piece_pixels, 1, 1) && IN_RANGE(transfer->planes, 1, 1) &&
           IN_RANGE(pattern->piece_bytes, 1, MAX_SPAN_BYTES) &&
           IS_MULTIPLE(pattern->piece_bytes, unit_bytes) &&
           IN_RANGE(transfer->pixel_bytes, pattern->piece_bytes, pattern->piece_bytes);
}

// The two kinds of load that an embedding takes.
static bool check_indexed(const SharedEngine *engine, const LoadInstruction *load, GError **error) {
    const Transfer *transfer = &load->transfer;
    const Pattern *pattern = &transfer->pattern;
    if (!engine->has_embedding)
        return fail(error, "is an indexed load, which the engine lacks");
    if (!check_pixels(engine, transfer, error) || !IN_RANGE(pattern->rows, 1, 1))
        return false;
    if (load->target == LOAD_INDICES)
        return IN_RANGE(pattern->pieces, 1, 1) && IN_RANGE(transfer->planes, 1, 1) &&
               IN_RANGE(transfer->piece_pixels, 1, ENGINE_INDICES) &&
               IN_RANGE(transfer->pixel_bytes, 1, sizeof(Code));
    return IS_MULTIPLE(pattern->piece_stride, engine->dram.beat_bytes) &&
           IN_RANGE(load->last_index, 0, UINT16_MAX) && IN_RANGE(load->is_checked, 0, 0);
}

static int64_t full_mask(int streams) {
    return ((int64_t)1 << streams) - 1;
}

static bool check_load(const SharedEngine *engine, const LoadInstruction *load, GError **error) {
    if (!IN_RANGE(load->awaited_inputs, 0, full_mask(engine->input_count)) ||
        !IN_RANGE(load->target, LOAD_PIXELS, LOAD_OUTPUT_WEIGHTS) || !IS_FLAG(load->is_checked))
        return false;
    if (target_is_weights(load->target))
        return check_tensor_weights(engine, load, error);
    if (load->target == LOAD_ROWS || load->target == LOAD_INDICES)
        return check_indexed(engine, load, error);
    if (load->target == LOAD_RECORDS)
        return check_constants(&load->transfer, engine_record_row_bytes(engine), error);
    if (load->target == LOAD_TABLE)
        return check_constants(&load->transfer, engine->word_bytes, error);
    return check_pixels(engine, &load->transfer, error);
}

static bool check_store(const SharedEngine *engine, const StoreInstruction *store, GError **error) {
    return IN_RANGE(store->posted_outputs, 0, full_mask(engine->output_count)) &&
           check_pixels(engine, &store->transfer, error);
}

static bool check_axis(const InstructionAxis *axis, GError **error) {
    return IS_COUNT(axis->count) && IS_COUNT(axis->taps) &&
           IN_RANGE(axis->extent, 0, MAX_COORDINATE);
}

static bool check_arithmetic(const SharedEngine *engine, const ComputeInstruction *compute,
                             GError **error) {
    bool is_dense = compute->weight_mode == WEIGHTS_DENSE;
    int most_chunks = is_dense || compute->takes_maximum ? MAX_INSTRUCTION_COUNT : 1;
    bool can_take_maximum =
        engine->has_maximum && compute->digits == 1 &&
        (is_dense ? compute->output_chunks == 1 : compute->weight_mode == WEIGHTS_ONES);
    int most_digits = MIN(MAX_DIGITS, engine->most_shift + 2 - (int)compute->input_planes);
    return IN_RANGE(compute->weight_mode, WEIGHTS_DENSE, WEIGHTS_ONES) &&
           IN_RANGE(compute->input_chunks, 1, most_chunks) &&
           IN_RANGE(compute->input_planes, 1, MAX_PLANES) && IS_FLAG(compute->centres_high_plane) &&
           IN_RANGE(compute->digits, 1, most_digits) &&
           IN_RANGE(compute->takes_maximum, 0, can_take_maximum) &&
           IS_COUNT(compute->output_chunks) && IN_RANGE(compute->output_planes, 1, MAX_PLANES) &&
           IN_RANGE(compute->operand_planes, 0, MAX_PLANES) && IS_FLAG(compute->resumes) &&
           IS_FLAG(compute->suspends) && IN_RANGE(compute->layer, 0, NO_LAYER) &&
           IN_RANGE(compute->last_chunk_channels, 0, engine->word_bytes);
}

static bool check_compute(const SharedEngine *engine, const ComputeInstruction *compute,
                          GError **error) {
    if (!check_axis(&compute->rows, error) || !check_axis(&compute->columns, error) ||
        !check_arithmetic(engine, compute, error) || !check_walk(engine, &compute->input, error) ||
        !check_place(engine, &compute->input.ring, compute->tap_column_step, error) ||
        !check_place(engine, &compute->input.ring, compute->tap_row_step, error) ||
        !check_walk(engine, &compute->output, error) ||
        (compute->operand_planes && !check_walk(engine, &compute->operand, error)))
        return false;
    if (!compute->resumes && !compute->suspends)
        return true;
    int fold_chunks = compute->weight_mode == WEIGHTS_DENSE ? engine->fold_chunks : 1;
    if (compute->output_chunks > (uint32_t)fold_chunks || compute_tiles(engine, compute) > 1)
        return fail(error, "resumes or suspends more than one tile or fold");
    return true;
}

bool check_fields(const SharedEngine *engine, Track track, const void *instruction,
                  GError **error) {
    if (track == TRACK_WEIGHTS)
        return check_weights(engine, instruction, error);
    if (track == TRACK_LOAD)
        return check_load(engine, instruction, error);
    if (track == TRACK_COMPUTE)
        return check_compute(engine, instruction, error);
    return check_store(engine, instruction, error);
}
