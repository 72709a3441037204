#include "export/shared/program/check/off_chip.h"

#include "base/error.h"
#include "export/shared/program/places.h"

static const Pattern *pattern_of(Track track, const void *instruction) {
    return track == TRACK_LOAD ? &((const LoadInstruction *)instruction)->transfer.pattern
                               : &((const StoreInstruction *)instruction)->transfer.pattern;
}

// A history with the largest cells that no pattern in start..end cuts through.
static History region_history(const Program *program, int64_t start, int64_t end) {
    static const Track tracks[] = {TRACK_LOAD, TRACK_STORE};
    uint32_t edges = DRAM_LINE_BYTES | (uint32_t)start | (uint32_t)end;
    for (size_t k = 0; k < G_N_ELEMENTS(tracks); k++)
        for (int i = 0; i < program_length(program, tracks[k]); i++) {
            const Pattern *pattern =
                pattern_of(tracks[k], program_instruction(program, tracks[k], i));
            if (pattern->address >= start && pattern->address < end)
                edges |= pattern->address | pattern->piece_bytes |
                         (pattern->rows > 1 ? pattern->row_stride : 0) |
                         (pattern->pieces > 1 ? pattern->piece_stride : 0);
        }
    return history_new("DRAM byte", start, end, __builtin_ctz(edges));
}

void off_chip_init(OffChip *dram, const Program *program, const SharedEngine *engine,
                   int64_t blob_bytes, int64_t dram_bytes) {
    int64_t blob_start = engine_blob_address(engine), blob_end = blob_start + blob_bytes;
    *dram = (OffChip){.engine = engine,
                      .blob_start = blob_start,
                      .blob_end = blob_end,
                      .tensors = region_history(program, blob_end, MAX(blob_end, dram_bytes))};
    for (int k = 0; k < engine->output_count; k++) {
        int64_t start = engine_output_address(engine, k);
        dram->outputs[k] = region_history(program, start, start + engine->outputs[k].frame_bytes);
    }
}

void off_chip_clear(OffChip *dram) {
    for (int k = 0; k < dram->engine->output_count; k++)
        history_clear(&dram->outputs[k]);
    history_clear(&dram->tensors);
}

// The part of the buffer that a pattern must stay in.
typedef struct {
    const char *name;
    int64_t start, end;
    int64_t odd_distance;   // from there to the same bytes in odd frames
    History *history;       // NULL if no instruction may write there
    uint32_t input, output; // the stream's bit, if it is one
} Region;

static Region stream_region(const char *name, const EngineStream *stream, int64_t start) {
    return (Region){.name = name,
                    .start = start,
                    .end = start + stream->frame_bytes,
                    .odd_distance = engine_stream_stride(stream)};
}

static Region blob_region(const OffChip *dram) {
    return (Region){.name = "the blob", .start = dram->blob_start, .end = dram->blob_end};
}

static Region region_at(OffChip *dram, int64_t address) {
    const SharedEngine *engine = dram->engine;
    for (int k = 0; k < engine->input_count; k++)
        if (address < engine_input_address(engine, k + 1)) {
            Region region =
                stream_region("an input", &engine->inputs[k], engine_input_address(engine, k));
            region.input = 1U << k;
            return region;
        }
    for (int k = 0; k < engine->output_count; k++)
        if (address < engine_output_address(engine, k + 1)) {
            Region region =
                stream_region("an output", &engine->outputs[k], engine_output_address(engine, k));
            region.output = 1U << k;
            region.history = &dram->outputs[k];
            return region;
        }
    if (address < dram->blob_end)
        return blob_region(dram);
    return (Region){.name = "the buffer",
                    .start = dram->tensors.start,
                    .end = dram->tensors.end,
                    .history = &dram->tensors};
}

static bool check_within(const Region *region, int64_t address, int64_t bytes, GError **error) {
    if (address >= region->start && address + bytes <= region->end)
        return true;
    return fail(error,
                "has %" G_GINT64_FORMAT " bytes at %" G_GINT64_FORMAT " that are not all in %s",
                bytes, address, region->name);
}

