// The plans of o2h_gather, and what each of their steps needs and frees of the input.
//
// An element of the result is the input's element at row offset + column offset + channel offset,
// or a fill code if one of the three is GATHER_FILL. A "floor" is the lowest offset that is still
// to be read: the store may overwrite all that lies before it.
//
// A step is one pixel of the result, or one beat of several pixels. Such a beat counts as a single
// column, which reads a window of neighbouring items.
#pragma once

#include "export/units/gather/gather_axis.h"
#include "export/units/unit.h"

// The details of a plan: where the pixels of the result lie in the input, in elements.
typedef struct {
    GatherAxis rows, columns;
    int64_t first_channel, channel_end; // of the items that a column reads
    int item;                           // codes that the store addresses as one
    int32_t window_starts[];            // with several pixels: the offsets of `columns`
} GatherPlan;

static inline const GatherPlan *gather_plan(const Unit *unit) {
    return unit->plan.details;
}

// Members of the UnitKind.
void gather_list_plans(const Node *node, const PlanRules *rules, GArray *plans);
int64_t gather_needs(const Unit *unit, int input, int64_t step);
int64_t gather_frees(const Unit *unit, int input, int64_t step);

// The lowest column offset from column `x` on.
int64_t gather_column_floor(const GatherPlan *details, int x);

// Whether no later row reads below the end of this one, so that it can be freed column by column.
bool gather_frees_inside(const GatherPlan *details, int y);

// Neither this column of this row nor a later one reads below this offset.
int64_t gather_floor(const GatherPlan *details, int y, int x);
