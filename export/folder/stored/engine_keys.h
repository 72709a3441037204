// How the shared engine is spelt in design.json. `--reuse` builds the same hardware from it.
#pragma once

#include "export/folder/stored/json_table.h"

// Instructions address the caller's buffer with 32 bits.
#define MOST_BUFFER_BYTES (INT64_C(1) << 32)

// Of a SharedEngine.
extern const JsonKey engine_keys[];
