#include "export/shared/compiler/weight_rows.h"

#include "export/shared/lowering/sums.h"
#include "ir/ops/conv.h"

typedef struct {
    const Task *task;
    const Batch *batch;
    int word_bytes, outputs;
    int8_t *terms[MAX_WORD_BYTES]; // each term's weights in row 0
    int64_t row_stride;
} Filler;

// The weights of one output channel at one tap: those of `count` input channels from `first` on.
typedef struct {
    const int16_t *weights; // NULL if all are 1
    int first, count;
} TapWeights;

static TapWeights tap_weights(const Task *task, int phase, int channel, int tap) {
    if (task->channel_pooling == SUMS_CHANNELS)
        return (TapWeights){NULL, 0, task->input.channels};
    if (task->channel_pooling == MAXIMUM_IN_CHUNK)
        return (TapWeights){NULL, tap, 1};
    if (!task->conv) {
        Source source = task->sources[phase * task->output.channels + channel];
        bool is_at_tap = source.tap_row * task->window.columns.size + source.tap_column == tap;
        return (TapWeights){NULL, source.channel, source.channel != NONE && is_at_tap};
    }
    const Conv *conv = task->conv->params;
    int count = conv_group_inputs(task->conv);
    return (TapWeights){conv->weight_codes + channel * conv_depth(task->conv) +
                            (int64_t)tap * count,
                        conv_first_input(task->conv, channel), count};
}

// `beat` is the first of the tap, and `output` the channel's place in its fold.
static void fill_tap(const Filler *filler, TapWeights tap, int first_input, int64_t beat,
                     int output) {
    const Task *task = filler->task;
    int word_bytes = filler->word_bytes, word_shift = __builtin_ctz(word_bytes);
    int end_input = first_input + filler->batch->inputs.count * word_bytes;
    int end = MIN(tap.first + tap.count, end_input);
    for (int input = MAX(tap.first, first_input); input < end; input++) {
        int8_t *term = filler->terms[input & (word_bytes - 1)];
        int64_t at = beat + (int64_t)((input - first_input) >> word_shift) * task->digits;
        int weight = tap.weights ? tap.weights[input - tap.first] : 1;
        for (int digit = 0; digit < task->digits; digit++, at++) {
            int64_t row = at, column = output;
            if (task->mode == WEIGHTS_DIAGONAL) {
                row = at / filler->outputs;
                column = at % filler->outputs;
            }
            term[row * filler->row_stride + column] = (int8_t)weight_digit(weight, digit);
        }
    }
}

void fill_weight_rows(const Task *task, const SharedEngine *engine, const Batch *batch,
                      int8_t *bytes, int64_t port_stride) {
    int word_bytes = engine->word_bytes, port_terms = word_bytes / engine->weight_ports;
    Filler filler = {.task = task,
                     .batch = batch,
                     .word_bytes = word_bytes,
                     .outputs = engine_outputs(engine),
                     .row_stride = (int64_t)port_terms * engine_outputs(engine)};
    for (int term = 0; term < word_bytes; term++)
        filler.terms[term] =
            bytes + term / port_terms * port_stride + (int64_t)(term % port_terms) * filler.outputs;

    int fold_channels = task_fold_chunks(task, engine) * word_bytes;
    int taps = batch->tap_rows.count * batch->tap_columns.count;
    int first = batch->outputs.first * word_bytes;
    int end = MIN(task->output.channels, stretch_end(batch->outputs) * word_bytes);
    for (int channel = first; channel < end; channel++) {
        int fold = (channel - first) / fold_channels;
        int first_input = (batch->inputs.first + fold * batch->input_step) * word_bytes;
        for (int i = 0; i < taps; i++) {
            int row = batch->tap_rows.first + i / batch->tap_columns.count;
            int column = batch->tap_columns.first + i % batch->tap_columns.count;
            int tap = row * task->window.columns.size + column;
            int64_t beat = ((int64_t)fold * taps + i) * batch->inputs.count * task->digits;
            fill_tap(&filler, tap_weights(task, batch->phase, channel, tap), first_input, beat,
                     (channel - first) % fold_channels);
        }
    }
}
