// The wiring of the shared engine in the core.
#pragma once

#include "export/schedule/schedule.h"

// The engine's ports that the core has too, for its list of ports and for the engine's instance.
// Each entry starts with a comma.
void engine_ports_declare(GString *core, const Dram *dram);
void engine_ports_connect(GString *core);

// The engine's streams have whole bytes for each code. For each of them, this declares the wire
// sN_bytes and joins it with sN_data.
void engine_ports_convert(GString *core, const ScheduledUnit *engine,
                          const ScheduledStream *streams);
