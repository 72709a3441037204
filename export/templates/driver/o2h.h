// The driver: freestanding C99 without a heap. Define O2H_NO_FLOAT to leave out floating point.
//
//   static o2h_frame frame;
//   o2h_open(&device, &platform, &O2H_BACKEND);
//   o2h_start(&device, &buffer, blob, blob_size); // only if O2H_DRAM_BYTES is not 0
//   o2h_pack_float(&frame, &o2h_inputs[0], values);
//   o2h_infer(&device, &frame, timeout_us);
//   o2h_unpack_float(&frame, &o2h_outputs[0], scores);
#ifndef O2H_DRIVER_H
#define O2H_DRIVER_H

#include "o2h_design.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define O2H_CHECKED __attribute__((warn_unused_result))
#define O2H_ALIGNED __attribute__((aligned(O2H_ALIGNMENT)))
#else
#define O2H_CHECKED
#define O2H_ALIGNED // align frames yourself; o2h_submit checks
#endif

// ---- Data ----

// One sample's inputs and outputs as they cross the bus. Each starts and ends on a cache line.
// With a DMA, a frame must lie in memory that the DMA reaches.
typedef struct {
    uint8_t bytes[O2H_FRAME_BYTES];
} O2H_ALIGNED o2h_frame;

// An input or output of the model. On the bus it is unsigned codes with the channels last, and
// real = scale[channel] * (code - zero[channel]).
typedef struct {
    const char *name;
    uint32_t rank, elements;
    const uint32_t *dims; // the model's own shape, without the batch axis
    uint32_t bits, channels;
    uint32_t offset, bytes; // in o2h_frame

    // Counting through `layout_dims` visits the elements in the model's order; the sum of
    // index * stride is an element's place on the bus.
    uint32_t layout_rank;
    const uint32_t *layout_dims, *layout_strides;

    uint32_t formats; // the length of the arrays below: `channels`, or 1 if all are alike
    const int32_t *zero;
    const int32_t (*byte_codes)[256]; // uint8 and int8 inputs: the code of each byte, unclipped
    const int64_t *fixed_scale;       // outputs: scale * 2^(fraction_bits + 16)
    int32_t fraction_bits;            // of the results of o2h_unpack_fixed; may be negative
    const double *scale;              // NULL with O2H_NO_FLOAT

    // Inputs of indices, and masks: the least and the greatest valid number, as pairs that repeat
    // along the bus. Other inputs have a count of 0.
    uint32_t limit_count;
    const int32_t *limits;
    uint32_t counts_from_end; // whether -1 stands for the greatest index, and so on
} o2h_tensor;

extern const o2h_tensor o2h_inputs[O2H_INPUTS];
extern const o2h_tensor o2h_outputs[O2H_OUTPUTS];

// Each takes or gives `elements` values in the model's own layout. Packing returns how many values
// lay outside the input's range and were clipped. An index or a mask is never clipped: if one is
// not a whole number within its limits, the result is O2H_BAD_INDEX, and the frame must not be run.
#define O2H_BAD_INDEX (-2)
#ifndef O2H_NO_FLOAT
int32_t o2h_pack_float(o2h_frame *frame, const o2h_tensor *input, const float *values);
void o2h_unpack_float(const o2h_frame *frame, const o2h_tensor *output, float *values);
#endif
// For an input whose type is uint8 or int8; returns -1 for any other.
int32_t o2h_pack_bytes(o2h_frame *frame, const o2h_tensor *input, const void *values);
// For an input of indices or a mask; returns -1 for any other.
int32_t o2h_pack_indices(o2h_frame *frame, const o2h_tensor *input, const int64_t *values);
int32_t o2h_pack_codes(o2h_frame *frame, const o2h_tensor *input, const uint16_t *codes);
// Gives real * 2^fraction_bits, which unlike codes can be compared across channels.
void o2h_unpack_fixed(const o2h_frame *frame, const o2h_tensor *output, int32_t *values);
void o2h_unpack_codes(const o2h_frame *frame, const o2h_tensor *output, uint16_t *codes);

