// How long the compute track takes.
#pragma once

#include "export/shared/engine/engine.h"
#include "export/shared/program/instructions.h"

// Cycles from one tile of the instruction to the next, if the walk keeps up. It takes a cycle for
// each pixel.
int64_t compute_tile_cycles(const SharedEngine *engine, const ComputeInstruction *instruction);

// The tiles that the hardware makes of the instruction's pixels.
int64_t compute_tiles(const SharedEngine *engine, const ComputeInstruction *instruction);

// Cycles from the instruction's start until it has ended, when the next one can start.
int64_t compute_cycles(const SharedEngine *engine, const ComputeInstruction *instruction);

// The part of those that the last results take to pass the pipeline. It is the same on every
// family: o2h_compute waits as long as the deepest pipeline needs.
int compute_finish_cycles(const SharedEngine *engine);
