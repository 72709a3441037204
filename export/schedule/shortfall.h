// Says what keeps a design from being faster, or from being built.
#pragma once

#include "export/schedule/network.h"

// In a few words, such as "DSPs" or "input port 'x'".
char *shortfall_speed_limit(const Network *network);

// "input port 'x'" or "output port 'y'" if no layer is slower than that port; else NULL.
char *shortfall_slowest_port(const Network *network);

// The same for a port that takes `cycles` per frame.
char *shortfall_port_taking(const Problem *problem, int stream_bits, int64_t cycles);

// Each of these fills in `shortfall`, sets the error to the cause, and returns false.

// `smallest` is the smallest design, which exceeds the limits.
bool shortfall_of_resources(const Network *smallest, Shortfall *shortfall, GError **error);
// `fastest` is the fastest design within the limits, which misses the frame rate.
bool shortfall_of_speed(const Network *fastest, Shortfall *shortfall, GError **error);
// The same for any design that takes `cycles` per frame. `limit` is as from shortfall_speed_limit.
bool shortfall_of_rate(const DesignOptions *options, int64_t cycles, const char *limit,
                       Shortfall *shortfall, GError **error);
bool shortfall_of_dsps(const Problem *problem, double needed, Shortfall *shortfall, GError **error);
// Some layer has no plan that agrees with its pin.
bool shortfall_of_pins(const Problem *problem, Shortfall *shortfall, GError **error);
