// Boards: a part, the DRAM beside it, and what the rest of the system takes of the part.
// docs/boards.md has the sources of the figures.
#pragma once

#include "export/target/device.h"
#include "export/target/dram.h"

typedef struct {
    const char *name;
    Device device;
    double clock_mhz;   // the default
    Resources reserved; // for the DMA and the interconnect
    Dram dram;          // with no ports if the board has none
    double dram_mhz;    // the highest clock at which dram.bytes_per_cycle holds
} Board;

// The built-in boards.
const Board *board_table(int *count);

// The DRAM as a design at this clock sees it.
Dram board_dram_at(const Board *board, double clock_mhz);
