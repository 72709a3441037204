#include "export/units/gather/gather_axis.h"

#include "ir/ops/gather.h"

#include <glib.h>

GatherAxis gather_axis_survey(const int32_t *offsets, int count) {
    GatherAxis axis = {.offsets = offsets, .count = count, .trough = count - 1};
    if (!offsets)
        return axis;
    for (int i = 0; i < count; i++)
        if (offsets[i] > offsets[axis.peak])
            axis.peak = i;
    // As an unsigned number, GATHER_FILL is above every offset.
    for (int i = count - 1; i >= 0; i--)
        if ((uint32_t)offsets[i] < (uint32_t)offsets[axis.trough])
            axis.trough = i;

    for (int i = 0, best = 0; i < axis.peak; i++) {
        best = offsets[i] >= offsets[best] ? i : best;
        axis.reach = MAX(axis.reach, i - best);
    }
    for (int i = count - 1, best = i; i > axis.trough; i--) {
        best = (uint32_t)offsets[i] <= (uint32_t)offsets[best] ? i : best;
        axis.reach = MAX(axis.reach, best - i);
    }
    return axis;
}

int64_t gather_axis_offset(const GatherAxis *axis, int position) {
    return axis->offsets ? axis->offsets[position] : 0;
}

int64_t gather_axis_highest(const GatherAxis *axis) {
    return gather_axis_offset(axis, axis->peak);
}

int64_t gather_axis_lowest(const GatherAxis *axis) {
    return gather_axis_offset(axis, axis->trough);
}

int64_t gather_axis_highest_until(const GatherAxis *axis, int position) {
    if (position >= axis->peak)
        return gather_axis_highest(axis);
    int64_t highest = GATHER_FILL;
    for (int i = MAX(position - axis->reach, 0); i <= position; i++)
        highest = MAX(highest, axis->offsets[i]);
    return highest;
}

int64_t gather_axis_lowest_from(const GatherAxis *axis, int position, int64_t otherwise) {
    if (position <= axis->trough)
        return MIN(gather_axis_lowest(axis), otherwise);
    int64_t lowest = otherwise;
    for (int i = position; i < axis->count && i - position <= axis->reach; i++)
        if (axis->offsets[i] != GATHER_FILL)
            lowest = MIN(lowest, axis->offsets[i]);
    return lowest;
}
