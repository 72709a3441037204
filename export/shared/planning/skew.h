// Pixel (y, x) of every tensor lies in bank (skew * y + x) mod pixels. With one skew for all, the
// inputs of a tile's pixels are in different banks too, for any stride that is coprime to the
// banks.
#pragma once

#include "export/shared/lowering/tasks.h"

// In place of a skew: each row starts where the one before ends. That wastes no memory and no lane,
// except where a layer changes the width of its tensor.
enum { GAPLESS = -1 };

typedef struct {
    int banks, skew;
} Banking;

// Fills `ranked` with every skew. Those come first that spread the tasks' pixels evenly over the
// banks, and waste little memory.
void banking_rank(const TaskList *list, int banks, Banking *ranked);

// Pixels from one row of a tensor to the next.
static inline int banking_pitch(Banking banking, int width) {
    return banking.skew == GAPLESS ? width
                                   : width + (int)floor_mod(banking.skew - width, banking.banks);
}

// What each bank holds of so many rows, in pixels.
static inline int64_t banking_slots(Banking banking, int64_t rows, int width) {
    return ceil_div((rows - 1) * banking_pitch(banking, width) + width, banking.banks);
}

// An estimate of the tiles for so many rows of one phase of a compute task.
int64_t banking_tiles(Banking banking, const TaskList *list, const Task *task, int rows);
