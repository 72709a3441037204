#include "o2h.h"

#ifdef O2H_NO_FLOAT
#define SCALES(table) NULL
#else
#define SCALES(table) table
#endif

// The sample of the self-test repeats `bytes` until the input is full.
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
} Pattern;

#include "o2h_tables.h"

// ---- Data ----

// Visits a tensor in the model's order.
typedef struct {
    const o2h_tensor *tensor;
    uint32_t index[O2H_MAX_LAYOUT_RANK];
    uint32_t place;  // on the bus, in codes
    uint32_t format; // the index of its zero and scale
} Walk;

static Walk walk_start(const o2h_tensor *tensor) {
    Walk walk = {tensor, {0}, 0, 0};
    return walk;
}

static void walk_on(Walk *walk) {
    const o2h_tensor *tensor = walk->tensor;
    for (uint32_t axis = tensor->layout_rank; axis--;) {
        walk->place += tensor->layout_strides[axis];
        if (++walk->index[axis] < tensor->layout_dims[axis])
            break;
        walk->place -= tensor->layout_strides[axis] * tensor->layout_dims[axis];
        walk->index[axis] = 0;
    }
    if (tensor->formats > 1)
        walk->format = walk->place % tensor->formats;
}

// Returns 1 if the code had to be clipped.
static int32_t put_code(o2h_frame *frame, const Walk *walk, int64_t code) {
    int32_t highest = ((int32_t)1 << walk->tensor->bits) - 1;
    int32_t clipped = code < 0 ? 0 : code > highest ? highest : (int32_t)code;
    uint8_t *bytes = frame->bytes + walk->tensor->offset;
    if (walk->tensor->bits > 8) {
        bytes[2 * walk->place] = (uint8_t)clipped;
        bytes[2 * walk->place + 1] = (uint8_t)(clipped >> 8);
    } else {
        bytes[walk->place] = (uint8_t)clipped;
    }
    return clipped != code;
}

// For an input with limits. Returns 0 if the number is not valid.
static int put_index(o2h_frame *frame, const Walk *walk, int64_t number) {
    const o2h_tensor *input = walk->tensor;
    const int32_t *limits = input->limits + 2 * (walk->place % input->limit_count);
    if (input->counts_from_end && number < 0)
        number += limits[1] + 1;
    if (number < limits[0] || number > limits[1])
        return 0;
    put_code(frame, walk, number + input->zero[0]);
    return 1;
}

static uint16_t get_code(const o2h_frame *frame, const Walk *walk) {
    const uint8_t *bytes = frame->bytes + walk->tensor->offset;
    if (walk->tensor->bits > 8)
        return (uint16_t)(bytes[2 * walk->place] | (uint32_t)bytes[2 * walk->place + 1] << 8);
    return bytes[walk->place];
}

static int64_t get_steps(const o2h_frame *frame, const Walk *walk) {
    return (int64_t)get_code(frame, walk) - walk->tensor->zero[walk->format];
}

#ifndef O2H_NO_FLOAT
// Ties go to even, as in the golden model. NaN and values beyond any code come out beyond any code.
static int64_t round_steps(double steps) {
    const double beyond = 1e10;
    if (!(steps > -beyond))
        steps = -beyond;
    if (steps > beyond)
        steps = beyond;
    int64_t whole = (int64_t)steps;
    double rest = steps - (double)whole;
    if (whole & 1)
        return whole + (rest >= 0.5) - (rest <= -0.5);
    return whole + (rest > 0.5) - (rest < -0.5);
}

int32_t o2h_pack_float(o2h_frame *frame, const o2h_tensor *input, const float *values) {
    int32_t clipped = 0;
    Walk walk = walk_start(input);
    for (uint32_t i = 0; i < input->elements; i++, walk_on(&walk)) {
        int64_t steps = round_steps((double)values[i] / input->scale[walk.format]);
        if (!input->limit_count)
            clipped += put_code(frame, &walk, steps + input->zero[walk.format]);
        else if ((double)steps != (double)values[i] || !put_index(frame, &walk, steps))
            return O2H_BAD_INDEX;
    }
    return clipped;
}

