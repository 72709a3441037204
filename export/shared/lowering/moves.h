// Lowers the nodes that only move codes. Most cost nothing: a concatenation of
// channels is a joint, a slice of whole chunks is a view, and a reshape is the same plain form.
#pragma once

#include "export/shared/lowering/lowering.h"

// Tells the node's inputs where it needs their plain forms. Its readers must have done so already.
void place_move_inputs(Lowering *lowering, const Node *node);

void lower_move(Lowering *lowering, const Node *node);
