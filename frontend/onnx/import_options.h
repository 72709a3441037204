// What a user can ask of an import.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The lists end with NULL, or are NULL. All zero gives the defaults.
typedef struct {
    char **input_shapes; // "[NAME=]1x3x224x224"
    char **stop_at;      // tensors that become the outputs
    char **ignore;       // layers, by first output, that pass their input through
    char **states;       // "OUTPUT=INPUT": the output is the next frame's input
    char **input_values; // "NAME=VALUE": the input is a constant
    bool transpose;      // swap the two spatial axes in the whole graph
    GBytes *contents;    // of a model in memory, whose path then only names it in messages
} ImportOptions;