void o2h_unpack_float(const o2h_frame *frame, const o2h_tensor *output, float *values) {
    Walk walk = walk_start(output);
    for (uint32_t i = 0; i < output->elements; i++, walk_on(&walk))
        values[i] = (float)(output->scale[walk.format] * (double)get_steps(frame, &walk));
}
#endif

int32_t o2h_pack_bytes(o2h_frame *frame, const o2h_tensor *input, const void *values) {
    if (!input->byte_codes)
        return -1;
    const uint8_t *bytes = (const uint8_t *)values;
    int32_t clipped = 0;
    Walk walk = walk_start(input);
    for (uint32_t i = 0; i < input->elements; i++, walk_on(&walk)) {
        int32_t code = input->byte_codes[walk.format][bytes[i]];
        if (!input->limit_count)
            clipped += put_code(frame, &walk, code);
        else if (!put_index(frame, &walk, code - input->zero[0]))
            return O2H_BAD_INDEX;
    }
    return clipped;
}

int32_t o2h_pack_indices(o2h_frame *frame, const o2h_tensor *input, const int64_t *values) {
    if (!input->limit_count)
        return -1;
    Walk walk = walk_start(input);
    for (uint32_t i = 0; i < input->elements; i++, walk_on(&walk))
        if (!put_index(frame, &walk, values[i]))
            return O2H_BAD_INDEX;
    return 0;
}

int32_t o2h_pack_codes(o2h_frame *frame, const o2h_tensor *input, const uint16_t *codes) {
    int32_t clipped = 0;
    Walk walk = walk_start(input);
    for (uint32_t i = 0; i < input->elements; i++, walk_on(&walk)) {
        if (!input->limit_count)
            clipped += put_code(frame, &walk, codes[i]);
        else if (!put_index(frame, &walk, codes[i] - input->zero[0]))
            return O2H_BAD_INDEX;
    }
    return clipped;
}

void o2h_unpack_fixed(const o2h_frame *frame, const o2h_tensor *output, int32_t *values) {
    Walk walk = walk_start(output);
    for (uint32_t i = 0; i < output->elements; i++, walk_on(&walk))
        values[i] = (int32_t)(get_steps(frame, &walk) * output->fixed_scale[walk.format] / 65536);
}

void o2h_unpack_codes(const o2h_frame *frame, const o2h_tensor *output, uint16_t *codes) {
    Walk walk = walk_start(output);
    for (uint32_t i = 0; i < output->elements; i++, walk_on(&walk))
        codes[i] = get_code(frame, &walk);
}

#if O2H_HAS_REGISTERS
// ---- The device ----

#define CORE_ID 0x4F324857u
#define SETTLE_US 10000u // for what takes the hardware a few cycles
#define FRAMING_EVENTS (O2H_EVENTS_SHORT_FRAME | O2H_EVENTS_LONG_FRAME | O2H_EVENTS_DATA_LOST)
#define ENGINE_EVENTS (O2H_EVENTS_BUS_ERROR | O2H_EVENTS_BAD_PROGRAM | O2H_EVENTS_BAD_WEIGHTS)

