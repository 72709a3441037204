// What the scheduler is asked for, and its answer when that cannot be built.
#pragma once

#include "export/target/board.h"
#include "export/units/unit.h"

enum { MAX_STREAM_BITS = 1024 };

// The memory-mapped bus has words of REGISTER_BITS, and takes a read and a write at most this
// often.
enum { REGISTER_BITS = 32, REGISTER_ACCESS_CYCLES = 2 };

typedef enum { BUS_AXI_STREAM, BUS_DNEURO, BUS_MEMORY_MAPPED } Bus;

typedef enum {
    DRAM_AUTO, // where the design is faster with it, or fits only so
    DRAM_OFF,
    DRAM_ON, // all that the shared engine can do runs there
} DramUse;

typedef struct Schedule Schedule;

// Zero leaves a figure at its default.
typedef struct {
    const char *name;     // required: a lower-case identifier
    const Device *device; // required
    const char *board;    // its name, or NULL
    Resources reserved;   // of the device, for the board's DMA and interconnect
    Dram dram;            // the board's, at clock_mhz
    DramUse dram_use;
    const Schedule *reused; // a design with only a shared stage, whose engine is kept; or NULL
    int dsps;
    int64_t memory_bytes; // weights and activations
    double fps;           // build the cheapest design that reaches this rate
    double clock_mhz;     // required
    bool has_own_clock;   // the user gave it, so it stays when another device is tried
    Bus bus;
    int stream_bits; // of the AXI4-Stream ports
    // On the dneuro bus: the user chose the outputs' width, so it does not widen the data length.
    bool has_own_output_bits;
    bool loadable_weights;
    bool no_winograd;
    int accumulator_bits; // refuse the design if a sum could need more
    const Pin *pins;
    int pin_count;
} DesignOptions;

// Refuses options that contradict each other. design_new does so too.
bool design_options_check(const DesignOptions *options, GError **error);

// The option that rules out a shared stage, with the reason and the remedy; or NULL.
const char *dram_obstacle(const DesignOptions *options);

// Why no design keeps to the limits. export/schedule/advice.h finds the changes that would help.
typedef struct {
    char summary[96];     // a few words; empty if the refusal has another cause
    int64_t least_cycles; // per frame, if only the frame rate is out of reach; else 0
    bool is_with_dram;    // the design with those cycles has a shared stage
} Shortfall;

// Each moves to a bare part or to a board, and to its clock unless the user gave one.
void design_options_set_device(DesignOptions *options, const Device *device);
void design_options_set_board(DesignOptions *options, const Board *board);
