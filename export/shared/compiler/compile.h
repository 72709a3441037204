// Turns tasks into the program of an engine that can run them.
#pragma once

#include "export/shared/compiler/blob.h"
#include "export/shared/planning/layout.h"
#include "export/shared/program/program.h"

// Adds the program's data to the blob, and sets the bytes of the caller's buffer.
Program *compile_program(const TaskList *list, const SharedEngine *engine, const Layout *layout,
                         Blob *blob, int64_t *dram_bytes);
