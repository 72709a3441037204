// The AXI masters of a design with DRAM: the pins m_axi0_*, m_axi1_* and so on. The core has the
// signals that vary, with all ports side by side, and the top level adds the constant ones.
#pragma once

#include "export/rtl/bus/top_pin.h"
#include "export/target/dram.h"

#include <glib.h>

// Appends a TopPin for each signal of each master, and keeps their names in `texts`.
void masters_add_pins(const Dram *dram, GArray *pins, GStringChunk *texts);

bool masters_have_pin(const TopPin *pin);

// Vivado's attributes for a pin of a master. For any other pin, appends nothing.
void masters_append_attributes(GString *top, const Dram *dram, const TopPin *pin);

// Drives the constant signals.
void masters_append_constants(GString *top, const Dram *dram);

// Connects the others, in the list of the core's ports. Each starts with a comma.
void masters_append_connections(GString *top, const Dram *dram);
