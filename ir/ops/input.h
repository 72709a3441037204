// A model input. No inputs and no params.
#pragma once

#include "ir/graph.h"

extern const Operator input_operator;
