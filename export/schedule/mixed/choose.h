// Finds the best design with a shared stage. docs/hardware.md ("Stages") describes the steps.
#pragma once

#include "export/schedule/mixed/mixture.h"

// Whether the options allow a shared stage, and the engine can build some layer of the graph.
bool mixture_is_allowed(const Graph *graph, const DesignOptions *options);

// The best mixture, compiled. `rival` is the all-dataflow design, or NULL. If that is as good, the
// result is NULL with no error.
Mixture *mixture_choose(MixContext *context, const Network *rival, Shortfall *shortfall,
                        GError **error);

// Whether mixture_choose would succeed. It is far quicker, and may miss a design that needs a head.
// `usage` may be NULL.
bool mixture_is_possible(const Graph *graph, const DesignOptions *options, Usage *usage);
