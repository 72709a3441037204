// Makes a compute instruction, after the loads of the constants that it lacks.
#pragma once

#include "export/shared/compiler/emitter.h"

typedef struct {
    const Task *task;
    Batch batch;
    Stretch rows, columns; // of the pixels of the batch's phase

    // The output and the operand are seats of the phase's own pixels if `seats_phase`, and else of
    // all pixels. The operand's is unused if there is none, or it is a broadcast.
    Seat input, output, operand;
    bool seats_phase;

    bool resumes, suspends;
    // The computations just before and after it read the same input, so they guard that for it.
    bool shares_input;
} Computation;

// The pixels of the input tensor that it reads, with all between them. It may be empty.
Area computation_input(const Emitter *emitter, const Computation *computation);

// Its pixels in the tensor of the output or of the operand.
Area computation_result(const Computation *computation, Slice slice);

void emit_computation(Emitter *emitter, const Computation *computation);