const char *o2h_result_text(o2h_result result) {
    switch (result) {
    case O2H_OK:
        return "no error";
    case O2H_PENDING:
        return "the frame is not done yet";
    case O2H_ERROR_ARGUMENT:
        return "the platform needs a microseconds hook, and the device a back end";
    case O2H_ERROR_NO_DEVICE:
        return "no core answers at that address; check the address, the clock and the reset";
    case O2H_ERROR_OTHER_BUILD:
        return "the bitstream is of another build than this driver; build both from one folder";
    case O2H_ERROR_NOT_LOADED:
        return "the core is in reset or has no weights; load them first";
    case O2H_ERROR_WEIGHTS:
        return "the weight blob is damaged, cut short or of another build";
    case O2H_ERROR_QUEUE:
        return "too many frames are queued, or none to wait for";
    case O2H_ERROR_ALIGNMENT:
        return "the frame does not start on a multiple of O2H_ALIGNMENT";
    case O2H_ERROR_SELF_TEST:
        return "the known answer is wrong; check the memory images, timing and cache hooks";
    case O2H_ERROR_TIMEOUT:
        return "the frame did not come back in time; see the device's fault";
    case O2H_ERROR_FRAMING:
        return "a frame had the wrong length; give the DMA a length register of 26 bits";
    case O2H_ERROR_TRANSFER:
        return "the DMA reported an error; check the frame's bus address";
    case O2H_ERROR_RESET:
        return "the core or the DMA does not come out of reset; check addresses and clocks";
    case O2H_ERROR_BUS:
        return "the DRAM answered the engine with an error; check the buffer's bus address";
    case O2H_ERROR_PROGRAM:
        return "the engine read a damaged program; check the buffer's bus address and the flush "
               "hook, and start again";
    case O2H_ERROR_DAMAGED_WEIGHTS:
        return "the engine read damaged weights; check the flush hook and what else writes to the "
               "buffer, and start again";
    case O2H_ERROR_NO_BUFFER:
        return "the engine has no buffer in DRAM; call o2h_start first";
    case O2H_ERROR_BUFFER:
        return "the buffer must have O2H_DRAM_BYTES, at a bus address that is a multiple of "
               "O2H_DRAM_ALIGNMENT and within O2H_DRAM_ADDRESS_BITS";
    case O2H_ERROR_BLOB:
        return "blob.bin is damaged, cut short or of another model; take it from this driver's "
               "folder";
    }
    return "unknown result";
}

uint32_t o2h_read(const o2h_platform *platform, uintptr_t address) {
    if (platform->read)
        return platform->read(platform->context, address);
    return *(const volatile uint32_t *)address;
}

void o2h_write(const o2h_platform *platform, uintptr_t address, uint32_t value) {
    if (platform->write)
        platform->write(platform->context, address, value);
    else
        *(volatile uint32_t *)address = value;
}

static uint32_t now(const o2h_platform *platform) {
    return platform->microseconds(platform->context);
}

// Waits until the bits of `mask` are all clear, or until any is set. Like every wait here, it looks
// once more after the time is up, in case this thread was held up.
static int await_bits(const o2h_platform *platform, uintptr_t address, uint32_t mask, int set) {
    for (uint32_t start = now(platform);;) {
        int is_late = now(platform) - start >= SETTLE_US;
        if (((o2h_read(platform, address) & mask) != 0) == set)
            return 1;
        if (is_late)
            return 0;
    }
}

int o2h_await_clear(const o2h_platform *platform, uintptr_t address, uint32_t mask) {
    return await_bits(platform, address, mask, 0);
}

static uint32_t read_core(const o2h_device *device, uint32_t offset) {
    return o2h_read(&device->platform, device->platform.core + offset);
}

static void write_core(const o2h_device *device, uint32_t offset, uint32_t value) {
    o2h_write(&device->platform, device->platform.core + offset, value);
}

o2h_result o2h_reset(o2h_device *device) {
    const o2h_platform *platform = &device->platform;
    device->submitted = device->collected = 0;
    for (uint32_t port = 0; port < O2H_PORTS; port++)
        device->finished[port] = device->progress[port] = 0;
    // The back end first stops feeding the core, and afterwards drops what the core sent meanwhile.
    o2h_result stopped = device->backend->reset(platform);
    write_core(device, O2H_REG_COMMAND, O2H_COMMAND_RESET);
    if (stopped != O2H_OK ||
        !o2h_await_clear(platform, platform->core + O2H_REG_STATUS, O2H_STATUS_RESETTING))
        return O2H_ERROR_RESET;
    write_core(device, O2H_REG_EVENTS, O2H_EVENTS_FRAME_DONE | FRAMING_EVENTS | ENGINE_EVENTS);
    return device->backend->reset(platform);
}

o2h_result o2h_open(o2h_device *device, const o2h_platform *platform, const o2h_backend *backend) {
    if (!platform->microseconds || !backend)
        return O2H_ERROR_ARGUMENT;
    device->platform = *platform;
    device->backend = backend;
    if (read_core(device, O2H_REG_ID) != CORE_ID)
        return O2H_ERROR_NO_DEVICE;
    if (read_core(device, O2H_REG_BUILD) != O2H_BUILD_HASH)
        return O2H_ERROR_OTHER_BUILD;
    write_core(device, O2H_REG_CONFIG, 0);
    write_core(device, O2H_REG_INTERRUPTS, 0);
#if O2H_DRAM_BYTES
    return o2h_stop(device); // an earlier program may have left it running
#else
    return o2h_reset(device);
#endif
}

