// Checks a unit's template and descriptor against the golden model.
#pragma once

#include "tests/support/stream_bench.h"

// The least capacity with which a unit that has a store for this input can run.
int64_t unit_least_capacity(const Unit *unit, int input);

// Simulates the unit on random codes (see stream_bench_run), and fails the test unless its results
// are the golden model's and its frame interval is unit_cycles. A store whose capacity is 0 gets
// the least one under stalls, and an ample one for timing.
BenchTiming unit_bench_run(const Unit *unit, const Family *family, GRand *rand, const char *label);

// The cycle in which the descriptor says that the first frame ends, if inputs come at full rate.
int64_t unit_expected_end(const Unit *unit);

// The node's plans of this kind of unit, as a plan list. There must be one.
GArray *unit_plans(const Node *node, const UnitKind *kind, const Family *family);

// It is valid as long as `plans` is.
Plan random_plan(const GArray *plans, GRand *rand);

const Family *random_family(GRand *rand);
