#include "frontend/onnx/sequences/cells.h"

#include "frontend/onnx/ops/computing.h"

#include <math.h>

enum { INPUT_GATE, OUTPUT_GATE, FORGET_GATE, CELL_GATE }; // of an LSTM
enum { UPDATE_GATE, RESET_GATE, HIDDEN_GATE };            // of a GRU
enum { HIDDEN, MEMORY };                                  // the states

static void name_next_nodes(Importer *im, const Cell *cell, char letter, const char *part) {
    im->step_name = import_text(im, "%s/%c%s", cell->name, letter, part);
}

static const Value *add(Importer *im, const Value *a, const Value *b) {
    return value_combine(im, COMBINE_ADD, a, b);
}

static const Value *multiply(Importer *im, const Value *a, const Value *b) {
    return value_combine(im, COMBINE_MUL, a, b);
}

static const Value *complement(Importer *im, const Value *gate) {
    return value_subtract(im, constant_scalar(im, 1), gate);
}

static const Value *activate(Importer *im, Activation activation, const Value *x) {
    const Value *alpha = constant_scalar(im, activation.alpha);
    if (g_str_equal(activation.name, "Relu"))
        return value_clamp(im, x, 0, INFINITY);
    if (g_str_equal(activation.name, "Affine"))
        return value_affine(im, x, alpha, constant_scalar(im, activation.beta));
    if (g_str_equal(activation.name, "ScaledTanh"))
        return multiply(im, value_function(im, "Tanh", value_scale(im, x, activation.beta), 0, 0),
                        alpha);
    return value_function(im, activation.name, x, activation.alpha, activation.beta);
}

static const Value *hidden_part(Importer *im, const Cell *cell, int gate, const Value *hidden) {
    name_next_nodes(im, cell, cell->kind->gates[gate], "/hidden");
    return matrix_product(im, hidden, cell->hidden_weights[gate], 1);
}

// Both biases go with the input, but for one that the reset gate multiplies.
void cell_project_input(Importer *im, Cell *cell, const Value *input) {
    for (int gate = 0; cell->kind->gates[gate]; gate++) {
        const Value *bias = cell->input_biases[gate];
        if (!cell->linear_before_reset || gate != HIDDEN_GATE)
            bias = add(im, bias, cell->hidden_biases[gate]);
        name_next_nodes(im, cell, cell->kind->gates[gate], "/input");
        cell->projections[gate] =
            add(im, matrix_product(im, input, cell->input_weights[gate], 1), bias);
    }
}

// The input and the hidden state have layers of their own even without a loop. In one layer, their
// weights would share a scale, and those of the finer codes would lose most of their bits.
static const Value *gate_sum(Importer *im, const Cell *cell, int gate, const Value *hidden) {
    const Value *from_hidden = hidden_part(im, cell, gate, hidden);
    name_next_nodes(im, cell, cell->kind->gates[gate], "/sum");
    return add(im, cell->projections[gate], from_hidden);
}

static const Value *open_gate(Importer *im, const Cell *cell, int gate, int activation,
                              const Value *sum) {
    name_next_nodes(im, cell, cell->kind->gates[gate], "");
    if (isfinite(cell->clip))
        sum = value_clamp(im, sum, -cell->clip, cell->clip);
    return activate(im, cell->activations[activation], sum);
}

static const Value *lstm_gate(Importer *im, const Cell *cell, int gate, const Value *hidden,
                              const Value *memory) {
    const Value *sum = gate_sum(im, cell, gate, hidden);
    name_next_nodes(im, cell, cell->kind->gates[gate], "/peephole");
    if (cell->peepholes[gate])
        sum = add(im, sum, multiply(im, memory, cell->peepholes[gate]));
    return open_gate(im, cell, gate, gate == CELL_GATE ? 1 : 0, sum);
}

// kept * state + fresh. A state that starts as zeros drops out of a single step.
static const Value *update(Importer *im, const Cell *cell, char letter, const Value *kept,
                           const Value *state, const Value *fresh) {
    name_next_nodes(im, cell, letter, "/kept");
    bool is_zero = !state->node && constant_repeats(im, state, 1) && constant_at(state, 0) == 0;
    if (is_zero)
        return fresh;
    const Value *old = multiply(im, kept, state);
    name_next_nodes(im, cell, letter, "");
    return add(im, old, fresh);
}

static void step_lstm(Importer *im, const Cell *cell, const Value *const *before,
                      const Value **after) {
    const Value *hidden = before[HIDDEN];
    const Value *input_gate = lstm_gate(im, cell, INPUT_GATE, hidden, before[MEMORY]);
    const Value *forget_gate = cell->couples_gates
                                   ? complement(im, input_gate)
                                   : lstm_gate(im, cell, FORGET_GATE, hidden, before[MEMORY]);
    const Value *candidate = lstm_gate(im, cell, CELL_GATE, hidden, before[MEMORY]);
    name_next_nodes(im, cell, 'c', "/new");
    after[MEMORY] =
        update(im, cell, 'c', forget_gate, before[MEMORY], multiply(im, input_gate, candidate));
    const Value *output_gate = lstm_gate(im, cell, OUTPUT_GATE, hidden, after[MEMORY]);
    name_next_nodes(im, cell, 'c', "/shown");
    const Value *shown = activate(im, cell->activations[2], after[MEMORY]);
    name_next_nodes(im, cell, 'h', "");
    after[HIDDEN] = multiply(im, output_gate, shown);
}

static const Value *gru_candidate_sum(Importer *im, const Cell *cell, const Value *reset_gate,
                                      const Value *hidden) {
    if (!cell->linear_before_reset) {
        name_next_nodes(im, cell, 'n', "/reset");
        return gate_sum(im, cell, HIDDEN_GATE, multiply(im, reset_gate, hidden));
    }
    const Value *from_hidden =
        add(im, hidden_part(im, cell, HIDDEN_GATE, hidden), cell->hidden_biases[HIDDEN_GATE]);
    name_next_nodes(im, cell, 'n', "/reset");
    from_hidden = multiply(im, reset_gate, from_hidden);
    name_next_nodes(im, cell, 'n', "/sum");
    return add(im, cell->projections[HIDDEN_GATE], from_hidden);
}

static void step_gru(Importer *im, const Cell *cell, const Value *const *before,
                     const Value **after) {
    const Value *hidden = before[HIDDEN];
    const Value *update_gate =
        open_gate(im, cell, UPDATE_GATE, 0, gate_sum(im, cell, UPDATE_GATE, hidden));
    const Value *reset_gate =
        open_gate(im, cell, RESET_GATE, 0, gate_sum(im, cell, RESET_GATE, hidden));
    const Value *candidate =
        open_gate(im, cell, HIDDEN_GATE, 1, gru_candidate_sum(im, cell, reset_gate, hidden));
    name_next_nodes(im, cell, 'h', "/new");
    const Value *fresh = multiply(im, complement(im, update_gate), candidate);
    after[HIDDEN] = update(im, cell, 'h', update_gate, hidden, fresh);
}

static void step_rnn(Importer *im, const Cell *cell, const Value *const *before,
                     const Value **after) {
    const Value *hidden = before[HIDDEN];
    after[HIDDEN] = open_gate(im, cell, 0, 0, gate_sum(im, cell, 0, hidden));
}

const CellKind lstm_cell = {"iofg", "hc", "Sigmoid Tanh Tanh", 3, step_lstm};
const CellKind gru_cell = {"zrn", "h", "Sigmoid Tanh", 2, step_gru};
const CellKind rnn_cell = {"h", "h", "Tanh", 1, step_rnn};
