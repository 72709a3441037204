// Moves a final DepthToSpace from the driver into the hardware, where that costs no speed.
#pragma once

#include "api/pipeline/pipeline.h"

// The compilation has a design. If one that also puts such outputs into rows fits and is as fast,
// it takes its place, and the graph and the account gain the nodes that do so.
void prefer_outputs_in_rows(Compilation *compilation);
