// The part of the harness (harness.h) that puts the simulated DRAM on the top level's AXI masters.
#pragma once

#include "export/rtl/bus/shell.h"

// The harness's ports for the DRAM, each after a comma. A design without DRAM has them too.
extern const char harness_dram_ports[];

// Declares a wire for each pin of the masters, and adds the memory. The design must use DRAM.
void harness_append_dram(GString *text, const Shell *shell);

// Connects those wires in the instance of the top level, each after a comma.
void harness_append_master_pins(GString *text, const Shell *shell);
