#include "ir/quant/calibration/variations.h"

#include "ir/quant/steps.h"
#include "ir/whole_inputs.h"

// The constant features are split into up to BATCHES batches. A variation sets those of one batch
// to the low or the high end of their range, and each is tried on REPEATS samples. If there are
// only FEW_FEATURES, one more batch holds them all.
enum { BATCHES = 16, FEW_FEATURES = 4, REPEATS = 2 };

typedef struct {
    int input, channel;
    Range range;
} Feature;

typedef struct {
    Samples base;
    const Graph *graph;
    const Samples *samples;
    GArray *features;
} Variations;

static int narrower_first(const void *a, const void *b) {
    return compare_numbers(range_width(*(const Range *)a), range_width(*(const Range *)b));
}

// If the varying features are alike, as the pixels of an image are, with the quartiles of their
// widths within a factor of 4, the constant ones get the median range. Otherwise they are taken to
// be flags. The median range is widened to hold a flag too, unless that would swamp it.
static Range likely_range(const ChannelProfile *profile, int channels) {
    const Range flag = {0, 1};
    g_autoptr(GArray) varying = g_array_new(FALSE, FALSE, sizeof(Range));
    for (int c = 0; c < channels; c++)
        if (range_width(profile[c].seen) > 0)
            g_array_append_val(varying, profile[c].seen);
    if (varying->len == 0)
        return flag;
    g_array_sort(varying, narrower_first);
    const Range *ranges = (const Range *)varying->data;
    Range typical = ranges[varying->len / 2];
    double narrow = range_width(ranges[varying->len / 4]);
    if (range_width(ranges[varying->len * 3 / 4]) > 4 * narrow)
        return flag;
    return range_magnitude(typical) < 1.0 / 16 ? typical : range_join(typical, flag);
}

static void find_features(const QuantState *state, int input, GArray *features) {
    const Port *port = graph_input(state->graph, input);
    const TensorState *tensor = quant_tensor(state, port->node);
    Range likely = likely_range(tensor->profile, port->node->shape.channels);
    for (int c = 0; c < port->node->shape.channels; c++) {
        Range seen = tensor->profile[c].seen;
        Feature feature = {input, c, range_clamp(range_join(likely, seen), tensor->bounds[c])};
        if (quant_stated_range(state, port))
            feature.range = tensor->bounds[c];
        if (range_width(seen) == 0)
            g_array_append_val(features, feature);
    }
}

static bool read_variation(const Samples *samples, int64_t sample, int input, float *values,
                           GError **error) {
    const Variations *variations = (const Variations *)samples;
    const Samples *real = variations->samples;
    if (!real->read(real, sample * real->count / samples->count, input, values, error))
        return false;
    const Port *port = graph_input(variations->graph, input);
    Shape shape = port->node->shape;
    g_autofree float *tensor = port_to_tensor(port, values);
    guint count = variations->features->len;
    guint batch = (guint)(sample / 2 / REPEATS);
    bool changes_all = batch == MIN(count, BATCHES);
    for (guint i = 0; i < count; i++) {
        Feature feature = g_array_index(variations->features, Feature, i);
        if (feature.input != input || (i % BATCHES != batch && !changes_all))
            continue;
        for (int64_t at = feature.channel; at < shape_size(shape); at += shape.channels)
            tensor[at] = (float)(sample % 2 ? feature.range.high : feature.range.low);
    }
    port_from_tensor(port, tensor, values);
    port_make_valid(port, values);
    return true;
}

static void free_variations(Samples *samples) {
    g_array_unref(((Variations *)samples)->features);
    g_free(samples);
}

Samples *variations_new(const QuantState *state) {
    g_autoptr(GArray) features = g_array_new(FALSE, FALSE, sizeof(Feature));
    for (guint i = 0; state->calibration->count > 1 && i < state->graph->inputs->len; i++)
        find_features(state, (int)i, features);
    if (features->len == 0)
        return NULL;
    int64_t batches = MIN(features->len, BATCHES);
    if (features->len <= FEW_FEATURES)
        batches++;
    Variations *variations = g_new(Variations, 1);
    *variations = (Variations){
        {.count = batches * 2 * REPEATS, .read = read_variation, .free = free_variations},
        state->graph,
        state->samples,
        g_steal_pointer(&features)};
    return &variations->base;
}
