// Between real values and the codes of their format.
#pragma once

#include "ir/graph.h"

// Of a node's tensor. Encoding is rint(value / scale) + zero in double, so ties go to even, and
// returns how many values were clipped.
int64_t node_encode(const Node *node, const float *values, Code *codes);
void node_decode(const Node *node, const Code *codes, float *values);

// The same between a sample in the model's layout and the codes of the port's stream.
int64_t port_encode(const Port *port, const float *values, Code *codes);
void port_decode(const Port *port, const Code *codes, float *values);
