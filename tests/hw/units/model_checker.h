// Proves rules about a template for runs of any length, with Yosys and its ABC.
#pragma once

#include "tests/support/stream_bench.h"

// `rules` names a module in this folder, in a file of that name, and `parameters` sets its
// parameters, as in "-set COUNT 2". Its inputs are free, and so is the state before the first
// reset. Returns whether its output `broken_o` can never rise.
//
// The module has an input `sabotage_i`, which makes the template misbehave. That is low for the
// proof, and the test fails unless the rules are broken once it is high.
bool rules_hold(const StreamBench *bench, const char *rules, const char *parameters);
