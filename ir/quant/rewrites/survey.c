#include "ir/quant/rewrites/survey.h"

#include "base/integers.h"
#include "ir/quant/calibration/summary.h"
#include "ir/run/frame.h"

enum { MOST_SAMPLES = 32 };

void survey_free(Survey *survey) {
    for (guint id = 0; id < survey->count; id++)
        g_free(survey->channels[id]);
    g_free(survey->channels);
    g_free(survey);
}

static void add_sample(ChannelSurvey *channels, const Node *node, const float *values,
                       int64_t samples) {
    g_autofree Summary *summary = summary_new(node, values);
    for (int c = 0; c < node->shape.channels; c++) {
        Range seen = {-summary->extreme[LOW_SIDE][c], summary->extreme[HIGH_SIDE][c]};
        channels[c].seen = range_join(channels[c].seen, seen);
        channels[c].mean += summary->sum[c] / (double)(shape_pixels(node->shape) * samples);
    }
}

Survey *survey_new(const Graph *graph, const Samples *samples) {
    g_autoptr(Survey) survey = g_new(Survey, 1);
    *survey = (Survey){graph->nodes->len, g_new(ChannelSurvey *, graph->nodes->len)};
    for (guint id = 0; id < survey->count; id++) {
        int channels = graph_node(graph, id)->shape.channels;
        survey->channels[id] = g_new(ChannelSurvey, channels);
        for (int c = 0; c < channels; c++)
            survey->channels[id][c] = (ChannelSurvey){.seen = EMPTY_RANGE};
    }
    g_autoptr(PreparedGraph) prepared_graph = prepared_graph_new(graph, IN_FLOAT);
    int64_t stride = 1 + samples->count / MOST_SAMPLES;
    for (int64_t sample = 0; sample < samples->count; sample += stride) {
        g_autoptr(Frame) frame = frame_new(prepared_graph);
        if (!frame_load(frame, samples, sample, NULL))
            return NULL;
        for (guint id = 0; id < survey->count; id++) {
            frame_step(frame, graph_node(graph, id));
            add_sample(survey->channels[id], graph_node(graph, id), frame->values[id],
                       ceil_div(samples->count, stride));
        }
        frame_pass_state_on(frame);
    }
    return g_steal_pointer(&survey);
}

Range survey_range(const Survey *survey, const Node *node) {
    Range range = EMPTY_RANGE;
    for (int c = 0; c < node->shape.channels; c++)
        range = range_join(range, survey->channels[node->id][c].seen);
    return range;
}