// Continues zlib's CRC-32, which starts from 0. The table is for four bits at a time.
static uint32_t update_crc(uint32_t crc, const uint8_t *bytes, size_t size) {
    static const uint32_t table[16] = {0x00000000u, 0x1DB71064u, 0x3B6E20C8u, 0x26D930ACu,
                                       0x76DC4190u, 0x6B6B51F4u, 0x4DB26158u, 0x5005713Cu,
                                       0xEDB88320u, 0xF00F9344u, 0xD6D6A3E8u, 0xCB61B38Cu,
                                       0x9B64C2B0u, 0x86D3D2D4u, 0xA00AE278u, 0xBDBDF21Cu};
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        crc = crc >> 4 ^ table[crc & 15u];
        crc = crc >> 4 ^ table[crc & 15u];
    }
    return ~crc;
}

static int lacks_buffer(const o2h_device *device) {
    return O2H_DRAM_BYTES && !(read_core(device, O2H_REG_ENGINE) & O2H_ENGINE_ENABLE);
}

#if O2H_DRAM_BYTES
static int is_suitable(const o2h_buffer *buffer) {
    const uint64_t highest_address = UINT64_MAX >> (64 - O2H_DRAM_ADDRESS_BITS);
    return buffer->memory && buffer->size >= O2H_DRAM_BYTES &&
           buffer->bus_address % O2H_DRAM_ALIGNMENT == 0 &&
           buffer->bus_address <= highest_address - (O2H_DRAM_BYTES - 1);
}

o2h_result o2h_stop(o2h_device *device) {
    write_core(device, O2H_REG_ENGINE, 0);
    return o2h_reset(device);
}

o2h_result o2h_start(o2h_device *device, const o2h_buffer *buffer, const void *blob,
                     size_t blob_size) {
    const o2h_platform *platform = &device->platform;
    const uint8_t *source = (const uint8_t *)blob;
    if (!is_suitable(buffer))
        return O2H_ERROR_BUFFER;
    if (!source || blob_size != O2H_BLOB_BYTES || update_crc(0, source, blob_size) != O2H_BLOB_CRC)
        return O2H_ERROR_BLOB;
    o2h_result stopped = o2h_stop(device);
    if (stopped != O2H_OK)
        return stopped;

    uint8_t *place = (uint8_t *)buffer->memory + O2H_BLOB_OFFSET;
    if (source != place)
        for (size_t i = 0; i < blob_size; i++)
            place[i] = source[i];
    // All of it, or a dirty line could later be written over one of the engine's tensors.
    if (platform->flush)
        platform->flush(platform->context, buffer->memory, O2H_DRAM_BYTES);
    o2h_keep_order();

    write_core(device, O2H_REG_DRAM_LOW, (uint32_t)buffer->bus_address);
    write_core(device, O2H_REG_DRAM_HIGH, (uint32_t)(buffer->bus_address >> 32));
    write_core(device, O2H_REG_ENGINE, O2H_ENGINE_ENABLE);
    return o2h_await_clear(platform, platform->core + O2H_REG_STATUS, O2H_STATUS_RESETTING)
               ? O2H_OK
               : O2H_ERROR_RESET;
}
#endif

#if O2H_WEIGHT_BLOB_BYTES
o2h_result o2h_load_begin(o2h_device *device) {
    if (lacks_buffer(device))
        return O2H_ERROR_NO_BUFFER;
    o2h_result result = o2h_reset(device);
    write_core(device, O2H_REG_LOAD, O2H_LOAD_START);
    return result;
}

void o2h_load_piece(o2h_device *device, const void *piece, size_t size) {
    const uint8_t *bytes = (const uint8_t *)piece;
    for (; size >= 4; size -= 4, bytes += 4) {
        uint32_t word = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                        (uint32_t)bytes[3] << 24;
        write_core(device, O2H_REG_LOAD_DATA, word);
#if O2H_DRAM_BYTES
        device->last_loaded_word = word;
#endif
    }
}

