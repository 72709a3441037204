// The shared engine: all that decides its hardware. Any program for the same engine runs on the
// same bitstream. docs/shared-engine.md explains the parts.
#pragma once

#include "export/shared/epilogue/epilogue.h"
#include "export/target/dram.h"

enum { LEAST_WORD_BYTES = 4, MAX_WORD_BYTES = 16 };
enum { MAXIMUM_BITS = 17 }; // signed, of the sums that the array takes a maximum of
enum { MAX_ENGINE_PIXELS = 32, MAX_ENGINE_STREAMS = 32, MAX_WEIGHT_PORTS = 2 };
enum { ENGINE_INDICES = 64 }; // that an engine with has_embedding holds

// A stream between the engine and a dataflow stage or the bus. It carries a tensor's plain form:
// channels last, with a byte for each code of up to 8 bits and else two, the low one first. Frames
// pass through two buffers in DRAM, the first for even frames.
typedef struct {
    int beat_bytes; // a power of two; the last beat of a frame may have idle bytes
    int64_t frame_bytes;
} EngineStream;

typedef struct {
    // The array multiplies `pixels` words of activations by word_bytes x fold_chunks * word_bytes
    // weights in each cycle.
    int pixels;      // also the banks of the scratch memory
    int word_bytes;  // 4, 8 or 16, and at most the DRAM's beat_bytes: the channels of a chunk
    int fold_chunks; // 1 or 2
    int sum_bits;    // signed, of an accumulator
    int most_shift;  // the largest plane + digit that it can weigh a product by, from 0 to 3
    bool has_maximum;
    bool has_products;  // of two activations: loads can write the weight memory
    bool has_embedding; // its load track can fetch the rows of a table by their indices

    int lanes; // of the epilogue, for each pixel: a power of two, at most word_bytes / 2
    EpilogueShape epilogue;

    int scratch_words;                       // in each bank
    int weight_rows;                         // a row has the weights of one cycle
    int record_rows;                         // a row has `lanes` records
    int table_entries;                       // 0, or a power of two
    MemoryStyle scratch_style, weight_style; // MEMORY_BLOCK or MEMORY_LARGE
    bool epilogue_in_dsps;                   // its multipliers; else they are built from adders

    // Weights come through the first weight_ports ports, and all else through the last one.
    Dram dram; // `ports` counts those that the engine uses
    int weight_ports;

    int input_count, output_count;
    EngineStream inputs[MAX_ENGINE_STREAMS], outputs[MAX_ENGINE_STREAMS];
} SharedEngine;

// Output channels that the array computes at once.
static inline int engine_outputs(const SharedEngine *engine) {
    return engine->fold_chunks * engine->word_bytes;
}

static inline int engine_weight_row_bytes(const SharedEngine *engine) {
    return engine->word_bytes * engine_outputs(engine);
}

static inline int engine_record_row_bytes(const SharedEngine *engine) {
    return epilogue_row_bytes(&engine->epilogue, engine->lanes, engine->word_bytes);
}

// The caller's buffer holds the buffers of the inputs, those of the outputs, the blob and then the
// tensors that leave the chip. All addresses count from its start, a multiple of DRAM_PAGE_BYTES.

// Bytes from a stream's first buffer to its second.
static inline int64_t engine_stream_stride(const EngineStream *stream) {
    return (stream->frame_bytes + DRAM_PAGE_BYTES - 1) / DRAM_PAGE_BYTES * DRAM_PAGE_BYTES;
}

static inline int64_t engine_input_address(const SharedEngine *engine, int input) {
    int64_t address = 0;
    for (int k = 0; k < input; k++)
        address += 2 * engine_stream_stride(&engine->inputs[k]);
    return address;
}

static inline int64_t engine_output_address(const SharedEngine *engine, int output) {
    int64_t address = engine_input_address(engine, engine->input_count);
    for (int k = 0; k < output; k++)
        address += 2 * engine_stream_stride(&engine->outputs[k]);
    return address;
}

static inline int64_t engine_blob_address(const SharedEngine *engine) {
    return engine_output_address(engine, engine->output_count);
}

// Starts the CRC of every instruction, so that a program for another engine counts as damaged. It
// depends on all that changes the meaning of a program.
uint32_t engine_key(const SharedEngine *engine);

// Sets the parameters of o2h_engine, and adds its cost. Without contents it takes microseconds.
void engine_describe(const SharedEngine *engine, Instance *instance);
