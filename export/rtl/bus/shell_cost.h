// What the bus shell around the core adds to the figures of a design.
#pragma once

#include "export/schedule/options.h"

// A register slice at each end. The shell never lengthens the frame interval of a stream bus.
enum { SHELL_LATENCY_CYCLES = 2 };

// Whether a port has an o2h_mailbox in place of an o2h_skid. On the dneuro bus, one beat may hold
// all the scores of a classifier, and such a port is idle for most of the frame.
static inline bool shell_has_mailbox(Bus bus, int64_t frame_beats, int64_t frame_cycles) {
    return bus == BUS_DNEURO && frame_beats == 1 && frame_cycles > 1;
}

// Fitted to Yosys's counts for the shell alone on xc7: its registers and counters; the framing of
// one port; a bit of a port of the core, in a skid buffer; and the loader of weights.
LOGIC_COST(shell_control, .luts = 112, .ffs = 222);
LOGIC_COST(shell_port, .luts = 38, .ffs = 36);
LOGIC_COST(shell_port_bit, .luts = 1, .ffs = 2);
LOGIC_COST(shell_loader, .luts = 210, .ffs = 88);
LOGIC_COST(shell_handshake, .luts = 4, .ffs = 2); // of a port on the dneuro bus

// The core's inputs and outputs, and their bits * lanes by the cell that registers them.
typedef struct {
    int count, skid_bits, mailbox_bits;
} ShellPorts;

typedef struct {
    int count;
    LogicCount items[4];
} ShellLogic;

static inline ShellLogic shell_logic(const DesignOptions *options, ShellPorts ports) {
    if (options->bus == BUS_DNEURO)
        return (ShellLogic){3,
                            {{&shell_handshake, ports.count},
                             {&shell_port_bit, ports.skid_bits},
                             {&register_bit, ports.mailbox_bits}}};
    return (ShellLogic){4,
                        {{&shell_control, 1},
                         {&shell_port, ports.count},
                         {&shell_port_bit, ports.skid_bits},
                         {&shell_loader, options->loadable_weights}}};
}

static inline Resources shell_cost(const ShellLogic *logic, const Family *family) {
    Resources cost = {0};
    for (const LogicCount *part = logic->items; part < logic->items + logic->count; part++) {
        cost.luts += part->item->luts * part->count;
        cost.ffs += part->item->ffs * part->count;
    }
    cost.luts *= family->luts_per_shell_lut;
    return cost;
}
