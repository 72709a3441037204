// Cuts the tasks into groups, given the tensors that stay on chip.
#pragma once

#include "export/shared/planning/layout.h"

typedef struct {
    const TaskList *list;
    const SharedEngine *engine;
    const TaskWork *works;
    const Layout *layout; // all but its groups
    int64_t capacity;     // the words of a bank that tensors may take at any time
} GroupingProblem;

// The words of a bank that a copy passes through.
int64_t grouping_copy_words(const GroupingProblem *problem);

// Whether the task can be a group of its own, with rounds, beside the tensors that stay.
bool grouping_fits_alone(const GroupingProblem *problem, int task);

// Appends the groups with the fewest estimated cycles, without their rings, and returns those
// cycles. `is_tiled` marks the tasks that go in rectangles; all others must fit alone.
double grouping_solve(const GroupingProblem *problem, const bool *is_tiled, GArray *groups);
