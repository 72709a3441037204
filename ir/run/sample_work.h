// Work on many samples, on all cores, with results that do not depend on the number of threads.
#pragma once

#include "base/error.h"
#include "base/progress.h"
#include "ir/graph.h"

// `run` is called for each sample, from any thread. `merge`, if there is one, then gets each
// `result` in the order of the samples, from one thread, and takes it over.
typedef struct {
    bool (*run)(void *context, int64_t sample, void **result, GError **error);
    void (*merge)(void *context, void *result);
    void *context;
    const char *task; // as progress reports name it
    const Progress *progress;
    const Graph *graph; // that `run` runs, or NULL. If it has state, the samples take turns.
} SampleWork;

// The error is that of the first sample that fails.
bool for_each_sample(const SampleWork *work, int64_t count, GError **error);
