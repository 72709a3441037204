// What the importer accepts at most. docs/limits.md states the same figures.
#pragma once

#include <stdint.h>

#define MAX_MODEL_BYTES INT64_C(2147483647) // protobuf's own limit; external data comes on top

// Parsing and importing may each allocate this much, and so much more per byte of the model.
#define BASE_ALLOWANCE (INT64_C(1) << 31)
#define PARSER_ALLOWANCE (INT64_C(1) << 28)
enum { ALLOWANCE_PER_BYTE = 64 };

enum {
    MAX_NESTING = 64, // protobuf messages within each other; a subgraph takes three
    MAX_NODES = 200000,
    NEWEST_OPSET = 29,
};
