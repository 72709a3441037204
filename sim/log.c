#include "sim/log.h"

#include "base/integers.h"
#include "export/rtl/bus/frame.h"
#include "export/rtl/harness.h"
#include "ir/run/evaluate.h"

struct OutputReader {
    GMappedFile *expected;
    GString *digits; // of the frame so far
    int64_t frames;
};

Log *log_new(const Workspace *workspace, int64_t frames, GPtrArray *traces, int64_t first_tapped,
             GError **error) {
    const Schedule *schedule = workspace->folder->schedule;
    g_autoptr(Log) log = g_new0(Log, 1);
    log->workspace = workspace;
    log->frames = frames;
    log->traces = traces;
    log->first_tapped = first_tapped;
    log->streams = g_new0(StreamState, schedule->stream_count);
    log->layers = g_new0(LayerCycles, schedule->layer_count);
    log->engine = schedule->uses_dram ? engine_log_new(workspace) : NULL;
    log->outputs = g_new0(OutputReader, workspace->shell->output_count);
    for (int k = 0; k < workspace->shell->output_count; k++) {
        g_autofree char *path = g_strdup_printf("%s/output%d.bin", workspace->bench, k);
        log->outputs[k].expected = g_mapped_file_new(path, FALSE, error);
        if (!log->outputs[k].expected)
            return NULL;
        log->outputs[k].digits = g_string_new(NULL);
    }
    return g_steal_pointer(&log);
}

void log_free(Log *log) {
    for (int k = 0; k < log->workspace->shell->output_count && log->outputs[k].expected; k++) {
        g_mapped_file_unref(log->outputs[k].expected);
        g_string_free(log->outputs[k].digits, TRUE);
    }
    g_clear_pointer(&log->traces, g_ptr_array_unref);
    g_clear_pointer(&log->engine, engine_log_free);
    g_free(log->outputs);
    g_free(log->streams);
    g_free(log->layers);
    g_free(log->complaint);
    g_free(log);
}

// `count` bits from bit `first` of the hex number that ends before `end`; -1 if any is unknown.
static int hex_bits(const char *end, int64_t first, int count) {
    int value = 0;
    for (int64_t digit = (first + count - 1) / 4; digit >= first / 4; digit--) {
        int nibble = g_ascii_xdigit_value(end[-1 - digit]);
        if (nibble < 0)
            return -1;
        value = value << 4 | nibble;
    }
    return value >> first % 4 & ((1 << count) - 1);
}

// Code `element` of a frame whose bytes `digits` spells in order; -1 if unknown.
static int frame_code(const char *digits, int64_t element, int code_bytes) {
    const char *first = digits + 2 * element * code_bytes;
    int low = hex_bits(first + 2, 0, 8), high = code_bytes == 2 ? hex_bits(first + 4, 0, 8) : 0;
    return low < 0 || high < 0 ? -1 : high << 8 | low;
}

static void count_delivered(Log *log) {
    int64_t delivered = log->frames;
    for (int k = 0; k < log->workspace->shell->output_count; k++)
        delivered = MIN(delivered, log->outputs[k].frames);
    log->delivered = delivered;
    progress_report(log->workspace->simulation->progress, "simulating", delivered, log->frames);
}

static void compare_frame(Log *log, int output) {
    const Simulation *simulation = log->workspace->simulation;
    const Port *port = graph_output(log->workspace->folder->graph, output);
    OutputReader *reader = &log->outputs[output];
    int64_t frame = reader->frames++, count = shape_size(port->node->shape), wrong = 0;
    g_autofree Code *codes = g_new(Code, count);
    const char *expected = g_mapped_file_get_contents(reader->expected) +
                           frame % log->workspace->samples * frame_bytes(port);
    frame_read((const uint8_t *)expected, port, codes);
    for (int64_t i = 0; i < count; i++) {
        int actual = frame_code(reader->digits->str, i, frame_code_bytes(port));
        if (actual != codes[i] &&
            (!log->first_at_output.node || frame < log->first_at_output.frame))
            log->first_at_output = (Difference){port->node, -1, frame, i, actual, codes[i]};
        wrong += actual != codes[i];
        codes[i] = MAX(actual, 0);
    }
    log->mismatches += wrong;
    if (simulation->frame_mismatches)
        simulation->frame_mismatches[frame] += wrong;
    if (simulation->outputs)
        port_decode(port, codes, simulation->outputs[output] + frame * count);
    count_delivered(log);
}

static void take_output(Log *log, int64_t output, const char *digits) {
    if (log->traces || output >= log->workspace->shell->output_count)
        return;
    OutputReader *reader = &log->outputs[output];
    g_string_append(reader->digits, digits);
    int64_t bytes = frame_bytes(graph_output(log->workspace->folder->graph, output));
    if ((int64_t)reader->digits->len < 2 * bytes)
        return;
    if (reader->frames < log->frames)
        compare_frame(log, (int)output);
    g_string_truncate(reader->digits, 0);
}

