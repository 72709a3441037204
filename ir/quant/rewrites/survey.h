// A quick look at what each channel of the float graph holds on some of the samples, for the
// rewrites that come before calibration.
#pragma once

#include "base/range.h"
#include "ir/samples.h"

typedef struct {
    Range seen;
    double mean;
} ChannelSurvey;

// It goes by the nodes' ids, so it holds until the graph is reordered.
typedef struct {
    guint count;
    ChannelSurvey **channels; // [node id][channel]
} Survey;

// NULL if a sample cannot be read, which calibration will then report.
Survey *survey_new(const Graph *graph, const Samples *samples);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

// Over all channels.
Range survey_range(const Survey *survey, const Node *node);
