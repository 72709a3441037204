// The parameters, the cost and the timing of o2h_epilogue.
#pragma once

#include "export/shared/engine/engine.h"

// Cycles from a record row's number to its sums.
enum { EPILOGUE_LEAD = 3 };

// Cycles from the sums to their operands, and to their codes.
int epilogue_operand_delay(const SharedEngine *engine);
int epilogue_latency(const SharedEngine *engine);

// Sets the parameters of hw/parameters/o2h_epilogue_declare.svh, and adds the cost of all lanes.
void epilogue_describe(const SharedEngine *engine, Instance *instance);
