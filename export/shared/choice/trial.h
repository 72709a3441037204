// Finds the best layout for an engine, by writing and timing the programs of a few.
#pragma once

#include "export/shared/choice/problem.h"
#include "export/shared/planning/layout_search.h"

// Times the programs of so many layouts, and sets `cycles` to those of the best.
Layout *best_layout(SharedProblem *problem, const SharedEngine *engine, int programs,
                    int64_t *cycles);
