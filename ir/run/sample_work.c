#include "ir/run/sample_work.h"

#include "ir/loops.h"

#include <omp.h>

// Samples per thread in a batch. Threads meet only between batches. Results that are to be merged
// wait in memory until then, so their batches are short.
enum { SHORT_BATCH = 16, LONG_BATCH = 256 };

typedef struct {
    void *result;
    GError *error;
    bool ok;
} SampleOutcome;

static SampleOutcome run_sample(const SampleWork *work, int64_t sample) {
    SampleOutcome outcome = {0};
    outcome.ok = progress_check(work->progress, &outcome.error) &&
                 work->run(work->context, sample, &outcome.result, &outcome.error);
    return outcome;
}

static void run_batch(const SampleWork *work, int64_t first, int64_t size, int64_t count,
                      SampleOutcome *outcomes) {
    if (size == 1) { // leaves the threads to its convolutions
        outcomes[0] = run_sample(work, first);
        return;
    }
#pragma omp parallel for schedule(dynamic)
    for (int64_t i = 0; i < size; i++) {
        outcomes[i] = run_sample(work, first + i);
        if (omp_get_thread_num() == 0)
            progress_report(work->progress, work->task, first + i, count);
    }
}

bool for_each_sample(const SampleWork *work, int64_t count, GError **error) {
    int64_t batch = (int64_t)omp_get_max_threads() * (work->merge ? SHORT_BATCH : LONG_BATCH);
    bool takes_turns = work->graph && graph_has_state(work->graph);
    if (takes_turns)
        batch = 1;
    g_autofree SampleOutcome *outcomes = g_new(SampleOutcome, batch);
    bool ok = true;
    for (int64_t first = 0; ok && first < count; first += batch) {
        int64_t size = MIN(batch, count - first);
        run_batch(work, first, size, count, outcomes);
        if (takes_turns)
            progress_report(work->progress, work->task, first, count);
        for (int64_t i = 0; i < size; i++) {
            if (outcomes[i].ok && work->merge)
                work->merge(work->context, outcomes[i].result);
            if (ok && !outcomes[i].ok)
                g_propagate_error(error, g_steal_pointer(&outcomes[i].error));
            g_clear_error(&outcomes[i].error);
            ok &= outcomes[i].ok;
        }
    }
    progress_report(work->progress, work->task, count, count);
    return ok;
}
