// The back end for the memory-mapped data port: the processor carries every word itself. It asks
// before each one and moves on when a port is not ready, so writing never blocks reading.
#include "o2h.h"

static o2h_result reset_ports(const o2h_platform *platform) {
    (void)platform; // they hold no data outside the core
    return O2H_OK;
}

static uint32_t port_state(const o2h_platform *platform, uint32_t port) {
    uint32_t offset = port < O2H_INPUTS ? O2H_REG_INPUT(port) : O2H_REG_OUTPUT(port - O2H_INPUTS);
    return o2h_read(platform, platform->core + offset);
}

static o2h_result move_words(const o2h_platform *platform, uint32_t port, uint8_t *bytes,
                             uint32_t size, uint32_t *moved) {
    // Frames have room for whole words.
    for (; *moved < size; *moved += 4) {
        uint8_t *next = bytes + *moved;
        if (!(port_state(platform, port) &
              (port < O2H_INPUTS ? O2H_INPUT_READY : O2H_OUTPUT_READY)))
            return O2H_PENDING;
        if (port < O2H_INPUTS) {
            o2h_write(platform, platform->core + O2H_REG_INPUT_DATA(port),
                      next[0] | (uint32_t)next[1] << 8 | (uint32_t)next[2] << 16 |
                          (uint32_t)next[3] << 24);
            continue;
        }
        uint32_t word = o2h_read(platform, platform->core + O2H_REG_OUTPUT_DATA(port - O2H_INPUTS));
        for (int i = 0; i < 4; i++)
            next[i] = (uint8_t)(word >> 8 * i);
    }
    return O2H_OK;
}

const o2h_backend o2h_port_backend = {reset_ports, move_words, port_state};
