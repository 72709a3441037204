// Data for a graph's inputs, read one sample at a time so that memory does not grow with it.
#pragma once

#include "ir/graph.h"

typedef struct Samples Samples;

// Implementations put this first in their own struct.
struct Samples {
    int64_t count;
    // Fills `values` with input `port` of one sample, in the model's own layout and units.
    // May be called from several threads at once.
    bool (*read)(const Samples *samples, int64_t sample, int port, float *values, GError **error);
    void (*free)(Samples *samples);
    // For a graph with state, the samples are consecutive frames of one stream. If they are only
    // some of its frames, this sets `*stream` to all of them and returns the sample's place there.
    int64_t (*locate)(const Samples *samples, int64_t sample, const Samples **stream);
};

static inline void samples_free(Samples *samples) {
    if (samples)
        samples->free(samples);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Samples, samples_free)
