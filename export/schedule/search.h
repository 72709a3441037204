// Finds the design for a problem. docs/hardware.md describes the steps.
#pragma once

#include "export/schedule/network.h"

// The first two settle the problem's DSP budget. `problem` must outlive the result.

Network *search_design(Problem *problem, Shortfall *shortfall, GError **error);

// Some design within the limits, found quickly, or NULL. If there is one, search_design succeeds.
Network *search_any_design(Problem *problem);

// These two are for a part of a design, whose limits the caller has set.

// The cheapest design that takes at most `cycles` per frame, or NULL if that does not fit.
Network *search_within(const Problem *problem, int64_t cycles);

// The cheapest design of all.
Network *search_slowest(Problem *problem, Shortfall *shortfall, GError **error);
