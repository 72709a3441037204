// State between frames. With --state OUTPUT=INPUT, the input becomes a feedback and the output its
// carry (ir/ops/feedback.h), in place of two ports.
#pragma once

#include "frontend/onnx/inputs.h"

Node *add_state_feedback(Importer *im, Shape shape);

// Gives the input's feedback the tensor that the option names.
void close_state(Importer *im, const ModelInput *input);

// Tells the ports that a value comes from that a recurrent layer starts from it.
void note_use_as_state(Importer *im, const Value *value);
