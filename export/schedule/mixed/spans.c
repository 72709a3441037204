#include "export/schedule/mixed/spans.h"

// A layer is bound by what the array waits for, if that takes this share of its cycles.
static const double least_waiting_share = 0.2;

// By the track that the layer's cycles go to.
static const char *const bounds[TRACK_COUNT] = {[TRACK_WEIGHTS] = "weights from DRAM",
                                                [TRACK_LOAD] = "loads from DRAM",
                                                [TRACK_COMPUTE] = "compute",
                                                [TRACK_STORE] = "stores to DRAM"};

typedef struct {
    int64_t cycles[TRACK_COUNT]; // of the frame: in which it computes, or waits for another track
    bool has_started;
} Charges;

typedef struct {
    const SharedStage *stage;
    int *layers; // by node id; -1 if no layer ends there
    LayerTime *times;
    Charges *charges;
} Reader;

static int layer_of(const Reader *reader, Track track, int index) {
    int node = g_array_index(reader->stage->program->tracks[track].layers, int, index);
    return node < 0 ? -1 : reader->layers[node];
}

static void widen_span(Reader *reader, int layer, const Span *instruction) {
    ScheduledSpan *span = &reader->times[layer].span;
    bool is_first = !reader->charges[layer].has_started;
    span->start = is_first ? instruction->start : MIN(span->start, instruction->start);
    span->end = MAX(span->end, instruction->end);
    reader->charges[layer].has_started = true;
}

// The time before a compute instruction goes to its layer.
static void read_compute_track(Reader *reader) {
    int64_t now = 0;
    for (int i = 0; i < program_length(reader->stage->program, TRACK_COMPUTE); i++) {
        const Span *span = &reader->stage->timeline->spans[TRACK_COMPUTE][i];
        int layer = layer_of(reader, TRACK_COMPUTE, i);
        if (layer >= 0) {
            reader->charges[layer].cycles[span->held_by] += MAX(span->start - now, 0);
            reader->charges[layer].cycles[TRACK_COMPUTE] += span->end - span->start;
            reader->times[layer].span.compute_cycles += span->end - span->start;
            widen_span(reader, layer, span);
        }
        now = span->end;
    }
}

// A layer that only moves codes has the time of its transfers.
static void read_transfers(Reader *reader, Track track) {
    for (int i = 0; i < program_length(reader->stage->program, track); i++) {
        const Span *span = &reader->stage->timeline->spans[track][i];
        int layer = layer_of(reader, track, i);
        if (layer < 0)
            continue;
        reader->times[layer].span.dram_bytes += span->dram_bytes;
        if (reader->times[layer].span.compute_cycles == 0) {
            reader->charges[layer].cycles[track] += span->end - span->start;
            widen_span(reader, layer, span);
        }
    }
}

static void settle(const Charges *charges, LayerTime *time) {
    Track slowest = TRACK_LOAD;
    for (Track track = 0; track < TRACK_COUNT; track++) {
        time->cycles += charges->cycles[track];
        if (track != TRACK_COMPUTE && charges->cycles[track] > charges->cycles[slowest])
            slowest = track;
    }
    time->dram_cycles = time->cycles - charges->cycles[TRACK_COMPUTE];
    bool waits = (double)time->dram_cycles > least_waiting_share * (double)time->cycles;
    time->span.bound_by = time->cycles ? bounds[waits ? slowest : TRACK_COMPUTE] : "nothing";
}

LayerTime *layer_times(const SharedStage *stage, const Graph *graph) {
    guint count = stage->layers->len;
    g_autofree int *layers = g_new(int, graph->nodes->len);
    g_autofree Charges *charges = g_new0(Charges, count);
    Reader reader = {stage, layers, g_new0(LayerTime, count), charges};
    for (guint id = 0; id < graph->nodes->len; id++)
        layers[id] = -1;
    for (guint i = 0; i < count; i++) {
        layers[g_array_index(stage->layers, SharedLayer, i).node->id] = (int)i;
        reader.times[i].span.layer = (int)i;
    }
    read_compute_track(&reader);
    for (Track track = 0; track < TRACK_COUNT; track++)
        if (track != TRACK_COMPUTE)
            read_transfers(&reader, track);
    for (guint i = 0; i < count; i++)
        settle(&charges[i], &reader.times[i]);
    return reader.times;
}
