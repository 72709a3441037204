// Times the loops of a timing model. Around a loop every cycle of latency counts, so each loop is
// run by itself, beat by beat, as if all that comes from outside were always there.
#pragma once

#include "export/schedule/timing.h"

// Sets every actor's `group` and `loop`, and the capacity of every edge inside a loop. Returns the
// cycles per frame of the slowest loop, or 0 if there is none.
int64_t timing_run_loops(Timing *timing);
