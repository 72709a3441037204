// Spends what the frame interval leaves of the budget on latency.
#pragma once

#include "export/schedule/network.h"

// The network's choices with some layers made faster, or NULL if none is worth it.
GArray *hasten(const Network *network);
