// Shares the device between a mixture's head and its engine, so that neither waits for the other.
#pragma once

#include "export/schedule/mixed/mixture.h"

// What the search minimizes: the price if there is a frame rate, and else the cycles per frame, or
// more where the latency is long. Infinite if the frame rate is missed.
double mixture_score(const MixContext *context, const Mixture *mixture);

// Chooses the head, if there is one, and the engine by estimates. False if nothing fits. It
// stops early if the score cannot come below `to_beat`, which may be infinite.
bool balance_by_estimates(const MixContext *context, Mixture *mixture, double to_beat);

// Goes on from there with the engine's real programs, and spends what is left on the head.
bool balance_by_programs(const MixContext *context, Mixture *mixture);
