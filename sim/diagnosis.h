// Says in words where a simulation went wrong.
#pragma once

#include "sim/log.h"

// Names the stream that holds up the design, from the states in the last cycle.
char *describe_deadlock(const Log *log);

// Names the layer, frame and element.
char *describe_difference(const Workspace *workspace, const Difference *difference);

// Names the layer of the shared stage, and the frame.
char *describe_wrong_sum(const Workspace *workspace, const WrongSum *sum);
