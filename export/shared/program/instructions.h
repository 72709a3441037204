// The instructions of the shared engine. These structs are also their encoding: words of 32 bits,
// little-endian. Addresses in DRAM count bytes from the start of the caller's buffer.
//
// A program has four tracks. Each runs its own instructions in order, once per frame, and all run
// side by side. A frame starts when the one before has ended, some input has begun to arrive, and
// each output has sent the frame before last. It ends when all tracks have ended and all inputs
// have arrived, which frees the inputs' buffers.
#pragma once

#include "export/shared/epilogue/epilogue.h"

typedef enum { TRACK_WEIGHTS, TRACK_LOAD, TRACK_COMPUTE, TRACK_STORE, TRACK_COUNT } Track;

// The blob starts with one of these for each track, TRACK_HEADER_STRIDE bytes apart.
enum { TRACK_HEADER_STRIDE = 64 };
typedef struct {
    uint32_t address; // of the instructions, back to back; a multiple of DRAM_LINE_BYTES
    uint32_t bytes;   // of all of them; may be 0
    uint32_t count;
    uint32_t crc; // as in an instruction
} TrackHeader;

// Each instruction starts with this, and ends with zlib's crc32(engine_key, its other words). It
// starts once so many instructions of each track have ended in this frame. An instruction has ended
// when all that it writes can be read, and those of one track end in order.
typedef struct {
    uint32_t after[TRACK_COUNT];
} Waits;

// The scratch memory has a bank for each pixel of the array. A tensor lies in a ring: its pixel
// number n = y * pitch + x is in bank n % pixels, at the offset n / pixels * pixel_words % size. A
// pixel's words follow each other, a chunk at a time. A chunk of codes above 8 bits has two planes:
// a word of low bytes, then one of high bytes.
typedef struct {
    uint32_t base;        // the address of the first word that the instruction uses, at offset 0
    uint32_t size;        // a multiple of pixel_words, and at least 1
    uint32_t pixel_words; // may be 0, where all pixels of a bank are the same words
} Ring;

// Where a pixel is in a ring, or the distance between two. bank < pixels and offset < size. To add
// a distance, add both members. If the bank reaches `pixels`, take that off and add pixel_words to
// the offset. If the offset then reaches `size`, take that off.
typedef struct {
    uint32_t bank, offset;
} Place;

// The places of a rectangle of pixels, in raster order.
typedef struct {
    Ring ring;
    Place first;
    Place column_step; // to the next pixel of a row
    Place row_step;    // from the last pixel of a row to the first of the next
} Walk;

// Bytes in DRAM: rows of pieces. A piece is contiguous, and may start at any byte.
typedef struct {
    uint32_t address, odd_address; // in even and in odd frames
    uint32_t rows, row_stride;     // from the start of one row to the next
    uint32_t pieces, piece_stride;
    uint32_t piece_bytes;
} Pattern;

// Fills rows of the weight memory. A row is word_bytes terms, each with engine_outputs signed
// weights. Port p brings its share of the terms, row after row, from address + p * port_stride.
typedef struct {
    Waits waits;
    uint32_t address, port_stride; // multiples of DRAM_LINE_BYTES
    uint32_t port_bytes;           // whole beats
    uint32_t first_row;
    uint32_t data_crcs[2]; // crc32(0, each port's bytes); another value is an error
    uint32_t crc;
} WeightsInstruction;

typedef enum {
    LOAD_PIXELS,    // into the scratch memory
    LOAD_ALL_BANKS, // the same, but each word goes into every bank
    LOAD_RECORDS,   // one piece of whole rows, from the row walk.ring.base on
    LOAD_TABLE,     // one piece of whole words, from the entry walk.ring.base on

    // These two need an engine with has_embedding. LOAD_ROWS is as LOAD_PIXELS, with a pattern of
    // one row whose piece_stride is whole beats. But piece k lies min(index k, last_index) strides
    // from the address. It must wait for the load of its indices to end.
    LOAD_ROWS,
    LOAD_INDICES, // one piece of up to ENGINE_INDICES pixels, each an index of one or two bytes

    // These two need has_products. They are weights for a product of two activations, from the row
    // walk.ring.base on: each byte less 128, and each plane as a digit. A fold has walk.ring.size
    // rows, and a pixel walk.ring.pixel_words words. No WeightsInstruction may run meanwhile. Terms
    // behind the last pixel get zeros.
    LOAD_TERM_WEIGHTS,   // a pixel is a term, and a channel an output
    LOAD_OUTPUT_WEIGHTS, // a pixel is an output, and a channel a term
} LoadTarget;

