// FPGA families and parts: what a multiplier can do, and how much there is of everything.
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <stdint.h>

typedef struct {
    int depth, width;
    double blocks; // in the unit of Resources.ram_blocks
} RamShape;

typedef struct {
    const char *name;
    double clock_mhz; // the default, which designs can be expected to reach (docs/devices.md)
    int wide_port, narrow_port; // signed operand bits of one multiplier
    int multipliers_per_dsp;
    bool has_cascade; // a DSP can add its neighbour's sum to its product, and synthesis infers it
    int lut_inputs;
    int joined_luts; // so many LUTs can be joined by dedicated multiplexers, at no cost in LUTs

    // These four follow the counts of Yosys 0.23, and bench/refit_costs.py solves for them anew.
    // Arria 10, which Yosys does not map, has those of the Xilinx families.
    double luts_per_logic;     // for each six-input LUT of a LogicCost
    double luts_per_shell_lut; // the same in the bus shell
    double luts_per_input;     // for each input bit of a multiplexer that is too large for one LUT
    double luts_per_rom_lut; // for each LUT that holds a deep ROM's bits, with its share of joining

    const RamShape *lut_ram_shapes; // with LUTs as `blocks`; ends with depth 0; NULL if none
    double block_score; // what Yosys weighs a block as against multiplexer bits, to pick its shape
    int write_lane;     // bits per write enable at a block's widest
    const RamShape *ram_shapes; // the ways to configure a block RAM; ends with depth 0
    RamShape large_ram;         // UltraRAM or SPRAM, which cannot be preloaded; depth 0 if none
    bool large_ram_has_two_ports;
    const char *synthesis;     // the Yosys command; NULL if figures are estimates only
    bool registers_tiers;      // has the flip-flops to put one behind each tier of a deep memory
    const char *memory_step;   // its label for mapping memories, if filling them is slow
    const char *primitives;    // a template with modules that replace those of hw/ for Yosys
    bool has_cell_delays;      // Yosys can time its netlists, with the delays of xc7
    bool counts_whole_dsps;    // o2h_mac and o2h_product count as one DSP, whatever Yosys makes
    bool infers_dsp_registers; // Yosys moves registers and a first adder into the DSP
    bool shares_cells;         // a logic cell's flip-flop can only be fed by its own LUT
} Family;

typedef struct {
    double dsps, luts, ffs;
    double ram_blocks; // 36 Kib units on Xilinx parts
    double large_ram_blocks;
} Resources;

static inline Resources resources_add(Resources a, Resources b) {
    return (Resources){a.dsps + b.dsps, a.luts + b.luts, a.ffs + b.ffs, a.ram_blocks + b.ram_blocks,
                       a.large_ram_blocks + b.large_ram_blocks};
}

static inline Resources resources_times(Resources a, double count) {
    return (Resources){a.dsps * count, a.luts * count, a.ffs * count, a.ram_blocks * count,
                       a.large_ram_blocks * count};
}

// The names of the five counts in JSON, in the order of the struct.
enum { RESOURCE_KINDS = 5 };
extern const char *const resource_keys[RESOURCE_KINDS];

// Sets the five counts in a JSON object, and returns it.
json_t *resources_put(json_t *object, Resources resources);
// Refuses an object in which one of the five is not a number. `where` names it in the message.
bool resources_check_types(const json_t *object, const char *where, GError **error);

typedef struct {
    const char *name;
    const Family *family;
    Resources capacity; // infinite for the default device
    const char *part;   // as the family's place-and-route tool names it; CHIP-PACKAGE for nextpnr
} Device;

// NULL if there is no family of that name.
const Family *family_find(const char *name);

// The built-in parts.
const Device *device_table(int *count);

// NULL if no built-in part has that name.
const Device *device_built_in(const char *name);

// A built-in part, the one described in the file `name`, or for NULL the default device.
// The result lives as long as the process.
const Device *device_find(const char *name, GError **error);

// The device in the form of a device file (docs/devices.md).
json_t *device_to_json(const Device *device);
bool device_from_json(json_t *json, const char *where, Device *device, GError **error);
