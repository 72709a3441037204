// Finds the fastest design within all limits, or the cheapest that reaches a frame rate.
#pragma once

#include "export/schedule/network.h"

// The result is sized and described with its contents. It points to `problem`, whose DSP limit is
// settled here if the options leave it open.
Network *search_design(Problem *problem, GError **error);
