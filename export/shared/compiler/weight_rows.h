// The weights of a batch, in the order in which the weights track loads them.
#pragma once

#include "export/shared/planning/batches.h"

// `bytes` is all zeros, and has the share of each weight port, `port_stride` apart.
void fill_weight_rows(const Task *task, const SharedEngine *engine, const Batch *batch,
                      int8_t *bytes, int64_t port_stride);
