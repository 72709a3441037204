// The places at which it may pay to cut a graph. Both results are GArrays of node ids, as int.
#pragma once

#include "ir/graph.h"

// Ends of a head, in rising order, whose weights take at most `most_weight_bytes`.
GArray *candidate_head_ends(const Graph *graph, int tail_start, double most_weight_bytes);

// Starts of a tail with few products, and few weights.
GArray *candidate_tail_starts(const Graph *graph, double most_weight_bytes);
