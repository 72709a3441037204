// A view is a tensor whose pixels lie in other rows and columns than its node says. It spares a
// reshape its trip through DRAM, where the next layer does not mind.
#pragma once

#include "export/shared/lowering/lowering.h"

// If the node pools the channels of each pixel, as a reshape to one channel and a pool along the
// rows do: the node that has those channels. Otherwise NULL.
const Node *pooled_channels_source(const Lowering *lowering, const Node *node);

// Whether the node is the reshape of such a pool, and serves nothing else.
bool reshapes_for_pool(const Lowering *lowering, const Node *node);

// Whether the node is a reshape that leaves its input's tensor as it is.
bool reshapes_in_place(const Lowering *lowering, const Node *node);

// The shape of the tensor that the node's task, or its input's, yields.
Shape view_shape(const Lowering *lowering, const Node *node);
