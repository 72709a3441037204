// What a memory costs in each style, as Yosys maps it.
#pragma once

#include "export/device.h"

// LUTs per bit of a multiplexer.
double multiplexer_luts(const Family *family, int64_t inputs);

Resources memory_in_logic(const Family *family, int64_t depth, int64_t width, bool writable);
Resources memory_in_blocks(const Family *family, int64_t depth, int64_t width, bool writable);
Resources memory_in_large_blocks(const Family *family, int64_t depth, int64_t width);
