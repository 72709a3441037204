// Stand-ins for calibration data: patterns of every coarseness that span each input port's range.
#pragma once

#include "ir/samples.h"

Samples *synthetic_samples_new(const Graph *graph);
