#include "export/target/board.h"

#define MIB(count) ((int64_t)(count) << 20)

// Estimates: an AXI DMA, and the interconnects for it and for the registers. A part without a
// processor needs a soft one too, and a memory controller. The smallest has only a bridge to a
// host.
#define ZYNQ_SYSTEM .reserved = {.luts = 5000, .ffs = 7000, .ram_blocks = 3}
#define ULTRASCALE_SYSTEM .reserved = {.luts = 7000, .ffs = 10000, .ram_blocks = 5}
#define SOFT_SYSTEM .reserved = {.luts = 12000, .ffs = 12000, .ram_blocks = 16}
#define BRIDGE_ONLY .reserved = {.luts = 400, .ffs = 400}

#define ZYNQ(rate, size)                                                                           \
    ZYNQ_SYSTEM, .clock_mhz = 125, .dram_mhz = 125,                                                \
                 .dram = {.ports = 2,                                                              \
                          .beat_bytes = 8,                                                         \
                          .address_bits = 32,                                                      \
                          .is_axi3 = true,                                                         \
                          .bytes_per_cycle = (rate),                                               \
                          .latency = 40,                                                           \
                          .bytes = (size)}
#define ULTRASCALE(port_count, rate, size)                                                         \
    ULTRASCALE_SYSTEM, .clock_mhz = 250, .dram_mhz = 300,                                          \
                       .dram = {.ports = (port_count),                                             \
                                .beat_bytes = 16,                                                  \
                                .address_bits = 40,                                                \
                                .bytes_per_cycle = (rate),                                         \
                                .latency = 80,                                                     \
                                .bytes = (size)}
#define SOFT_CONTROLLER(beat, rate, size)                                                          \
    SOFT_SYSTEM, .clock_mhz = 100, .dram_mhz = 100,                                                \
                 .dram = {.ports = 1,                                                              \
                          .beat_bytes = (beat),                                                    \
                          .address_bits = 32,                                                      \
                          .bytes_per_cycle = (rate),                                               \
                          .latency = 60,                                                           \
                          .bytes = (size)}

// Each device has only its name here, and its part if the package or grade is not the usual one.
static Board boards[] = {
    {"icebreaker", {.name = "ice40up5k"}, .clock_mhz = 48, BRIDGE_ONLY},
    {"ulx3s-85f", {.name = "lfe5u-85f"}, SOFT_CONTROLLER(8, 1, MIB(24))},
    {"arty-a7-100", {.name = "xc7a100t"}, SOFT_CONTROLLER(16, 6, MIB(192))},
    {"pynq-z1", {.name = "xc7z020"}, ZYNQ(12, MIB(384))},
    {"pynq-z2", {.name = "xc7z020"}, ZYNQ(12, MIB(384))},
    {"zedboard", {.name = "xc7z020", .part = "xc7z020clg484-1"}, ZYNQ(17, MIB(384))},
    {"zybo-z7-20", {.name = "xc7z020"}, ZYNQ(17, MIB(768))},
    {"ultra96v2", {.name = "xczu3eg", .part = "xczu3eg-sbva484-1-i"}, ULTRASCALE(2, 10, MIB(1536))},
    {"kv260", {.name = "xck26"}, ULTRASCALE(3, 32, MIB(2048))},
    {"kr260", {.name = "xck26"}, ULTRASCALE(3, 32, MIB(2048))},
    {"zcu104", {.name = "xczu7ev"}, ULTRASCALE(3, 28, MIB(1536))},
    {"zcu102", {.name = "xczu9eg"}, ULTRASCALE(3, 28, MIB(2048))},
};

static void *complete_devices(void *unused G_GNUC_UNUSED) {
    for (size_t i = 0; i < G_N_ELEMENTS(boards); i++) {
        Device *device = &boards[i].device;
        const char *own_part = device->part;
        *device = *device_built_in(device->name);
        if (own_part)
            device->part = own_part;
    }
    return NULL;
}

const Board *board_table(int *count) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, complete_devices, NULL);
    *count = G_N_ELEMENTS(boards);
    return boards;
}

Dram board_dram_at(const Board *board, double clock_mhz) {
    Dram dram = board->dram;
    if (dram.ports && clock_mhz > board->dram_mhz)
        dram.bytes_per_cycle *= board->dram_mhz / clock_mhz;
    return dram;
}