o2h_result o2h_load_end(o2h_device *device) {
    await_bits(&device->platform, device->platform.core + O2H_REG_STATUS,
               O2H_STATUS_READY | O2H_STATUS_LOAD_FAILED, 1);
    if (!(read_core(device, O2H_REG_STATUS) & O2H_STATUS_READY))
        return O2H_ERROR_WEIGHTS;
#if O2H_DRAM_BYTES
    if (device->last_loaded_word != WEIGHTS_CRC) {
        // They are those of another model for this bitstream. Make the core forget them.
        write_core(device, O2H_REG_LOAD, O2H_LOAD_START);
        return O2H_ERROR_WEIGHTS;
    }
#endif
    return O2H_OK;
}

o2h_result o2h_load_weights(o2h_device *device, const void *blob, size_t size) {
    o2h_result result = size == O2H_WEIGHT_BLOB_BYTES ? o2h_load_begin(device) : O2H_ERROR_WEIGHTS;
    if (result != O2H_OK)
        return result;
    o2h_load_piece(device, blob, size);
    return o2h_load_end(device);
}
#endif

static o2h_result recover(o2h_device *device, o2h_result cause) {
    o2h_fault *fault = &device->fault;
    fault->status = read_core(device, O2H_REG_STATUS);
    fault->events = read_core(device, O2H_REG_EVENTS);
    fault->frames_in = read_core(device, O2H_REG_FRAMES_IN);
    fault->frames_out = read_core(device, O2H_REG_FRAMES_OUT);
    for (uint32_t port = 0; port < O2H_PORTS; port++) {
        fault->beats[port] =
            port < O2H_INPUTS
                ? read_core(device, O2H_REG_INPUT(port)) & O2H_INPUT_BEATS
                : read_core(device, O2H_REG_OUTPUT(port - O2H_INPUTS)) & O2H_OUTPUT_BEATS;
        fault->backend[port] = device->backend->status(&device->platform, port);
    }
    return o2h_reset(device) == O2H_OK ? cause : O2H_ERROR_RESET;
}

// Moves every port along. The outputs go first, so that a receiver is armed before data is sent.
static o2h_result advance_ports(o2h_device *device) {
    for (uint32_t port = O2H_PORTS; port--;) {
        const o2h_tensor *tensor =
            port < O2H_INPUTS ? &o2h_inputs[port] : &o2h_outputs[port - O2H_INPUTS];
        while (device->finished[port] != device->submitted) {
            o2h_frame *frame = device->queue[device->finished[port] % O2H_QUEUE_DEPTH];
            o2h_result result =
                device->backend->advance(&device->platform, port, frame->bytes + tensor->offset,
                                         tensor->bytes, &device->progress[port]);
            if (result == O2H_PENDING)
                break;
            if (result != O2H_OK)
                return recover(device, result);
            device->finished[port]++;
            device->progress[port] = 0;
        }
    }
    return O2H_OK;
}

o2h_result o2h_submit(o2h_device *device, o2h_frame *frame) {
    if (device->submitted - device->collected == O2H_QUEUE_DEPTH)
        return O2H_ERROR_QUEUE;
    if ((uintptr_t)(void *)frame % O2H_ALIGNMENT)
        return O2H_ERROR_ALIGNMENT;
    if (!(read_core(device, O2H_REG_STATUS) & O2H_STATUS_READY))
        return lacks_buffer(device) ? O2H_ERROR_NO_BUFFER : O2H_ERROR_NOT_LOADED;
    device->queue[device->submitted++ % O2H_QUEUE_DEPTH] = frame;
    return advance_ports(device);
}

o2h_result o2h_poll(o2h_device *device, o2h_frame **frame) {
    o2h_result result = advance_ports(device);
    if (result != O2H_OK)
        return result;
    // Read after the transfers, so that no frame is handed over with its error still unseen.
    uint32_t events = read_core(device, O2H_REG_EVENTS);
    if (events & O2H_EVENTS_BUS_ERROR) // first, since it also spoils the data
        return recover(device, O2H_ERROR_BUS);
    if (events & O2H_EVENTS_BAD_PROGRAM)
        return recover(device, O2H_ERROR_PROGRAM);
    if (events & O2H_EVENTS_BAD_WEIGHTS)
        return recover(device, O2H_ERROR_DAMAGED_WEIGHTS);
    if (events & FRAMING_EVENTS)
        return recover(device, O2H_ERROR_FRAMING);
    if (events)
        write_core(device, O2H_REG_EVENTS, events);
    if (device->submitted == device->collected)
        return O2H_ERROR_QUEUE;
    for (uint32_t port = 0; port < O2H_PORTS; port++)
        if (device->finished[port] == device->collected)
            return O2H_PENDING;
    *frame = device->queue[device->collected++ % O2H_QUEUE_DEPTH];
    return O2H_OK;
}

