// What the driver has to do on the processor, beyond converting each value to or from its code.
#pragma once

#include "ir/graph.h"

#include <jansson.h>

// The `host_work` of a compile's JSON: an entry for each port whose order on the bus is not the
// model's.
json_t *host_work_list(const Graph *graph);
