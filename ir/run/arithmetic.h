// The two ways to run a graph. Fixed point is the golden model.
#pragma once

#include "ir/node.h"

#include <stddef.h>

typedef enum { IN_FLOAT, IN_FIXED_POINT } Arithmetic;

// Of one element of a tensor.
static inline size_t arithmetic_bytes(Arithmetic arithmetic) {
    return arithmetic == IN_FLOAT ? sizeof(float) : sizeof(Code);
}
