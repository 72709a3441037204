// A residual sum can overwrite the tensor that it adds to, which halves the room for a residual
// stream.
#pragma once

#include "export/shared/lowering/tasks.h"

// In a finished list, makes such results parts of their operand's outermost tensor, in the same
// chunks.
void overwrite_operands(TaskList *list);
