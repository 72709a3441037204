// Finds the best layout for an engine, by writing and timing the programs of a few.
#pragma once

#include "export/shared/choice/problem.h"
#include "export/shared/planning/layout.h"

// Sets `cycles` to those of its program.
Layout *best_layout(SharedProblem *problem, const SharedEngine *engine, int64_t *cycles);
