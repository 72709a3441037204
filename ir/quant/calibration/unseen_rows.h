// The samples meet only some rows of an embedding's table, but every row is valid. Variations of
// the samples with the rows that are least like those show what the layers must hold for them.
#pragma once

#include "ir/quant/state.h"

// Of state->samples; NULL if no table has a row that is unlike those met. Call quant_profile first.
Samples *unseen_rows_new(const QuantState *state);
