// An index must be exact and within its table, and the hardware can neither repair nor report one
// that is not. So each index is followed back to its origin. If that is an input, the input gets
// the limits that the host then checks (ir/whole_inputs.h).
#pragma once

#include "frontend/onnx/importer.h"

// Refuses an embedding unless each index is an input's element, an argmax, an entry of another
// table or a constant, which was at most moved, cast, clamped or offset by a whole number.
void require_exact_indices(Importer *im, const Node *embedding);

// Sets the limits of the inputs that the graph's embeddings read.
void limit_index_inputs(Importer *im);
