// A quick estimate of an engine's cycles per frame, without a layout or a program. It serves to
// rank thousands of engines.
#pragma once

#include "export/shared/choice/problem.h"

double estimate_cycles(SharedProblem *problem, const SharedEngine *engine);

// Larger memories than these gain nothing.
int64_t useful_scratch_words(SharedProblem *problem, const SharedEngine *engine);
int64_t useful_weight_rows(SharedProblem *problem, const SharedEngine *engine);
