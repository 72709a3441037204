// LSTM, GRU and RNN. This file reads the node, and runs a cell (cells.h) over the sequences in each
// direction. The backward one gets its input reversed, and its result is reversed again.
#include "frontend/onnx/ops/computing.h"
#include "frontend/onnx/sequences/cells.h"
#include "frontend/onnx/sequences/state.h"
#include "frontend/onnx/sequences/steps.h"

#include <math.h>

enum { X, WEIGHTS, RECURRENCE, BIASES, LENGTHS, FIRST_INITIAL_STATE, PEEPHOLES = 7 }; // the inputs
enum { FORWARD, REVERSE, BIDIRECTIONAL };
enum { PEEPHOLE_GATES = 3 };

typedef struct {
    const CellKind *kind;
    int gates, states;
    int direction, directions;
    bool is_batch_first;
    const Value *x; // sequences x steps x features
    int64_t sequences, steps, features, units;
    Activation activations[2 * MOST_ACTIVATIONS];
} RecurrentLayer;

// Those that take an alpha, or a beta too, use up the next of the node's lists.
static const struct {
    Activation defaults;
    int parameters;
} known_activations[] = {
    {{"Relu", 0, 0}, 0},         {{"Tanh", 0, 0}, 0},
    {{"Sigmoid", 0, 0}, 0},      {{"Affine", 1, 0}, 2},
    {{"LeakyRelu", 0.01, 0}, 1}, {{"ThresholdedRelu", 1, 0}, 1},
    {{"ScaledTanh", 1, 1}, 2},   {{"HardSigmoid", 0.2, 0.5}, 2},
    {{"Elu", 1, 0}, 1},          {{"Softsign", 0, 0}, 0},
    {{"Softplus", 0, 0}, 0},
};

static const char *activation_name(Importer *im, const RecurrentLayer *layer, int index) {
    const Onnx__AttributeProto *names = attribute(im, "activations", STRINGS);
    int count = layer->kind->activation_count;
    if (!names || !names->n_strings) {
        g_auto(GStrv) defaults = g_strsplit(layer->kind->activations, " ", -1);
        return import_keep(im, g_strdup(defaults[index % count]));
    }
    if (names->n_strings < (size_t)count * layer->directions)
        refuse(im, "it needs %d activations for each direction", count);
    ProtobufCBinaryData name = names->strings[index];
    return import_keep(im, name.len ? g_strndup((const char *)name.data, name.len) : g_strdup(""));
}

static double next_parameter(Importer *im, const char *list, size_t *used, double fallback) {
    const Onnx__AttributeProto *numbers = attribute(im, list, FLOATS);
    return numbers && *used < numbers->n_floats ? numbers->floats[(*used)++] : fallback;
}

static void read_activations(Importer *im, RecurrentLayer *layer) {
    size_t alphas = 0, betas = 0;
    for (int i = 0; i < layer->directions * layer->kind->activation_count; i++) {
        const char *name = activation_name(im, layer, i);
        size_t row = 0;
        while (g_ascii_strcasecmp(known_activations[row].defaults.name, name) != 0)
            if (++row == G_N_ELEMENTS(known_activations))
                refuse(im, "its activation %s is not one that ONNX defines", quoted(im, name));
        Activation *activation = &layer->activations[i];
        *activation = known_activations[row].defaults;
        if (known_activations[row].parameters >= 1)
            activation->alpha = next_parameter(im, "activation_alpha", &alphas, activation->alpha);
        if (known_activations[row].parameters >= 2)
            activation->beta = next_parameter(im, "activation_beta", &betas, activation->beta);
    }
}

static void require_full_sequences(Importer *im, const RecurrentLayer *layer) {
    if (!has_input(im, LENGTHS))
        return;
    const Value *lengths = input(im, LENGTHS);
    if (lengths->node || !constant_repeats(im, lengths, 1) ||
        constant_at(lengths, 0) != (double)layer->steps)
        refuse(im,
               "hardware runs all %" G_GINT64_FORMAT " steps of every sequence, so its "
               "sequence_lens must be that constant; export the model without packed sequences or "
               "masking, or fix an input of lengths with --input-value",
               layer->steps);
}

static RecurrentLayer read_layer(Importer *im, const CellKind *kind) {
    RecurrentLayer layer = {
        .kind = kind,
        .gates = (int)strlen(kind->gates),
        .states = (int)strlen(kind->states),
        .direction = choice_attribute(im, "direction", "forward reverse bidirectional", FORWARD),
        .is_batch_first = flag_attribute(im, "layout", false),
        .x = input(im, X)};
    const Value *recurrence = constant_input(im, RECURRENCE, "recurrence weights");
    if (layer.x->dims.rank != 3 || recurrence->dims.rank != 3 || !value_size(layer.x) ||
        !value_size(recurrence))
        refuse(im, "its input and its weights must have three axes, and elements");
    if (!layer.is_batch_first)
        layer.x = value_move_axis(im, layer.x, 0, 1);
    layer.directions = layer.direction == BIDIRECTIONAL ? 2 : 1;
    layer.sequences = layer.x->dims.sizes[0];
    layer.steps = layer.x->dims.sizes[1];
    layer.features = layer.x->dims.sizes[2];
    layer.units = integer_attribute(im, "hidden_size", recurrence->dims.sizes[2]);
    if (layer.units != recurrence->dims.sizes[2])
        refuse(im, "its hidden_size does not match its weights");
    if (layer.sequences % im->batch)
        refuse_interacting_samples(im);
    require_full_sequences(im, &layer);
    read_activations(im, &layer);
    return layer;
}

