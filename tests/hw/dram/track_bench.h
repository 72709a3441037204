// Simulates a TrackCase in Icarus, with engine_bench.sv.
#pragma once

#include "tests/hw/dram/track_case.h"

// `machine` comes from track_case_start, and gives the results to expect of so many frames of
// random inputs. `script` calls the bench's tasks. Fails the test if one of them does, and else
// returns the cycles of the last frame that ended.
int track_bench_run(const TrackCase *track_case, Machine *machine, int frames, const char *script,
                    const char *label);