#if O2H_HAS_REGISTERS
// ---- The device ----

typedef enum {
    O2H_OK = 0,
    O2H_PENDING,
    O2H_ERROR_ARGUMENT,
    O2H_ERROR_NO_DEVICE,
    O2H_ERROR_OTHER_BUILD,
    O2H_ERROR_NOT_LOADED,
    O2H_ERROR_WEIGHTS,
    O2H_ERROR_QUEUE,
    O2H_ERROR_ALIGNMENT,
    O2H_ERROR_SELF_TEST,
    // After each of these three the driver has filled `fault`, reset the core and the back end, and
    // dropped all queued frames. The device is ready for the next one.
    O2H_ERROR_TIMEOUT,
    O2H_ERROR_FRAMING,
    O2H_ERROR_TRANSFER,
    O2H_ERROR_RESET,
    // With DRAM. After each of these three the driver has done the same. If the damage lasts, so
    // does the error, until o2h_start loads the blob again.
    O2H_ERROR_BUS,
    O2H_ERROR_PROGRAM,
    O2H_ERROR_DAMAGED_WEIGHTS,
    // With DRAM: mistakes around o2h_start.
    O2H_ERROR_NO_BUFFER,
    O2H_ERROR_BUFFER,
    O2H_ERROR_BLOB
} o2h_result;

// The cause, and what to check.
const char *o2h_result_text(o2h_result result);

// Where the hardware is and how to reach it. Only `microseconds` is required of the hooks.
typedef struct {
    uintptr_t core;          // address of the core's registers
    uintptr_t dma[O2H_DMAS]; // of AXI DMA K, which serves input K and output K
    void *context;
    uint32_t (*microseconds)(void *context); // may wrap around
    // By default, volatile 32-bit accesses.
    uint32_t (*read)(void *context, uintptr_t address);
    void (*write)(void *context, uintptr_t address, uint32_t value);
    // What the DMA calls `memory`; by default the pointer itself.
    uint64_t (*bus_address)(void *context, const void *memory);
    // Data cache maintenance, complete on return; by default none.
    void (*flush)(void *context, const void *memory, size_t size);
    void (*invalidate)(void *context, void *memory, size_t size);
} o2h_platform;

// Ports are numbered through: the inputs, then the outputs.
#define O2H_PORTS (O2H_INPUTS + O2H_OUTPUTS)

// The state of the hardware when a frame last failed.
typedef struct {
    uint32_t status, events, frames_in, frames_out; // the core's registers
    uint32_t beats[O2H_PORTS];                      // of the unfinished frame
    uint32_t backend[O2H_PORTS];                    // such as the DMA channel's status register
} o2h_fault;

// How frames travel.
typedef struct {
    // Abandons all transfers and drops the data of any.
    o2h_result (*reset)(const o2h_platform *platform);
    // Moves a port's part of a frame along without waiting, and returns O2H_PENDING until it is
    // through. `progress` is 0 at the first call, and the back end's own from then on.
    o2h_result (*advance)(const o2h_platform *platform, uint32_t port, uint8_t *bytes,
                          uint32_t size, uint32_t *progress);
    uint32_t (*status)(const o2h_platform *platform, uint32_t port);
} o2h_backend;

extern const o2h_backend O2H_BACKEND;

// Owned by the caller, who reads only `fault`. One thread at a time may use it.
typedef struct {
    o2h_platform platform;
    const o2h_backend *backend;
    o2h_frame *queue[O2H_QUEUE_DEPTH];
    uint32_t submitted, collected; // frames since the reset
    uint32_t finished[O2H_PORTS], progress[O2H_PORTS];
    o2h_fault fault;
#if O2H_DRAM_BYTES && O2H_WEIGHT_BLOB_BYTES
    uint32_t last_loaded_word;
#endif
} o2h_device;

// Checks that the bitstream is this very build, and resets it. A shared engine is left stopped.
O2H_CHECKED o2h_result o2h_open(o2h_device *device, const o2h_platform *platform,
                                const o2h_backend *backend);
