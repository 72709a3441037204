#include "sim/diagnosis.h"

#include "export/rtl/harness.h"

static bool is_among(int stream, const int *streams, int count) {
    for (int i = 0; i < count; i++)
        if (streams[i] == stream)
            return true;
    return false;
}

// These two give NULL at a port of the core.
static const ScheduledUnit *reader_of(const Schedule *schedule, int stream) {
    for (int i = 0; i < schedule->unit_count; i++)
        if (is_among(stream, schedule->units[i].inputs, schedule->units[i].input_count))
            return &schedule->units[i];
    return NULL;
}

static const ScheduledUnit *writer_of(const Schedule *schedule, int stream) {
    for (int i = 0; i < schedule->unit_count; i++)
        if (is_among(stream, schedule->units[i].outputs, schedule->units[i].output_count))
            return &schedule->units[i];
    return NULL;
}

static void append_stream(GString *text, const Log *log, int id) {
    const Folder *folder = log->workspace->folder;
    const ScheduledStream *stream = &folder->schedule->streams[id];
    const ScheduledUnit *writer = writer_of(folder->schedule, id);
    const ScheduledUnit *reader = reader_of(folder->schedule, id);
    int64_t beats = harness_stream_beats(folder->graph, stream), sent = log->streams[id].beats;
    g_string_append_printf(
        text,
        "s%d (\"%s\", from %s to %s) at frame %" G_GINT64_FORMAT ", beat %" G_GINT64_FORMAT
        " of %" G_GINT64_FORMAT,
        id, graph_node(folder->graph, stream->node)->name, writer ? writer->instance : "the input",
        reader ? reader->instance : "the output",
        log->workspace->simulation->first_frame + sent / beats, sent % beats, beats);
}

static bool is_refused(const Log *log, int stream) {
    return log->streams[stream].valid && !log->streams[stream].ready;
}

// The stream at which the stall starts: its reader does not take it, although nothing holds up that
// reader's own results. -1 if there is none.
static int find_refused(const Log *log) {
    const Schedule *schedule = log->workspace->folder->schedule;
    for (int s = schedule->stream_count; s--;) {
        const ScheduledUnit *reader = reader_of(schedule, s);
        const ScheduledUnit *writer = writer_of(schedule, s);
        bool is_constant = writer && writer->input_count == 0; // always has more to give
        bool is_held_up = false;
        for (int i = 0; reader && i < reader->output_count; i++)
            is_held_up |= is_refused(log, reader->outputs[i]);
        if (is_refused(log, s) && !is_held_up && !is_constant)
            return s;
    }
    return -1;
}

// The first of the streams that have carried the fewest frames.
static int find_most_starved(const Log *log) {
    const Folder *folder = log->workspace->folder;
    int most_starved = 0;
    int64_t fewest = INT64_MAX;
    for (int s = 0; s < folder->schedule->stream_count; s++) {
        const ScheduledStream *stream = &folder->schedule->streams[s];
        int64_t frames = log->streams[s].beats / harness_stream_beats(folder->graph, stream);
        if (frames < fewest) {
            fewest = frames;
            most_starved = s;
        }
    }
    return most_starved;
}

static void append_engine(GString *text, const Log *log) {
    static const char *const names[TRACK_COUNT] = {"weights", "load", "compute", "store"};
    const EngineLog *engine = log->engine;
    g_string_append(text, "; the tracks of the shared engine are at these instructions:");
    for (Track track = 0; track < TRACK_COUNT; track++) {
        TrackState state = engine->tracks[track];
        g_string_append_printf(text, "%s %s %" G_GINT64_FORMAT " (%s)", track ? "," : "",
                               names[track], state.ended,
                               state.begun > state.ended ? "stuck in it" : "not begun");
    }
    if (engine->last_node)
        g_string_append_printf(text, "; it last wrote layer \"%s\"", engine->last_node->name);
}

char *describe_deadlock(const Log *log) {
    GString *text = g_string_new(NULL);
    g_string_append_printf(text,
                           "deadlock after %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " frames: ",
                           log->delivered, log->frames);
    if (log->cycles == 0)
        return g_string_free(g_string_append(text, "no input took a beat"), FALSE);
    int refused = find_refused(log);
    g_string_append(text, refused < 0 ? "nothing comes on stream " : "stuck on stream ");
    append_stream(text, log, refused < 0 ? find_most_starved(log) : refused);
    const ScheduledUnit *reader = reader_of(log->workspace->folder->schedule, refused);
    if (refused >= 0)
        g_string_append(text, ", which is not taken");
    for (int i = 0; reader && i < reader->input_count; i++)
        if (!log->streams[reader->inputs[i]].valid) {
            g_string_append(text, "; its reader waits for ");
            append_stream(text, log, reader->inputs[i]);
        }
    if (log->engine)
        append_engine(text, log);
    return g_string_free(text, FALSE);
}

char *describe_difference(const Workspace *workspace, const Difference *difference) {
    Shape shape = difference->node->shape;
    int64_t pixel = difference->element / shape.channels;
    GString *text = g_string_new(NULL);
    g_string_append_printf(
        text,
        "%s \"%s\", frame %" G_GINT64_FORMAT ", element %" G_GINT64_FORMAT " (row %d, column %d, "
        "channel %d) is ",
        difference->stream < 0 ? "output of layer" : "layer", difference->node->name,
        workspace->simulation->first_frame + difference->frame, difference->element,
        (int)(pixel / shape.width), (int)(pixel % shape.width),
        (int)(difference->element % shape.channels));
    if (difference->actual < 0)
        g_string_append(text, "unknown (X)");
    else
        g_string_append_printf(text, "%d", difference->actual);
    g_string_append_printf(text, ", not %d", difference->expected);
    const ScheduledUnit *writer = writer_of(workspace->folder->schedule, difference->stream);
    if (difference->stream >= 0)
        g_string_append_printf(text, ", on stream s%d from %s", difference->stream,
                               writer ? writer->instance : "the input");
    return g_string_free(text, FALSE);
}

char *describe_wrong_sum(const Workspace *workspace, const WrongSum *sum) {
    return g_strdup_printf("layer \"%s\", frame %" G_GINT64_FORMAT ", in the shared engine, whose "
                           "codes add up to %u, not %u",
                           sum->node->name, workspace->simulation->first_frame + sum->frame,
                           sum->actual, sum->expected);
}