o2h_result o2h_collect(o2h_device *device, o2h_frame **frame, uint32_t timeout_us) {
    for (uint32_t start = now(&device->platform);;) {
        int is_late = now(&device->platform) - start >= timeout_us;
        o2h_result result = o2h_poll(device, frame);
        if (result != O2H_PENDING)
            return result;
        if (is_late)
            return recover(device, O2H_ERROR_TIMEOUT);
    }
}

o2h_result o2h_infer(o2h_device *device, o2h_frame *frame, uint32_t timeout_us) {
    if (device->submitted != device->collected)
        return O2H_ERROR_QUEUE;
    o2h_result result = o2h_submit(device, frame);
    return result == O2H_OK ? o2h_collect(device, &frame, timeout_us) : result;
}

#if O2H_HAS_STATE
static int has_open_transfers(const o2h_device *device) {
    for (uint32_t port = 0; port < O2H_PORTS; port++)
        if (device->finished[port] != device->submitted)
            return 1;
    return 0;
}

o2h_result o2h_clear_state(o2h_device *device, uint32_t timeout_us) {
    const o2h_platform *platform = &device->platform;
    for (uint32_t start = now(platform); has_open_transfers(device);) {
        int is_late = now(platform) - start >= timeout_us;
        o2h_result result = advance_ports(device);
        if (result != O2H_OK)
            return result;
        if (is_late && has_open_transfers(device))
            return recover(device, O2H_ERROR_TIMEOUT);
    }
    write_core(device, O2H_REG_COMMAND, O2H_COMMAND_CLEAR_STATE);
    return o2h_await_clear(platform, platform->core + O2H_REG_STATUS, O2H_STATUS_RESETTING)
               ? O2H_OK
               : recover(device, O2H_ERROR_RESET);
}

// The second frame reads the state that the first has left.
static o2h_result run_self_test(o2h_device *device, o2h_frame *frame, uint32_t timeout_us) {
    o2h_result result = o2h_clear_state(device, timeout_us);
    for (uint32_t i = 0; i < 2 && result == O2H_OK; i++)
        result = o2h_infer(device, frame, timeout_us);
    return result == O2H_OK ? o2h_clear_state(device, timeout_us) : result;
}
#else
static o2h_result run_self_test(o2h_device *device, o2h_frame *frame, uint32_t timeout_us) {
    return o2h_infer(device, frame, timeout_us);
}
#endif

static uint32_t crc_of_outputs(const o2h_frame *frame) {
    uint32_t crc = 0;
    for (uint32_t k = 0; k < O2H_OUTPUTS; k++)
        crc = update_crc(crc, frame->bytes + o2h_outputs[k].offset, o2h_outputs[k].bytes);
    return crc;
}

o2h_result o2h_self_test(o2h_device *device, o2h_frame *frame, uint32_t timeout_us) {
    if (device->submitted != device->collected)
        return O2H_ERROR_QUEUE;
    for (uint32_t i = 0; i < O2H_FRAME_BYTES; i++) // an earlier right answer must not count
        frame->bytes[i] = 0xA5;
    for (uint32_t k = 0; k < O2H_INPUTS; k++)
        for (uint32_t i = 0; i < o2h_inputs[k].bytes; i++)
            frame->bytes[o2h_inputs[k].offset + i] = patterns[k].bytes[i % patterns[k].size];
    o2h_result result = run_self_test(device, frame, timeout_us);
    return result == O2H_OK && crc_of_outputs(frame) != KNOWN_ANSWER ? O2H_ERROR_SELF_TEST : result;
}

void o2h_enable_interrupts(o2h_device *device, uint32_t events) {
    write_core(device, O2H_REG_INTERRUPTS, events);
}
#endif
