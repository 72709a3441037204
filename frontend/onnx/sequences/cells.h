// The arithmetic of one step of an LSTM, a GRU or an RNN, in one direction.
//
// All tensors here are matrices with a row for each step of each sequence, so the same nodes serve
// all steps (ir/ops/feedback.h). Each gate has layers of its own: they work side by side, which
// keeps the way round the loop short, and each gets its own range.
#pragma once

#include "frontend/onnx/values/value.h"

enum { MOST_GATES = 4, MOST_ACTIVATIONS = 3, MOST_STATES = 2 };

typedef struct {
    const char *name; // as ONNX spells it
    double alpha, beta;
} Activation;

typedef struct CellKind CellKind;

typedef struct {
    const CellKind *kind;
    const char *name; // of the layer; its nodes are named after this and their part in the cell
    // Constants, by gate in ONNX's order. The weights are inputs x outputs.
    const Value *input_weights[MOST_GATES], *hidden_weights[MOST_GATES];
    const Value *input_biases[MOST_GATES], *hidden_biases[MOST_GATES];
    const Value *peepholes[MOST_GATES]; // NULL where there is none
    Activation activations[MOST_ACTIVATIONS];
    double clip;              // of the gates' sums; infinite for none
    bool couples_gates;       // LSTM: the forget gate is 1 less the input gate
    bool linear_before_reset; // GRU

    const Value *projections[MOST_GATES]; // the input times its weights
} Cell;

struct CellKind {
    const char *gates;       // a letter for each
    const char *states;      // likewise; the hidden state comes first
    const char *activations; // the defaults, separated by spaces
    int activation_count;
    // Makes the states after a step from those before it.
    void (*step)(Importer *im, const Cell *cell, const Value *const *before, const Value **after);
};

extern const CellKind lstm_cell, gru_cell, rnn_cell;

// Fills in `projections`, which depend on no state and so stay outside the loop.
void cell_project_input(Importer *im, Cell *cell, const Value *input);
