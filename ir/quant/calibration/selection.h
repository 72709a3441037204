// Subsets of the calibration samples. A selection is itself a Samples, and copies no data.
#pragma once

#include "base/progress.h"
#include "ir/samples.h"

// The samples that differ from all before them, since a copy says nothing new and would make a
// held-out sample look familiar. Blank ones, with one value in all elements, are left out too; it
// fails if there are no others. A graph with state keeps all its frames, since a
// repeated one meets another state. `all` must outlive the result.
Samples *selection_of_distinct(const Samples *all, const Graph *graph, const Progress *progress,
                               GError **error);

// A quantization looks better on the samples that it was fitted to: with two of them, 55 dB can be
// 17 on other data. So a validation round first holds out one of each group of this many samples,
// fits the others, and measures on those held out.
enum { HOLD_OUT_GROUP = 4 };

// The two parts of a selection of at least HOLD_OUT_GROUP samples. Of very many, they take only
// some.
Samples *selection_to_fit(const Samples *selection);
Samples *selection_to_hold_out(const Samples *selection);

// The number that a sample of a selection has in the user's data.
int64_t selection_origin(const Samples *selection, int64_t sample);
