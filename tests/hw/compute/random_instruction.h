// Compute instructions with any legal fields, which need not mean anything.
#pragma once

#include "export/shared/engine/engine.h"
#include "export/shared/program/instructions.h"

enum { REGION_WORDS = 24, USED_WEIGHT_ROWS = 48, MOST_OUTPUT_CHUNKS = 5 };

// Where an instruction may read and write. Each address starts a region of the scratch memory.
typedef struct {
    uint32_t input, operand, output;
    bool input_is_seven_bits; // no byte of it has its top bit set
    uint32_t first_weight_row;
} InstructionRoom;

// Resumes `previous` if that suspends. Leaves the epilogue's words zero.
ComputeInstruction random_instruction(GRand *rand, const SharedEngine *engine,
                                      const InstructionRoom *room,
                                      const ComputeInstruction *previous);
