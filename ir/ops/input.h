// A model input. No inputs and no params.
#pragma once

#include "ir/node.h"

extern const Operator input_operator;
