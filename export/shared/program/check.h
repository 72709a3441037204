// Proves that a program is safe to run, from its instructions alone. It shares no logic with the
// compiler, which derives the waits.
#pragma once

#include "export/shared/program/timeline.h"

// Checks a program, in whatever order its waits let it run:
//  - every field is in range, and every access within its memory;
//  - the tracks and the detours cannot block each other for good;
//  - the waits order any two accesses to the same place of which one writes;
//  - nothing is read that this frame has not written, but for the blob, which is never written;
//  - an input is read only once it has arrived, and an output is posted only when it is whole.
// `dram_bytes` is the size of the caller's buffer. A failure is a fault of the compiler.
bool program_check(const Program *program, const SharedEngine *engine,
                   const Surroundings *surroundings, int64_t blob_bytes, int64_t dram_bytes,
                   GError **error);
