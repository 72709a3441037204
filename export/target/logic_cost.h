// The coefficients of the cost model for logic other than memories and DSPs.
//
// A template's cost is a sum of items, such as "a bit of a FIFO's address", each times how many of
// them it has. Every item is declared with LOGIC_COST beside the code that counts it. The values
// are counts of the templates' registers and adders, adjusted by hand to follow Yosys 0.23 on
// families with six-input LUTs; Family.luts_per_logic scales them to the others.
// bench/refit_costs.py solves for them anew.
#pragma once

// What one item takes.
typedef struct {
    const char *name; // unique; the name of its variable
    double luts;      // of six inputs
    double ffs;
} LogicCost;

#define LOGIC_COST(item, ...) static const LogicCost item = {.name = #item, __VA_ARGS__}

// What a flip-flop is worth in LUTs, where one design is weighed against another. Xilinx
// parts have two for each LUT.
#define LUTS_PER_FLIP_FLOP 0.5

// Items that many templates have.
LOGIC_COST(register_bit, .ffs = 1);   // a bit of a register that needs no LUT of its own
LOGIC_COST(adder_bit, .luts = 1);     // a bit of an adder or subtractor, on a carry chain
LOGIC_COST(maximum_bit, .luts = 1.7); // a bit of a comparator and the multiplexer behind it
