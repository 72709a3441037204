// A port of the top level.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;
    bool is_output;
    int width; // 0 for a scalar
} TopPin;