// Drops all frames, and any state. Loaded weights stay, and so does the buffer.
O2H_CHECKED o2h_result o2h_reset(o2h_device *device);

#if O2H_DRAM_BYTES
// Contiguous DRAM for the shared engine: its weights, its program and its tensors.
typedef struct {
    void *memory;
    uint64_t bus_address; // what the fabric calls it; a multiple of O2H_DRAM_ALIGNMENT
    size_t size;          // O2H_DRAM_BYTES or more
} o2h_buffer;

// Copies the contents of blob.bin into the buffer, checks them, flushes the buffer and starts the
// engine. Needed after o2h_open, o2h_stop or a hardware reset. The buffer then is the engine's, and
// `blob` may be freed. To spare the copy, read the file to memory + O2H_BLOB_OFFSET while the
// engine is stopped, and pass that place; `blob` must not lie anywhere else in the buffer.
O2H_CHECKED o2h_result o2h_start(o2h_device *device, const o2h_buffer *buffer, const void *blob,
                                 size_t blob_size);
// Drops all frames, and waits for the engine's last burst. After O2H_OK the buffer may be freed.
O2H_CHECKED o2h_result o2h_stop(o2h_device *device);
#endif

#if O2H_WEIGHT_BLOB_BYTES
// Loads the contents of o2h_weights.bin. Needed after each configuration or hardware reset,
// and with DRAM after o2h_start.
O2H_CHECKED o2h_result o2h_load_weights(o2h_device *device, const void *blob, size_t size);
// The same in pieces, each a multiple of 4 bytes, as when they are read from flash.
O2H_CHECKED o2h_result o2h_load_begin(o2h_device *device);
void o2h_load_piece(o2h_device *device, const void *piece, size_t size);
O2H_CHECKED o2h_result o2h_load_end(o2h_device *device);
#endif

// Runs one frame. None may be queued.
O2H_CHECKED o2h_result o2h_infer(o2h_device *device, o2h_frame *frame, uint32_t timeout_us);
// Runs a built-in sample through `frame` and checks the result against the golden model's. Any
// state is cleared before and after.
O2H_CHECKED o2h_result o2h_self_test(o2h_device *device, o2h_frame *frame, uint32_t timeout_us);

// For the full frame rate, keep up to O2H_QUEUE_DEPTH frames submitted. They come back in order,
// and must not be touched until then. Transfers start only inside these three calls.
O2H_CHECKED o2h_result o2h_submit(o2h_device *device, o2h_frame *frame);
// Gives the oldest frame if it is done, and otherwise returns O2H_PENDING.
O2H_CHECKED o2h_result o2h_poll(o2h_device *device, o2h_frame **frame);
// Waits for the oldest frame.
O2H_CHECKED o2h_result o2h_collect(o2h_device *device, o2h_frame **frame, uint32_t timeout_us);

#if O2H_HAS_STATE
// Starts a new stream: the next frame sees zero state. It waits for the frames that are submitted,
// which keep the old state and can be collected afterwards. Every reset clears the state too, and
// so does the recovery from an error.
O2H_CHECKED o2h_result o2h_clear_state(o2h_device *device, uint32_t timeout_us);
#endif

// Lets the O2H_EVENTS_ bits in `events` raise irq, which o2h_poll lowers again. FRAME_DONE
// comes as a frame leaves the core, so go on polling until the back end has delivered it.
void o2h_enable_interrupts(o2h_device *device, uint32_t events);

// ---- For back ends ----

uint32_t o2h_read(const o2h_platform *platform, uintptr_t address);
void o2h_write(const o2h_platform *platform, uintptr_t address, uint32_t value);
// Waits up to 10 ms until the bits of `mask` are clear, and returns whether they are.
int o2h_await_clear(const o2h_platform *platform, uintptr_t address, uint32_t mask);

// The compiler must not move accesses to memory across the start or end of a transfer.
static inline void o2h_keep_order(void) {
#ifdef __GNUC__
    __asm__ __volatile__("" ::: "memory");
#endif
}
#endif

#ifdef __cplusplus
}
#endif
#endif
