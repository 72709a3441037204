// The back end for AMD's AXI DMA in direct register ("simple") mode, with one transfer per frame
// and port. The registers are those of its product guide, PG021.
#include "o2h.h"

#define RECEIVE_CHANNEL 0x30u // S2MM; MM2S is at 0
#define CONTROL 0x00u
#define CONTROL_RUN 0x1u
#define CONTROL_RESET 0x4u
#define STATUS 0x04u
#define STATUS_HALTED 0x1u
#define STATUS_IDLE 0x2u
#define STATUS_ERRORS 0x70u
#define ADDRESS_LOW 0x18u
#define ADDRESS_HIGH 0x1Cu
#define LENGTH 0x28u

static uintptr_t channel_of(const o2h_platform *platform, uint32_t port) {
    return port < O2H_INPUTS ? platform->dma[port]
                             : platform->dma[port - O2H_INPUTS] + RECEIVE_CHANNEL;
}

static o2h_result reset_channels(const o2h_platform *platform) {
    // Resetting either channel resets both, so none may run before all are done.
    for (uint32_t port = 0; port < O2H_PORTS; port++) {
        uintptr_t channel = channel_of(platform, port);
        o2h_write(platform, channel + CONTROL, CONTROL_RESET);
        if (!o2h_await_clear(platform, channel + CONTROL, CONTROL_RESET))
            return O2H_ERROR_RESET;
    }
    for (uint32_t port = 0; port < O2H_PORTS; port++) {
        uintptr_t channel = channel_of(platform, port);
        o2h_write(platform, channel + CONTROL, CONTROL_RUN);
        if (!o2h_await_clear(platform, channel + STATUS, STATUS_HALTED))
            return O2H_ERROR_RESET;
    }
    return O2H_OK;
}

static uint32_t channel_status(const o2h_platform *platform, uint32_t port) {
    return o2h_read(platform, channel_of(platform, port) + STATUS);
}

static size_t whole_lines(uint32_t size) {
    return (size + O2H_ALIGNMENT - 1) / O2H_ALIGNMENT * O2H_ALIGNMENT;
}

static void start_transfer(const o2h_platform *platform, uintptr_t channel, const uint8_t *bytes,
                           uint32_t size) {
    // A result is flushed too, or a dirty line could later be written over it.
    if (platform->flush)
        platform->flush(platform->context, bytes, whole_lines(size));
    uint64_t address = platform->bus_address ? platform->bus_address(platform->context, bytes)
                                             : (uint64_t)(uintptr_t)bytes;
    o2h_keep_order();
    o2h_write(platform, channel + ADDRESS_LOW, (uint32_t)address);
    o2h_write(platform, channel + ADDRESS_HIGH, (uint32_t)(address >> 32));
    o2h_write(platform, channel + LENGTH, size);
}

static o2h_result advance_transfer(const o2h_platform *platform, uint32_t port, uint8_t *bytes,
                                   uint32_t size, uint32_t *is_started) {
    uintptr_t channel = channel_of(platform, port);
    if (!*is_started) {
        start_transfer(platform, channel, bytes, size);
        *is_started = 1;
        return O2H_PENDING;
    }
    uint32_t status = channel_status(platform, port);
    if (status & (STATUS_ERRORS | STATUS_HALTED))
        return O2H_ERROR_TRANSFER;
    if (!(status & STATUS_IDLE))
        return O2H_PENDING;
    if (port < O2H_INPUTS)
        return O2H_OK;
    o2h_keep_order();
    if (platform->invalidate)
        platform->invalidate(platform->context, bytes, whole_lines(size));
    return o2h_read(platform, channel + LENGTH) == size ? O2H_OK : O2H_ERROR_FRAMING;
}

const o2h_backend o2h_dma_backend = {reset_channels, advance_transfer, channel_status};
