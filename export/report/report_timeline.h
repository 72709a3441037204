// The report's timeline of the shared stage.
#pragma once

#include "export/report/page.h"

// A row for each layer, below charts of the use of the array and of the DRAM.
void put_timeline(const Report *report);
