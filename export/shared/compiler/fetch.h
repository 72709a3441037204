// Brings on chip what a compute instruction reads besides its tensors. Each function loads it
// unless it is still there, makes `reader` wait for it, and returns where it is.
#pragma once

#include "export/shared/compiler/emitter.h"

// Rows of records or entries of a table, from this address of the blob.
uint32_t fetch_constants(Emitter *emitter, const Task *task, Claimant reader, LoadTarget target,
                         int64_t source, int64_t items);

uint32_t fetch_weights(Emitter *emitter, const Task *task, const Batch *batch, Claimant reader);

// The weights of a product, for one row of its result.
uint32_t fetch_second_operand(Emitter *emitter, const Task *task, const Batch *batch, int row,
                              Claimant reader);

uint32_t fetch_pads(Emitter *emitter, const Task *task, const Batch *batch, Claimant reader);

Walk fetch_broadcast(Emitter *emitter, const Task *task, const Batch *batch, Claimant reader);