// The golden codes of a frame, or NULL if it is not among the tapped ones.
static const GPtrArray *trace_of(const Log *log, int64_t frame) {
    int64_t tapped = frame - log->first_tapped;
    return log->traces && tapped >= 0 && tapped < log->traces->len ? log->traces->pdata[tapped]
                                                                   : NULL;
}

// The first wrong beat in time is a cause, and the later ones may be its effects.
static void take_tap(Log *log, int64_t id, int64_t beat, const char *digits) {
    const Folder *folder = log->workspace->folder;
    if (!log->traces || id >= folder->schedule->stream_count || log->first_inside.node)
        return;
    const ScheduledStream *stream = &folder->schedule->streams[id];
    const Node *node = graph_node(folder->graph, stream->node);
    int bits = stream->bits;
    int64_t lanes = stream->lanes, period = stream->period;
    int64_t frame_beats = harness_stream_beats(folder->graph, stream);
    int64_t frame = beat / frame_beats;
    // A frame consists of runs of `period` codes, each of which starts a new beat.
    int64_t run_beats = ceil_div(period, lanes);
    int64_t run = beat % frame_beats / run_beats;
    int64_t first = beat % run_beats * lanes; // this beat's first code in its run
    int64_t length = (int64_t)strlen(digits);
    const GPtrArray *trace = trace_of(log, frame);
    if (!trace || 4 * length < bits * lanes)
        return;
    const Code *codes = trace->pdata[node->id];
    for (int64_t lane = 0; lane < lanes && first + lane < period; lane++) {
        int64_t element = run * period + first + lane;
        int actual = hex_bits(digits + length, lane * bits, bits);
        if (element < shape_size(node->shape) && actual != codes[element]) {
            log->first_inside = (Difference){node, (int)id, frame, element, actual, codes[element]};
            return;
        }
    }
}

static void take_frame_end(Log *log, int64_t frame, FrameEnd end) {
    // Lines come in order of time, so the last of a frame's outputs wins.
    if (frame == 0)
        log->first_end = end;
    if (frame == log->frames - 2)
        log->next_to_last_end = end;
    if (frame == log->frames - 1)
        log->last_end = end;
}

// If `line` starts with `word`, reads `count` numbers after it and returns what follows them.
static const char *match(const char *line, const char *word, int count, int64_t *numbers) {
    if (!g_str_has_prefix(line, word))
        return NULL;
    char *rest = (char *)line + strlen(word);
    for (int i = 0; i < count; i++)
        numbers[i] = (int64_t)(g_ascii_strtoull(rest, &rest, 10) & INT64_MAX);
    return rest + (*rest == ' ');
}

static void take_monitor_line(Log *log, const char *line) {
    const Schedule *schedule = log->workspace->folder->schedule;
    int64_t numbers[4];
    if (match(line, "@start", 0, numbers))
        log->first_inside.node = NULL; // earlier frames were the driver's own tests
    else if (match(line, "@stuck", 0, numbers))
        log->is_stuck = true;
    else if (match(line, "@frame ", 4, numbers))
        take_frame_end(log, numbers[1], (FrameEnd){numbers[2], numbers[3]});
    else if (match(line, "@cycles ", 1, numbers))
        log->cycles = numbers[0];
    else if (match(line, "@stream ", 4, numbers) && numbers[0] < schedule->stream_count)
        log->streams[numbers[0]] = (StreamState){numbers[1], numbers[2], numbers[3]};
    else if (match(line, "@layer ", 3, numbers) && numbers[0] < schedule->layer_count)
        log->layers[numbers[0]] = (LayerCycles){numbers[1], numbers[2]};
}

static void take_engine_line(Log *log, const char *line) {
    EngineLog *engine = log->engine;
    int64_t numbers[4], frame = engine_log_frame(engine);
    if (match(line, "@start", 0, numbers))
        engine_log_restart(engine);
    else if (match(line, "@track ", 3, numbers) && numbers[0] < TRACK_COUNT)
        engine->tracks[numbers[0]] = (TrackState){numbers[1], numbers[2]};
    else if (match(line, "@done ", 4, numbers) && frame < log->frames)
        engine_log_take(engine, numbers[0], (ArrayCycles){numbers[1], numbers[2]},
                        (uint32_t)numbers[3], trace_of(log, frame));
}

bool log_take_line(void *context, const char *line) {
    Log *log = context;
    int64_t numbers[2];
    const char *rest = match(line, "@out ", 1, numbers);
    if (rest)
        take_output(log, numbers[0], rest);
    rest = match(line, "@tap ", 2, numbers);
    if (rest)
        take_tap(log, numbers[0], numbers[1], rest);
    take_monitor_line(log, line);
    if (log->engine)
        take_engine_line(log, line);
    rest = match(line, "FAIL: ", 0, numbers);
    if (rest && !log->complaint)
        log->complaint = g_strdup(rest);
    log->has_passed |= g_str_equal(line, "PASS");
    return line[0] == '@';
}
