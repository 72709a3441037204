// Stand-ins for calibration data: patterns of every coarseness that span the range of each input.
#pragma once

#include "ir/range.h"
#include "ir/samples.h"

// `ranges` has one entry per input port, and must outlive the result.
Samples *synthetic_samples_new(const Graph *graph, const Range *ranges);
