// Relates the tasks of an unrolled graph to the graph that it came from, and to one another.
#pragma once

#include "export/shared/lowering/tasks.h"

// Makes each task serve the original of its node, and sets Task.constants_of for those that repeat
// an earlier step's. `originals` is that of Unrolled.
void tasks_mark_repeats(TaskList *list, const GPtrArray *originals);
