// Changes of options that turn a refused design into one that is built. Each has been tried.
#pragma once

#include "export/schedule/options.h"

// Whether design_new would succeed. It is far quicker, and may miss a design that barely fits.
bool advice_is_possible(const Graph *graph, const DesignOptions *options);

// Appends to `remedies` each way to build the design for the same device, as options to give, such
// as "--dsps 40 --loadable-weights".
void advice_on_options(const Graph *graph, const DesignOptions *options, const Shortfall *shortfall,
                       GPtrArray *remedies);

// The built-in devices that would do, as in "xc7z045, xck26 (with --loadable-weights)", or NULL.
// With `may_lift_limits` the brackets may also raise the user's own limits, such as --memory.
char *advice_on_devices(const Graph *graph, const DesignOptions *options, bool may_lift_limits);

// The built-in boards that would do with their DRAM, as in "kv260, zcu104", or NULL.
char *advice_on_boards(const Graph *graph, const DesignOptions *options);
