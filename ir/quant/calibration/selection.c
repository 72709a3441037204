#include "ir/quant/calibration/selection.h"

#include "ir/loops.h"
#include "ir/run/sample_work.h"

#include <string.h>
#include <zlib.h>

enum {
    MOST_GROUPS = 32,    // of HOLD_OUT_GROUP samples, which bounds the time of the validation round
    SMALLEST_BLANK = 64, // elements; in a shorter row of features, equal values can be real data
};

typedef struct {
    Samples base;
    const Samples *all;
    GArray *numbers; // int64_t: where each selected sample stands in `all`
    bool is_stream;  // the samples are frames for a graph with state
} Selection;

int64_t selection_origin(const Samples *selection, int64_t sample) {
    return g_array_index(((const Selection *)selection)->numbers, int64_t, sample);
}

static bool read_sample(const Samples *samples, int64_t sample, int port, float *values,
                        GError **error) {
    const Samples *all = ((const Selection *)samples)->all;
    return all->read(all, selection_origin(samples, sample), port, values, error);
}

static int64_t locate_sample(const Samples *samples, int64_t sample, const Samples **stream) {
    *stream = ((const Selection *)samples)->all;
    return selection_origin(samples, sample);
}

static void free_selection(Samples *samples) {
    g_array_unref(((Selection *)samples)->numbers);
    g_free(samples);
}

static Selection *selection_new(const Samples *all, bool is_stream) {
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){{0, read_sample, free_selection, locate_sample},
                             all,
                             g_array_new(FALSE, FALSE, sizeof(int64_t)),
                             is_stream};
    return selection;
}

static void select_sample(Selection *selection, int64_t number) {
    g_array_append_val(selection->numbers, number);
    selection->base.count++;
}

typedef struct {
    const Graph *graph;
    Selection *selection;
    GHashTable *checksums;
} DistinctSearch;

typedef struct {
    int64_t number;
    guint32 checksum; // CRC-32; a collision only drops one sample
    bool is_blank;
} Fingerprint;

static bool take_fingerprint(void *context, int64_t sample, void **result, GError **error) {
    const DistinctSearch *search = context;
    const Samples *all = search->selection->all;
    Fingerprint fingerprint = {sample, 0, true};
    int64_t elements = 0;
    for (guint i = 0; i < search->graph->inputs->len; i++) {
        int64_t size = shape_size(graph_input(search->graph, i)->node->shape);
        g_autofree float *values = g_new(float, size);
        if (!all->read(all, sample, (int)i, values, error))
            return false;
        fingerprint.checksum =
            crc32_z(fingerprint.checksum, (const Bytef *)values, size * sizeof *values);
        fingerprint.is_blank &= memcmp(values, values + 1, (size - 1) * sizeof *values) == 0;
        elements = MAX(elements, size);
    }
    fingerprint.is_blank &= elements >= SMALLEST_BLANK;
    *result = g_memdup2(&fingerprint, sizeof fingerprint);
    return true;
}

static void select_if_new(void *context, void *result) {
    const DistinctSearch *search = context;
    g_autofree Fingerprint *fingerprint = result;
    bool is_new = !fingerprint->is_blank &&
                  g_hash_table_add(search->checksums, GUINT_TO_POINTER(fingerprint->checksum));
    if (is_new || search->selection->is_stream)
        select_sample(search->selection, fingerprint->number);
}

Samples *selection_of_distinct(const Samples *all, const Graph *graph, const Progress *progress,
                               GError **error) {
    g_autoptr(GHashTable) checksums = g_hash_table_new(NULL, NULL);
    DistinctSearch search = {graph, selection_new(all, graph_has_state(graph)), checksums};
    g_autoptr(Samples) distinct = &search.selection->base;
    SampleWork work = {take_fingerprint, select_if_new, &search, "reading samples", progress, NULL};
    if (!for_each_sample(&work, all->count, error))
        return NULL;
    if (g_hash_table_size(checksums) > 0)
        return g_steal_pointer(&distinct);
    (void)fail(error, "the calibration data holds no distinct samples, only blank ones with one "
                      "value throughout; give real inputs of the model");
    return NULL;
}

// A frame resembles its neighbours, so a stream holds out stretches: the end of each of its halves.
// All frames are taken, since they all have to run for the sake of the state.
static Samples *part_of_stream(const Selection *stream, bool is_held_out) {
    Selection *part = selection_new(stream->all, true);
    int64_t count = stream->base.count, stretch = MAX(count / HOLD_OUT_GROUP / 2, 1);
    for (int64_t frame = 0; frame < count; frame++) {
        int64_t end = frame < count / 2 ? count / 2 : count;
        if ((frame >= end - stretch) == is_held_out)
            select_sample(part, frame);
    }
    return &part->base;
}

static Samples *part_of(const Samples *selection, bool is_held_out) {
    const Selection *whole = (const Selection *)selection;
    if (whole->is_stream)
        return part_of_stream(whole, is_held_out);
    Selection *part = selection_new(whole->all, false);
    int64_t places = HOLD_OUT_GROUP * MIN(selection->count / HOLD_OUT_GROUP, MOST_GROUPS);
    for (int64_t place = 0; place < places; place++) {
        // Classes often come in turn, so the member that is held out must not follow a period. The
        // multiples of an irrational number have none.
        int64_t group = place / HOLD_OUT_GROUP;
        int64_t held_out = (int64_t)((double)(group + 1) * G_PI * G_PI) % HOLD_OUT_GROUP;
        if ((place % HOLD_OUT_GROUP == held_out) == is_held_out)
            select_sample(part, selection_origin(selection, place * selection->count / places));
    }
    return &part->base;
}

Samples *selection_to_fit(const Samples *selection) {
    return part_of(selection, false);
}

Samples *selection_to_hold_out(const Samples *selection) {
    return part_of(selection, true);
}