static inline bool target_is_weights(uint32_t target) {
    return target == LOAD_TERM_WEIGHTS || target == LOAD_OUTPUT_WEIGHTS;
}

// Between DRAM and the scratch memory. A piece holds piece_pixels pixels in their plain form, and a
// row of the pattern is a row of the walk. A load fills the rest of a pixel's last chunk with
// zeros.
typedef struct {
    Pattern pattern;
    uint32_t piece_pixels;
    uint32_t pixel_bytes; // in DRAM
    uint32_t planes;      // 1 or 2
    Walk walk;
} Transfer;

typedef struct {
    Waits waits;
    uint32_t awaited_inputs; // a bit for each stream whose frame must have arrived
    uint32_t target;         // LoadTarget
    Transfer transfer;       // records and tables come as one pixel of one plane
    uint32_t is_checked;     // another CRC of the data is an error
    union {
        uint32_t data_crc;   // crc32(0, all the whole beats that each piece touches, in order)
        uint32_t last_index; // for LOAD_ROWS, which cannot be checked
    };
    uint32_t crc;
} LoadInstruction;

typedef struct {
    Waits waits;
    uint32_t posted_outputs; // a bit for each stream whose frame is complete when this has ended
    Transfer transfer;
    uint32_t crc;
} StoreInstruction;

typedef enum {
    WEIGHTS_DENSE,    // a row for each beat
    WEIGHTS_DIAGONAL, // output k reads term k alone; beat i has column i % outputs of row i /
                      // outputs
    WEIGHTS_ONES,     // the same, with weights of 1 and no memory
} WeightMode;

// One axis of a window. Coordinates wrap at 2^16, and those from `extent` on are padding.
typedef struct {
    uint32_t count;  // of output pixels
    uint32_t first;  // the coordinate of the first pixel's first tap
    uint32_t stride; // from one output pixel to the next
    uint32_t taps, dilation;
    uint32_t extent;
} InstructionAxis;

enum { NO_LAYER = 0xFFFF, MAX_INSTRUCTION_COUNT = 0x7FFF }; // the latter limits every loop

// A convolution over a rectangle of output pixels, and the epilogue. A pixel is computed in the
// lane of its output's bank. Any walks give the right result, but lanes whose inputs share a bank
// take turns. For each tile of pixels:
//
//   for each fold, tap row, tap column, input chunk, digit, and plane innermost:
//       index   = fold * fold_input_words + chunk * planes + plane
//       word    = scratch[the pixel's place + the tap's][index]
//       sum[m] += (word[k] - centre) * weight[k][m] << 8 * (plane + digit), over all terms k
//
// The weights are read in order from weight_row on, and each serves both planes. The centre is 128,
// but 0 in the high plane unless centres_high_plane. A tap in the padding reads the pixel's bank at
// pad_address, in place of the ring's base and offset.
typedef struct {
    Waits waits;
    InstructionAxis rows, columns;
    Walk input;            // the places of each pixel's first tap, also where that is padding
    Place tap_column_step; // these two as in a Walk, from a distance of zero
    Place tap_row_step;
    uint32_t pad_address;
    uint32_t input_chunks; // of each fold; 1 unless the weights are dense, or a maximum is taken
    uint32_t input_planes;
    uint32_t centres_high_plane; // may be 0 only if all its bytes are below 128
    uint32_t fold_input_words;

    uint32_t weight_mode; // WeightMode
    uint32_t weight_row;
    uint32_t digits; // bytes of a weight, from 1 to 3

    // A fold has the engine's fold_chunks if the weights are dense, and else one. The last fold has
    // those that are left.
    uint32_t output_chunks;
    uint32_t output_planes;
    Walk output;

    // The operand has its pixels in the same banks as the output, so its places' banks are unused.
    uint32_t operand_planes; // 0 if there is none
    Walk operand;

    // Each chunk of each tap is a sum of its own, and the largest goes on. Dense weights then have
    // one output chunk.
    uint32_t takes_maximum;
    // For an instruction of one tile and one fold: it starts from the sums or maxima that the last
    // one left; it leaves them to the next, and writes nothing.
    uint32_t resumes, suspends;

    uint32_t record_row; // of the first output channel
    uint32_t epilogue[EPILOGUE_WORDS];

    // Only simulation reads these: the node whose codes this writes, or NO_LAYER, and how many
    // channels of the last chunk are the node's.
    uint32_t layer, last_chunk_channels;
    uint32_t crc;
} ComputeInstruction;
