#include "export/shared/program/program.h"

#include "base/integers.h"

#include <string.h>
#include <zlib.h>

size_t instruction_bytes(Track track) {
    static const size_t sizes[] = {[TRACK_WEIGHTS] = sizeof(WeightsInstruction),
                                   [TRACK_LOAD] = sizeof(LoadInstruction),
                                   [TRACK_COMPUTE] = sizeof(ComputeInstruction),
                                   [TRACK_STORE] = sizeof(StoreInstruction)};
    return sizes[track];
}

Program *program_new(void) {
    Program *program = g_new0(Program, 1);
    for (Track track = 0; track < TRACK_COUNT; track++)
        program->tracks[track] = (ProgramTrack){
            .instructions = g_array_new(FALSE, FALSE, (guint)instruction_bytes(track)),
            .layers = g_array_new(FALSE, FALSE, sizeof(int))};
    return program;
}

void program_free(Program *program) {
    if (!program)
        return;
    for (Track track = 0; track < TRACK_COUNT; track++) {
        g_array_unref(program->tracks[track].instructions);
        g_array_unref(program->tracks[track].layers);
    }
    g_free(program);
}

int program_append(Program *program, Track track, const void *instruction, int layer) {
    g_array_append_vals(program->tracks[track].instructions, instruction, 1);
    g_array_append_val(program->tracks[track].layers, layer);
    return program_length(program, track) - 1;
}

static const uint8_t *blob_at(const SharedEngine *engine, const GByteArray *blob, int64_t address) {
    return blob->data + (address - engine_blob_address(engine));
}

static uint32_t pattern_crc(const Pattern *pattern, const SharedEngine *engine,
                            const GByteArray *blob) {
    int beat = engine->dram.beat_bytes;
    uLong crc = 0;
    for (int64_t row = 0; row < pattern->rows; row++)
        for (int64_t piece = 0; piece < pattern->pieces; piece++) {
            uint32_t start = (uint32_t)(pattern->address + row * pattern->row_stride +
                                        piece * pattern->piece_stride);
            int64_t first = (int64_t)start / beat * beat;
            int64_t end = ceil_div((int64_t)start + pattern->piece_bytes, beat) * beat;
            crc = crc32(crc, blob_at(engine, blob, first), (uInt)(end - first));
        }
    return (uint32_t)crc;
}

static void set_data_crcs(Program *program, const SharedEngine *engine, const GByteArray *blob) {
    for (int i = 0; i < program_length(program, TRACK_WEIGHTS); i++) {
        WeightsInstruction *weights = program_instruction(program, TRACK_WEIGHTS, i);
        for (int port = 0; port < engine->weight_ports; port++) {
            int64_t address = weights->address + (int64_t)port * weights->port_stride;
            weights->data_crcs[port] =
                (uint32_t)crc32(0, blob_at(engine, blob, address), weights->port_bytes);
        }
    }
    for (int i = 0; i < program_length(program, TRACK_LOAD); i++) {
        LoadInstruction *load = program_instruction(program, TRACK_LOAD, i);
        if (load->is_checked)
            load->data_crc = pattern_crc(&load->transfer.pattern, engine, blob);
    }
}

// Sets the last word of an instruction or a header.
static void set_own_crc(uint32_t key, void *words, size_t bytes) {
    size_t checked = bytes - sizeof(uint32_t);
    uint32_t crc = (uint32_t)crc32(key, words, (uInt)checked);
    memcpy((uint8_t *)words + checked, &crc, sizeof crc);
}

static void pad_to_line(GByteArray *blob) {
    static const uint8_t zeros[DRAM_LINE_BYTES];
    g_byte_array_append(blob, zeros, -blob->len % DRAM_LINE_BYTES);
}

void program_seal(Program *program, const SharedEngine *engine, GByteArray *blob) {
    uint32_t key = engine_key(engine);
    pad_to_line(blob);
    set_data_crcs(program, engine, blob);
    for (Track track = 0; track < TRACK_COUNT; track++) {
        int count = program_length(program, track);
        TrackHeader header = {.address = (uint32_t)(engine_blob_address(engine) + blob->len),
                              .bytes = (uint32_t)(count * instruction_bytes(track)),
                              .count = (uint32_t)count};
        for (int i = 0; i < count; i++)
            set_own_crc(key, program_instruction(program, track, i), instruction_bytes(track));
        g_byte_array_append(blob, (const uint8_t *)program->tracks[track].instructions->data,
                            header.bytes);
        pad_to_line(blob);
        set_own_crc(key, &header, sizeof header);
        memcpy(blob->data + (size_t)track * TRACK_HEADER_STRIDE, &header, sizeof header);
    }
}