static bool check_pieces(const Region *region, const Accessor *accessor, const Pattern *pattern,
                         GError **error) {
    if (pattern->odd_address != pattern->address + region->odd_distance)
        return fail(error, "has the wrong address for odd frames");
    for (uint32_t row = 0; row < pattern->rows; row++)
        for (uint32_t piece = 0; piece < pattern->pieces; piece++) {
            int64_t address = piece_address(pattern, false, row, piece);
            int64_t bytes = pattern->piece_bytes;
            if (!check_within(region, address, bytes, error))
                return false;
            if (region->history &&
                (accessor->track == TRACK_LOAD
                     ? !history_read(region->history, accessor, address, bytes, error)
                     : !history_write(region->history, accessor, address, bytes, error)))
                return false;
        }
    return true;
}

static bool check_weights(const OffChip *dram, const WeightsInstruction *weights, GError **error) {
    Region blob = blob_region(dram);
    for (int64_t port = 0; port < dram->engine->weight_ports; port++)
        if (!check_within(&blob, weights->address + port * weights->port_stride,
                          weights->port_bytes, error))
            return false;
    return true;
}

// Whatever the indices are, the rows that they can name must lie in the blob.
static bool check_table(const OffChip *dram, const LoadInstruction *load, GError **error) {
    const Pattern *pattern = &load->transfer.pattern;
    Region blob = blob_region(dram);
    if (pattern->odd_address != pattern->address)
        return fail(error, "has the wrong address for odd frames");
    int64_t bytes = (int64_t)load->last_index * pattern->piece_stride + pattern->piece_bytes;
    return check_within(&blob, pattern->address, bytes, error);
}

static bool check_load(OffChip *dram, const Accessor *accessor, const LoadInstruction *load,
                       uint32_t arrived_inputs, GError **error) {
    if (load->target == LOAD_ROWS)
        return check_table(dram, load, error);
    Region region = region_at(dram, load->transfer.pattern.address);
    if (region.input & ~arrived_inputs)
        return fail(error, "reads input %d, which may not have arrived",
                    __builtin_ctz(region.input));
    if (load->is_checked && region.start != dram->blob_start)
        return fail(error, "checks the CRC of data in %s", region.name);
    return check_pieces(&region, accessor, &load->transfer.pattern, error);
}

static bool check_store(OffChip *dram, const Accessor *accessor, const StoreInstruction *store,
                        GError **error) {
    Region region = region_at(dram, store->transfer.pattern.address);
    if (!region.history)
        return fail(error, "writes to %s", region.name);
    if (region.output & dram->posted_outputs)
        return fail(error, "writes to output %d, which is posted", __builtin_ctz(region.output));
    if (!check_pieces(&region, accessor, &store->transfer.pattern, error))
        return false;

    // The stream reads a posted output once this store has ended.
    Accessor stream = *accessor;
    stream.ended[TRACK_STORE] = accessor->index + 1;
    for (uint32_t left = store->posted_outputs; left; left &= left - 1) {
        int output = __builtin_ctz(left);
        const History *history = &dram->outputs[output];
        if (dram->posted_outputs >> output & 1)
            return fail(error, "posts output %d again", output);
        if (!history_read_in_place(history, &stream, history->start, history->end - history->start,
                                   error)) {
            g_prefix_error(error, "posts output %d, whose stream ", output);
            return false;
        }
    }
    dram->posted_outputs |= store->posted_outputs;
    return true;
}

bool off_chip_check(OffChip *dram, const Accessor *accessor, const void *instruction,
                    uint32_t arrived_inputs, GError **error) {
    if (accessor->track == TRACK_WEIGHTS)
        return check_weights(dram, instruction, error);
    if (accessor->track == TRACK_LOAD)
        return check_load(dram, accessor, instruction, arrived_inputs, error);
    return accessor->track == TRACK_COMPUTE || check_store(dram, accessor, instruction, error);
}
