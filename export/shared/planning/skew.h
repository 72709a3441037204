// Pixel (y, x) of every tensor lies in bank (skew * y + x) mod pixels. With one skew for all, the
// inputs of a tile's pixels are in different banks too, for any stride that is coprime to the
// banks.
#pragma once

#include "export/shared/lowering/tasks.h"

typedef struct {
    int banks, skew;
} Banking;

// The skew that spreads the tasks' pixels most evenly over the banks, and wastes little memory.
Banking banking_choose(const TaskList *list, int banks);

// Pixels from one row of a tensor to the next.
static inline int banking_pitch(Banking banking, int width) {
    return width + (int)floor_mod(banking.skew - width, banking.banks);
}

// What each bank holds of so many rows, in pixels.
static inline int64_t banking_slots(Banking banking, int64_t rows, int width) {
    return ceil_div((rows - 1) * banking_pitch(banking, width) + width, banking.banks);
}

// An estimate of the tiles for so many rows of one phase of a compute task.
int64_t banking_tiles(Banking banking, const TaskList *list, const Task *task, int rows);
