// One row of the table of ONNX operators. Each file in ops/ holds a family of rows, and the
// functions that import them.
#pragma once

#include "frontend/onnx/values/value.h"

typedef enum {
    DOMAIN_ONNX,
    DOMAIN_ML,
    DOMAIN_MICROSOFT,
    DOMAIN_QONNX,
    DOMAIN_CHANNELS_LAST,
    DOMAIN_OTHER,
} Domain;

// What an operator does with the axes of its first input. inputs.c follows this from each input of
// the model to find its channels.
typedef enum {
    AXES_CHANGE,    // in some other way, as in Reshape
    AXES_STAY,      // the result has the same axes
    AXES_PERMUTE,   // as the attribute `perm` says
    AXES_ARE_IMAGE, // they are batch, channels, and then rows and columns
    AXES_ARE_READ,  // the result depends on the shape alone, not on the data
} AxisRole;

enum { ANY_NUMBER = INT32_MAX }; // of inputs

struct OnnxOperator {
    const char *name;
    // Reads the node through node_reader.h and returns its first output. It gives further outputs
    // to set_output.
    const Value *(*import)(Importer *im);
    int max_inputs;
    const char *attributes; // all that it understands, separated by spaces
    AxisRole axes;
    const char *note; // for the manual: what is not supported
    Domain domain;
    double defaults[2]; // of the attributes, where one function serves many rows
};

typedef struct {
    const char *title;
    const OnnxOperator *rows; // ends with a row of zeros
} OperatorFamily;