static const Value *require_dims(Importer *im, const Value *value, const char *role, Dims dims) {
    if (!dims_equal(&value->dims, &dims))
        refuse(im, "its %s should have the shape %s, not %s; check the input's size", role,
               shape_in_words(im, &dims), shape_in_words(im, &value->dims));
    return value;
}

// One direction of a constant input of these dims, which is zeros if it is left out.
static const Value *parameters_of(Importer *im, int index, const char *role, Dims dims,
                                  int direction) {
    const Value *all = index <= RECURRENCE || has_input(im, index)
                           ? require_dims(im, constant_input(im, index, role), role, dims)
                           : value_broadcast(im, constant_scalar(im, 0), dims);
    return value_slice(im, all, 0, direction, 1, 1);
}

static const Value *gate_vector(Importer *im, const Value *vectors, int64_t units, int gate) {
    return value_reshape(im, value_slice(im, vectors, 1, gate * units, units, 1), DIMS(units));
}

static const Value *gate_matrix(Importer *im, const Value *matrices, int64_t units, int gate) {
    const Value *rows = value_slice(im, matrices, 1, gate * units, units, 1);
    return value_move_axis(im, value_reshape(im, rows, DIMS(units, rows->dims.sizes[2])), 0, 1);
}

static Cell read_cell(Importer *im, const RecurrentLayer *layer, int direction) {
    Cell cell = {.kind = layer->kind,
                 .clip = real_attribute(im, "clip", INFINITY),
                 .couples_gates = flag_attribute(im, "input_forget", false),
                 .linear_before_reset = flag_attribute(im, "linear_before_reset", false)};
    if (!(cell.clip > 0))
        refuse(im, "its clip must be positive");
    int64_t both = layer->directions, units = layer->units, rows = layer->gates * units;
    const Value *weights =
        parameters_of(im, WEIGHTS, "weights", DIMS(both, rows, layer->features), direction);
    const Value *recurrence =
        parameters_of(im, RECURRENCE, "recurrence weights", DIMS(both, rows, units), direction);
    const Value *biases = parameters_of(im, BIASES, "biases", DIMS(both, 2 * rows), direction);
    const Value *peepholes =
        parameters_of(im, PEEPHOLES, "peepholes", DIMS(both, PEEPHOLE_GATES * units), direction);
    bool has_peepholes = !constant_repeats(im, peepholes, 1) || constant_at(peepholes, 0) != 0;
    for (int gate = 0; gate < layer->gates; gate++) {
        cell.input_weights[gate] = gate_matrix(im, weights, units, gate);
        cell.hidden_weights[gate] = gate_matrix(im, recurrence, units, gate);
        cell.input_biases[gate] = gate_vector(im, biases, units, gate);
        cell.hidden_biases[gate] = gate_vector(im, biases, units, layer->gates + gate);
        if (has_peepholes && gate < PEEPHOLE_GATES)
            cell.peepholes[gate] = gate_vector(im, peepholes, units, gate);
    }
    int count = layer->kind->activation_count;
    for (int i = 0; i < count; i++)
        cell.activations[i] = layer->activations[direction * count + i];
    return cell;
}

// As sequences x units.
static const Value *initial_state(Importer *im, const RecurrentLayer *layer, int state,
                                  int direction) {
    Dims dims = DIMS(layer->sequences, layer->units);
    if (!has_input(im, FIRST_INITIAL_STATE + state))
        return value_broadcast(im, constant_scalar(im, 0), dims);
    const Value *all = input(im, FIRST_INITIAL_STATE + state);
    int axis = layer->is_batch_first ? 1 : 0;
    Dims wanted = DIMS(layer->sequences, layer->sequences, layer->units);
    wanted.sizes[axis] = layer->directions;
    require_dims(im, all, "initial state", wanted);
    note_use_as_state(im, all);
    return value_reshape(im, value_slice(im, all, axis, direction, 1, 1), dims);
}

static Shape loop_shape(Importer *im, const RecurrentLayer *layer, int64_t channels) {
    int64_t sequences = layer->sequences / im->batch;
    return layer->steps > 1 ? shape_checked(im, sequences, layer->steps, channels)
                            : shape_checked(im, 1, sequences, channels);
}

static const Value *rows_of_node(Importer *im, const RecurrentLayer *layer, Node *node) {
    return value_of_node(im, node, layer->x->type,
                         DIMS(layer->sequences * layer->steps, node->shape.channels));
}

// The value as a matrix of a node that yields its steps in order.
static const Value *in_step_order(Importer *im, const RecurrentLayer *layer, const Value *value) {
    Shape shape = loop_shape(im, layer, value->dims.sizes[value->dims.rank - 1]);
    return rows_of_node(im, layer, value_stream(im, value, shape));
}

