// The parameters and the cost of o2h_compute.
#pragma once

#include "export/shared/engine/engine.h"

// Sets the parameters of o2h_compute_declare.svh and those of the epilogue, and adds the cost of
// both.
void compute_describe(const SharedEngine *engine, Instance *instance);
