// A random script for compute_bench.sv, with what the interpreter expects. It is a list of words:
//
//   an instruction, which a reset cuts short
//   a count of weight beats, and for each its port, row, part and data
//   a count of the record memory's words, and those
//   steps, each with the counts of its instructions (0 or 1), loads and reads, and then
//       for the instruction: its cycles, the sum of its codes, and its words
//       for each load: its mask of banks, address and data
//       for each read: its bank, address and data
//
// The three parts of a step run side by side. Each step reads back what the one before has written.
#pragma once

#include "export/shared/engine/engine.h"

// Gives the engine an epilogue whose codes depend on every bit of the sum, record and operand.
void give_hashing_epilogue(SharedEngine *engine);

// Returns a GArray of uint32_t. The script uses the last words and rows of the engine's memories.
GArray *compute_script_new(GRand *rand, const SharedEngine *engine, int instructions);
