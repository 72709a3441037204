#include "ir/ops/input.h"

#include "ir/ops/operator.h"

const Operator input_operator = {
    .name = "input",
    .traits = {.finishes = true, .adapts = true},
};