static void run_loop(Importer *im, const RecurrentLayer *layer, const Cell *cell,
                     const Value *const *initial, const Value **after) {
    Shape shape = loop_shape(im, layer, layer->units);
    StepStart starts[MOST_STATES] = {0};
    im->step_name = import_text(im, "%s/initial", cell->name);
    for (int state = 0; state < layer->states; state++)
        starts[state] = step_start(im, initial[state], shape);
    Node *feedbacks[MOST_STATES] = {0};
    const Value *before[MOST_STATES] = {0};
    for (int state = 0; state < layer->states; state++) {
        im->step_name = import_text(im, "%s/%c/before", cell->name, layer->kind->states[state]);
        feedbacks[state] = add_step_feedback(im, starts[state], shape);
        before[state] = rows_of_node(im, layer, feedbacks[state]);
    }
    layer->kind->step(im, cell, before, after);
    for (int state = 0; state < layer->states; state++)
        add_carry(im, feedbacks[state], value_stream(im, after[state], shape));
}

// The results of one direction: the hidden state of all steps, and then each state after the last.
// Each is sequences x steps x units.
typedef const Value *Results[1 + MOST_STATES];

static void run_direction(Importer *im, const RecurrentLayer *layer, int direction,
                          Results results) {
    const char *name = im->step_name;
    bool is_backward = layer->direction == REVERSE || direction == 1;
    Cell cell = read_cell(im, layer, direction);
    cell.name = direction ? import_text(im, "%s/backward", name) : name;
    const Value *x =
        in_step_order(im, layer, is_backward ? value_reversed(im, layer->x, 1) : layer->x);
    const Value *initial[MOST_STATES] = {0}, *after[MOST_STATES] = {0};
    for (int state = 0; state < layer->states; state++) {
        initial[state] = initial_state(im, layer, state, direction);
        if (layer->steps == 1 && initial[state]->node)
            initial[state] = in_step_order(im, layer, initial[state]);
    }
    cell_project_input(im, &cell, x);
    if (layer->steps > 1)
        run_loop(im, layer, &cell, initial, after);
    else
        layer->kind->step(im, &cell, initial, after);
    im->step_name = name;
    for (int state = 0; state < layer->states; state++) {
        const Value *steps =
            value_reshape(im, after[state], DIMS(layer->sequences, layer->steps, layer->units));
        results[1 + state] = value_slice(im, steps, 1, layer->steps - 1, 1, 1);
        if (state == 0)
            results[0] = is_backward ? value_reversed(im, steps, 1) : steps;
    }
}

// As sequences x steps x directions x units. Two directions lie side by side in each pixel.
static const Value *join_directions(Importer *im, const RecurrentLayer *layer, Results *results,
                                    int output) {
    const Value *parts[2] = {0};
    int64_t steps = results[0][output]->dims.sizes[1];
    Shape shape = shape_checked(im, layer->sequences / im->batch, steps, layer->units);
    for (int direction = 0; direction < layer->directions; direction++) {
        const Value *part = results[direction][output];
        parts[direction] = layer->directions == 1 ? part
                                                  : value_of_node(im, value_stream(im, part, shape),
                                                                  part->type, part->dims);
    }
    return value_reshape(im, value_concat(im, parts, layer->directions, 2),
                         DIMS(layer->sequences, steps, layer->directions, layer->units));
}

static const Value *import_recurrent(Importer *im, const CellKind *kind) {
    RecurrentLayer layer = read_layer(im, kind);
    Results results[2] = {0};
    for (int direction = 0; direction < layer.directions; direction++)
        run_direction(im, &layer, direction, results[direction]);
    for (int state = 0; state < layer.states; state++) {
        const Value *last = value_reshape(im, join_directions(im, &layer, results, 1 + state),
                                          DIMS(layer.sequences, layer.directions, layer.units));
        set_output(im, 1 + state, layer.is_batch_first ? last : value_move_axis(im, last, 0, 1));
    }
    const Value *all = join_directions(im, &layer, results, 0);
    return layer.is_batch_first ? all : value_move_axis(im, all, 0, 2);
}

static const Value *import_lstm(Importer *im) {
    return import_recurrent(im, &lstm_cell);
}

static const Value *import_gru(Importer *im) {
    return import_recurrent(im, &gru_cell);
}

static const Value *import_rnn(Importer *im) {
    return import_recurrent(im, &rnn_cell);
}

#define ATTRIBUTES                                                                                 \
    "activation_alpha activation_beta activations clip direction hidden_size layout "              \
    "output_sequence"
#define NOTE "constant weights; all sequences have the full length"

const OperatorFamily recurrent_family = {
    "Recurrent layers",
    (const OnnxOperator[]){
        {"GRU", import_gru, 6, ATTRIBUTES " linear_before_reset", .note = NOTE},
        {"LSTM", import_lstm, 8, ATTRIBUTES " input_forget", .note = NOTE},
        {"RNN", import_rnn, 6, ATTRIBUTES, .note = NOTE},
        {0},
    },
};
