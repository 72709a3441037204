// A board's DRAM as the fabric sees it, in fabric cycles. docs/simulation.md has the rules of the
// simulated memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    DRAM_BURST_BEATS = 16,  // at most
    DRAM_LINE_BYTES = 64,   // a burst costs its bytes, rounded up to a multiple of this
    DRAM_OPEN_BURSTS = 8,   // at most, on each port and in each direction
    DRAM_PAGE_BYTES = 4096, // no burst crosses a multiple of this
};

typedef struct {
    int ports;        // 0 if there is no DRAM
    int beat_bytes;   // of a port
    int address_bits; // of a port
    bool is_axi3;
    double bytes_per_cycle; // of all ports, reads and writes together, at the design's clock
    int latency;            // cycles to the first beat of a read
    int64_t bytes;          // that a design may take
} Dram;
