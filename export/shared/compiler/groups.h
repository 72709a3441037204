// The three ways in which a group becomes instructions.
#pragma once

#include "export/shared/compiler/emitter.h"

// A group with rounds, in strips of whole rows.
void emit_strips(Emitter *emitter, const Group *group);

// A compute or an export task of any size, in rectangles from DRAM to DRAM.
void emit_rectangles(Emitter *emitter, const Group *group);

// A copy task that is an embedding.
void emit_embedding(Emitter *emitter, const Group *group);

// Any other copy task.
void emit_copy(Emitter *emitter, const Group *group);
