#include "ir/quant/calibration/synthetic.h"

#include "ir/quant/state.h"
#include "ir/whole_inputs.h"

typedef struct {
    Samples base;
    const Graph *graph;
    Range *ranges;
    int64_t loud_count; // the samples after these are quiet
} Synthetic;

// A normalisation amplifies quiet data, and its rounding errors too, so some patterns span only
// these shares of the range.
static const double quiet_levels[] = {1.0 / 16, 1.0 / 16, 1.0 / 64, 1.0 / 64};

// The side of a pattern's square cells, in pixels. With the four styles below, they make 28 kinds.
static const int cell_sides[] = {1, 4, 16, 2, 64, 8, MAX_TENSOR_SIZE};
enum { PATTERN_STYLES = 4, MOST_COLOURS = 4 };

// In multiply-accumulates. A network gets one round of all cell sides for each time that its work
// fits into this, and at least one.
static const double work_per_style = 4e9;

// Square cells of random values from 0 to 1. By turns they are grey (equal across channels) or
// coloured, and take any value or only 0 and 1.
static void fill_pattern(float *tensor, Shape shape, int64_t sample, GRand *random) {
    int side = cell_sides[sample % G_N_ELEMENTS(cell_sides)];
    int channels = shape.channels;
    bool is_extreme = sample % 2 == 1;
    bool is_grey = sample / 2 % 2 == 1;
    int channel_run = 1; // neighbouring channels with one value
    if (is_grey)
        channel_run = channels <= MOST_COLOURS ? channels : side;
    float *value = tensor;
    for (int64_t y = 0; y < shape.height; y++)
        for (int64_t x = 0; x < shape.width; x++)
            for (int c = 0; c < channels; c++, value++)
                if (y % side)
                    *value = value[-(int64_t)shape.width * channels];
                else if (x % side)
                    *value = value[-channels];
                else if (c % channel_run)
                    *value = value[-1];
                else
                    *value = (float)(is_extreme ? g_rand_boolean(random) : g_rand_double(random));
}

static bool read_sample(const Samples *samples, int64_t sample, int index, float *values,
                        GError **error G_GNUC_UNUSED) {
    const Synthetic *synthetic = (const Synthetic *)samples;
    const Port *port = graph_input(synthetic->graph, index);
    Range range = synthetic->ranges[index];
    if (sample >= synthetic->loud_count) {
        double level = quiet_levels[sample - synthetic->loud_count];
        range = range_affine(range, level, (1 - level) * range_nearest(range, 0));
    }
    int64_t size = shape_size(port->node->shape);
    g_autofree float *tensor = g_new(float, size);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)(sample * 1000 + index));
    fill_pattern(tensor, port->node->shape, sample, random);
    int low, high;
    bool is_integer = port_whole_numbers(port, &low, &high);
    for (int64_t i = 0; i < size; i++) {
        // The smallest table must not get its last row nearly always.
        if (port->limit_count > 1)
            range = (Range){port_limits_at(port, i).low, port_limits_at(port, i).high};
        double value = range.low + tensor[i] * range_width(range);
        tensor[i] = (float)(is_integer ? rint(value) : value);
    }
    port_from_tensor(port, tensor, values);
    port_make_valid(port, values);
    return true;
}

static void free_samples(Samples *samples) {
    g_free(((Synthetic *)samples)->ranges);
    g_free(samples);
}

Samples *synthetic_samples_new(const Graph *graph, const Range *ranges) {
    double work = 1;
    for (guint id = 0; id < graph->nodes->len; id++)
        work += node_work(graph_node(graph, id));
    // A large network gets fewer patterns, but sees many cells within each.
    int64_t rounds = (int64_t)CLAMP(work_per_style / work, 1, PATTERN_STYLES);
    int64_t count = rounds * (int64_t)G_N_ELEMENTS(cell_sides);
    Synthetic *synthetic = g_new(Synthetic, 1);
    *synthetic = (Synthetic){{.count = count, .read = read_sample, .free = free_samples},
                             graph,
                             g_memdup2(ranges, graph->inputs->len * sizeof *ranges),
                             count};
    return &synthetic->base;
}

Samples *synthetic_samples_for_ports(const Graph *graph) {
    g_autofree Range *ranges = g_new(Range, graph->inputs->len);
    for (guint i = 0; i < graph->inputs->len; i++)
        ranges[i] = (Range){graph_input(graph, i)->range_low, graph_input(graph, i)->range_high};
    Samples *samples = synthetic_samples_new(graph, ranges);
    samples->count += G_N_ELEMENTS(quiet_levels);
    return samples;
}
