// sim/NAME_harness.v: the top level behind ports that are the same for every design and bus, and a
// monitor of the streams inside the core. Both the Verilog bench and the SystemC platform drive it.
//
// A design with DRAM also gets the simulated memory, whose buffer starts at `dram_base`. If
// HOLDS_BLOB, the blob is in it from the start. Bursts that begin during `fail_reads` or
// `fail_writes` get a bus error, and `dram_failed` says that a master has broken a rule.
//
// The monitor counts cycles from the first input beat after a reset. With +log it prints:
//   @start                              at that beat
//   @frame OUTPUT FRAME CYCLE BYTES     at the last beat of each output frame; DRAM's bytes so far
//   @done NODE BUSY IDLE SUM            at the end of each compute instruction of the shared engine
//   @tap STREAM BEAT HEX                each beat of frames +tap_from to +tap_to, in every stream
// and on `report`, or when the core is reset:
//   @cycles COUNT
//   @stream STREAM BEATS VALID READY
//   @layer LAYER STARVED BLOCKED        in cycles
//   @track TRACK BEGUN ENDED            the shared engine's instructions in this frame; not at a
//   reset
#pragma once

#include "export/rtl/bus/shell.h"

// The width that each stream has at the harness's ports: that of the widest.
int harness_beat_bytes(const Shell *shell);

// Beats per frame of one of the schedule's `streams`.
int64_t harness_stream_beats(const Graph *graph, const ScheduledStream *stream);

char *harness_verilog(const Shell *shell, const Graph *graph);
