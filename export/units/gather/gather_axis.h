// The offsets of a gather along one axis, with quick answers about their extremes.
#pragma once

#include <stdint.h>

typedef struct {
    const int32_t *offsets; // NULL stands for zeros; if all are GATHER_FILL, so are the extremes
    int count;
    int peak;   // the first position of the highest offset
    int trough; // the last position of the lowest
    // How far a search must look. Before the peak, the highest offset so far is at most this many
    // positions back; after the trough, the lowest to come is at most this many ahead.
    int reach;
} GatherAxis;

GatherAxis gather_axis_survey(const int32_t *offsets, int count);

// May be GATHER_FILL.
int64_t gather_axis_offset(const GatherAxis *axis, int position);

int64_t gather_axis_highest(const GatherAxis *axis);
int64_t gather_axis_lowest(const GatherAxis *axis);

// The highest offset up to and including `position`, or GATHER_FILL if there is none.
int64_t gather_axis_highest_until(const GatherAxis *axis, int position);

// The lowest offset from `position` on, or `otherwise` if that is lower or there is none.
int64_t gather_axis_lowest_from(const GatherAxis *axis, int position, int64_t otherwise);
