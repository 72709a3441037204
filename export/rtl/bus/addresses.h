// Where the Zynq block design puts the core and its DMAs, and which of the processor's ports they
// use. Its script, the overlay and the driver all take that from here.
#pragma once

#include "export/rtl/bus/shell.h"

enum { ADDRESS_STEP = 0x10000 }; // DMA K is K + 1 steps above the core

static inline bool shell_is_on_ultrascale(const Shell *shell) {
    return g_strcmp0(shell->schedule->family, "xcup") == 0;
}

// The start of the window of the processor's first general-purpose master port.
static inline uint32_t shell_core_address(const Shell *shell) {
    return shell_is_on_ultrascale(shell) ? 0xA0000000 : 0x40000000;
}

// DMA K serves input K and output K.
static inline int shell_dma_count(const Shell *shell) {
    return shell->bus == BUS_AXI_STREAM ? MAX(shell->input_count, shell->output_count) : 0;
}

// The number of the processor's HP port for an AXI master of the core. The ports are handed out so
// that they share a port of the memory controller as late as possible: HP1 and HP2 do on
// UltraScale+ (UG1085), and on the Zynq-7000 HP0 and HP1, and HP2 and HP3 (UG585).
static inline int shell_master_hp_port(const Shell *shell, int master) {
    static const int ultrascale_order[] = {0, 1, 3, 2}, zynq_order[] = {0, 2, 1, 3};
    return (shell_is_on_ultrascale(shell) ? ultrascale_order : zynq_order)[master];
}

// All DMAs share the next one. The core has three masters at most.
static inline int shell_dma_hp_port(const Shell *shell) {
    return shell_master_hp_port(shell, shell_dram(shell)->ports);
}

// The widest that an HP port can be. That of the DMAs is set to it.
static inline int shell_widest_hp_bits(const Shell *shell) {
    return shell_is_on_ultrascale(shell) ? 128 : 64;
}
