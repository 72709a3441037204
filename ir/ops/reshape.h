// The same elements in the same order under another shape. No params, and free in hardware.
#pragma once

#include "ir/node.h"

extern const Operator reshape_operator;
