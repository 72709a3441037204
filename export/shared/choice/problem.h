// What is known of a shared stage before it has an engine. Each part is worked out when it is first
// needed, since the scheduler asks about the same stage many times.
#pragma once

#include "export/shared/planning/work.h"
#include "export/shared/unrolling/unroll.h"

enum { WORD_SIZES = 3, MOST_FOLD_CHUNKS = 2, LANE_COUNTS = 4 }; // words of 4 to 16; 1 to 8 lanes

struct SharedProblem {
    SharedRequest request;
    Unrolled *unrolled; // the request's graph if that had loops; else NULL
    GPtrArray *lowering_memo;
    Allocations *allocations;

    TaskList *lists[WORD_SIZES];
    SharedEngine *bare_engines[WORD_SIZES];
    Banking bankings[MAX_ENGINE_PIXELS + 1][MAX_ENGINE_PIXELS];
    TaskWork *works[WORD_SIZES][MOST_FOLD_CHUNKS][LANE_COUNTS];
    int64_t *task_cycles[WORD_SIZES][MOST_FOLD_CHUNKS][LANE_COUNTS][MAX_ENGINE_PIXELS + 1];
};

const TaskList *problem_tasks(SharedProblem *problem, int word_bytes);

// As many as there are pixels, the most promising first.
const Banking *problem_bankings(SharedProblem *problem, int pixels);

// An engine with all that the tasks need, but without an array and memories.
const SharedEngine *problem_bare_engine(SharedProblem *problem, int word_bytes);

// For each task, on an engine with memories of any size.
const TaskWork *problem_works(SharedProblem *problem, const SharedEngine *engine);
const int64_t *problem_task_cycles(SharedProblem *problem, const SharedEngine *engine);
