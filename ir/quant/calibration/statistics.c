// Two passes over the samples: the first finds each channel's mean and extremes, and the second
// counts how the values are spread between them, in the histograms from which ranges.c chooses its
// margins.
#include "ir/quant/calibration/statistics.h"

#include "ir/finish.h"
#include "ir/quant/calibration/quiet_channels.h"
#include "ir/quant/calibration/synthetic.h"
#include "ir/quant/calibration/unseen_rows.h"
#include "ir/quant/calibration/variations.h"
#include "ir/run/frame.h"
#include "ir/run/sample_work.h"

enum { FEW_SAMPLES = 32 }; // up to here, made-up patterns supplement them

typedef struct {
    const QuantState *state;
    const PreparedGraph *prepared_graph;
    const Samples *samples;
    GPtrArray *statistics; // by node id
    bool counts_tails;     // the second pass
} RangeSurvey;

// Bins are numbered through the low side and then the high side. One more takes values that the
// clamp moves away from the mean, which no range could clip.
enum { UNUSED_BIN = SIDES * TAIL_BINS };

// The bin of each value of a pixel. `per_low` and `per_high` are bins per unit of distance from the
// mean. Returns how many values lie inside the clamp.
VECTORIZED static int find_bins(const float *restrict values, int channels, float low, float high,
                                const float *restrict mean, const float *restrict per_low,
                                const float *restrict per_high, int *restrict bins) {
    int unclamped = 0;
    for (int c = 0; c < channels; c++) {
        float value = values[c] < low ? low : values[c];
        value = value > high ? high : value;
        float distance = value - mean[c];
        float below = -distance * per_low[c], above = distance * per_high[c];
        float bin = below > above ? below : above;
        int index = (int)(bin < TAIL_BINS - 1 ? bin : TAIL_BINS - 1) + (distance > 0) * TAIL_BINS;
        bool is_clamped = value != values[c];
        bool is_safe = is_clamped & ((values[c] > value) != (distance > 0));
        bins[c] = is_safe ? UNUSED_BIN : index;
        unclamped += !is_clamped;
    }
    return unclamped;
}

// Adds one sample to the histograms. If `holds_out`, a sample that set a channel's extreme is
// measured against the runner-up.
static void count_tails(Statistics *statistics, const Node *node, const float *values,
                        const Summary *summary, bool holds_out) {
    int64_t channels = node->shape.channels;
    g_autofree float *mean = g_new(float, (1 + SIDES) * channels);
    float *per_reach[SIDES] = {mean + channels, mean + 2 * channels};
    for (int c = 0; c < channels; c++) {
        const ChannelStatistics *channel = &statistics->channels[c];
        mean[c] = (float)channel->mean;
        for (int side = 0; side < SIDES; side++) {
            bool set_extreme = holds_out && summary->extreme[side][c] == channel->extreme[side];
            double others = set_extreme ? channel->runner_up[side] : channel->extreme[side];
            per_reach[side][c] = (float)(BINS_PER_REACH / reach_to(statistics, c, side, others));
        }
    }
    g_autofree int *bins = g_new(int, channels);
    // Neighbours often share a bin. Separate counters let the processor overlap their increments.
    enum { TALLIES = 4 };
    int32_t counts[UNUSED_BIN + 1][TALLIES] = {0};
    int64_t unclamped = 0;
    for (int64_t at = 0; at < shape_size(node->shape); at += channels) {
        unclamped += find_bins(values + at, (int)channels, node->low, node->high, mean,
                               per_reach[LOW_SIDE], per_reach[HIGH_SIDE], bins);
        for (unsigned c = 0; c < channels; c++)
            counts[bins[c]][c % TALLIES]++;
    }
#pragma omp critical(tails)
    {
        statistics->unclamped += unclamped;
        for (int bin = 0; bin < UNUSED_BIN; bin++)
            for (int tally = 0; tally < TALLIES; tally++)
                statistics->tails[bin / TAIL_BINS][bin % TAIL_BINS] += counts[bin][tally];
    }
}

static bool survey_sample(void *context, int64_t sample, void **result, GError **error) {
    const RangeSurvey *survey = context;
    const Graph *graph = survey->state->graph;
    g_autoptr(Frame) frame = frame_new(survey->prepared_graph);
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(summaries, (int)graph->nodes->len);
    if (!frame_load(frame, survey->samples, sample, error))
        return false;
    bool holds_out = survey->samples->count > 1 && survey->state->options->clipping == CLIP_DEFAULT;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        Statistics *statistics = survey->statistics->pdata[id];
        frame_compute(frame, node);
        if (statistics) {
            Summary *summary = summary_new(node, frame->values[id]);
            summaries->pdata[id] = summary;
            if (!summary_check(summary, survey->state, node, sample, error))
                return false;
            if (survey->counts_tails)
                count_tails(statistics, node, frame->values[id], summary, holds_out);
        }
        finish_result(node, frame->values[id]);
        frame_release(frame, node);
    }
    frame_pass_state_on(frame);
    if (!survey->counts_tails)
        *result = g_steal_pointer(&summaries);
    return true;
}

