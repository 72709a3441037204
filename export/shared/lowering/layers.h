// Lowers the nodes that compute, each with the pointwise nodes that its epilogue can take along.
#pragma once

#include "export/shared/lowering/lowering.h"

// For a conv, a product, a pool, an affine, a lookup or an elementwise node.
void lower_layer(Lowering *lowering, const Node *node);

// Whether the node is a broadcast that needs no tensor of its own, since its only reader takes it
// as the operand of an epilogue.
bool lowering_skips_broadcast(const Lowering *lowering, const Node *node);

// Adds a compute task whose epilogue yields its node so far, with the nodes that can follow in that
// epilogue, and finishes them all. The last two arguments are as in lowering_add_compute.
void lower_with_followers(Lowering *lowering, Task task, int sum_code_bits, const Code *fill_codes);