static void merge_summaries(void *context, void *result) {
    const RangeSurvey *survey = context;
    g_autoptr(GPtrArray) summaries = result;
    for (guint id = 0; id < summaries->len; id++) {
        const Summary *summary = summaries->pdata[id];
        Statistics *statistics = survey->statistics->pdata[id];
        Shape shape = graph_node(survey->state->graph, id)->shape;
        for (int c = 0; summary && c < shape.channels; c++) {
            ChannelStatistics *channel = &statistics->channels[c];
            channel->mean +=
                summary->sum[c] / (double)(shape_pixels(shape) * survey->samples->count);
            for (int side = 0; side < SIDES; side++) {
                double extreme = summary->extreme[side][c];
                channel->runner_up[side] =
                    fmax(channel->runner_up[side], fmin(channel->extreme[side], extreme));
                channel->extreme[side] = fmax(channel->extreme[side], extreme);
            }
        }
    }
}

static Statistics *statistics_new(int channels) {
    Statistics *statistics = g_malloc0(sizeof *statistics + channels * sizeof(ChannelStatistics));
    for (int c = 0; c < channels; c++)
        statistics->channels[c] = (ChannelStatistics){.extreme = {-INFINITY, -INFINITY},
                                                      .runner_up = {-INFINITY, -INFINITY},
                                                      .varied = EMPTY_RANGE};
    return statistics;
}

// Means and extremes, by node id; NULL where the format is not free.
static GPtrArray *find_extremes(RangeSurvey survey, GError **error) {
    const QuantState *state = survey.state;
    g_autoptr(GPtrArray) statistics = g_ptr_array_new_with_free_func(g_free);
    survey.statistics = statistics;
    for (guint id = 0; id < state->graph->nodes->len; id++) {
        const Node *node = graph_node(state->graph, id);
        g_ptr_array_add(statistics,
                        quant_is_free(state, node) ? statistics_new(node->shape.channels) : NULL);
    }
    SampleWork work = {survey_sample, merge_summaries,          &survey,
                       "calibrating", state->options->progress, state->graph};
    if (!for_each_sample(&work, survey.samples->count, error))
        return NULL;
    return g_steal_pointer(&statistics);
}

// A few samples leave channels quiet that other data excites: those for colours that the images
// lack, say. Made-up patterns find them, unless the model cannot be evaluated on those.
static void reserve_for_unseen_inputs(RangeSurvey survey) {
    const Graph *graph = survey.state->graph;
    g_autofree Range *ranges = g_new(Range, graph->inputs->len);
    for (guint i = 0; i < graph->inputs->len; i++) {
        const Port *port = graph_input(graph, i);
        const Statistics *seen = survey.statistics->pdata[port->node->id];
        ranges[i] = seen ? tensor_extremes(seen, port->node->shape.channels)
                         : (Range){port->range_low, port->range_high};
    }
    // The patterns count in full up to six samples, and then fade as a standard error does.
    double weight = fmin(sqrt(6.0 / (double)survey.samples->count), 1);
    g_autoptr(Samples) synthetic = synthetic_samples_new(graph, ranges);
    survey.samples = synthetic;
    g_autoptr(GPtrArray) patterns = find_extremes(survey, NULL);
    for (guint id = 0; patterns && id < graph->nodes->len; id++)
        if (patterns->pdata[id] && graph_node(graph, id)->input_count > 0)
            reserve_by_patterns(survey.statistics->pdata[id], patterns->pdata[id],
                                graph_node(graph, id)->shape.channels, weight);
}

// Widens each channel's `varied` range (variations.h), unless the model cannot be evaluated on the
// variations. They may be NULL, and are freed.
static void cover_variations(RangeSurvey survey, Samples *owned) {
    const Graph *graph = survey.state->graph;
    g_autoptr(Samples) variations = owned;
    survey.samples = variations;
    g_autoptr(GPtrArray) varied = variations ? find_extremes(survey, NULL) : NULL;
    for (guint id = 0; varied && id < graph->nodes->len; id++) {
        Statistics *statistics = survey.statistics->pdata[id];
        for (int c = 0; statistics && c < graph_node(graph, id)->shape.channels; c++)
            statistics->channels[c].varied =
                range_join(statistics->channels[c].varied, channel_extremes(varied->pdata[id], c));
    }
}

bool quant_gather_statistics(QuantState *state, GError **error) {
    const Samples *samples = state->samples;
    const Graph *graph = state->graph;
    const QuantizeOptions *options = state->options;
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(graph, IN_FLOAT);
    RangeSurvey survey = {.state = state, .prepared_graph = prepared_graph, .samples = samples};
    g_autoptr(GPtrArray) all = find_extremes(survey, error);
    if (!all)
        return false;
    survey.statistics = all;
    g_ptr_array_set_free_func(all, NULL); // the tensors take the statistics over
    for (guint id = 0; id < graph->nodes->len; id++) {
        g_free(state->tensors[id].statistics);
        state->tensors[id].statistics = all->pdata[id];
        if (all->pdata[id])
            reserve_least_reach(state, graph_node(graph, id));
    }
    if (!state->calibration)
        return true;
    cover_variations(survey, variations_new(state));
    cover_variations(survey, unseen_rows_new(state));
    if (options->clipping == CLIP_NONE)
        return true;
    if (options->clipping == CLIP_DEFAULT && samples->count <= FEW_SAMPLES)
        reserve_for_unseen_inputs(survey);
    for (guint id = 0; options->clipping == CLIP_DEFAULT && id < graph->nodes->len; id++)
        if (state->tensors[id].statistics && graph_node(graph, id)->input_count > 0)
            reserve_by_sensitivity(state, graph_node(graph, id));
    survey.counts_tails = true;
    return for_each_sample(
        &(SampleWork){survey_sample, NULL, &survey, "choosing ranges", options->progress, graph},
        samples->count, error);
}
