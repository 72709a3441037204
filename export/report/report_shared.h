// The sections of the report that only a design with a shared stage has.
#pragma once

#include "export/report/page.h"

// The stages, the shape of the engine, and the timeline of its layers.
void put_shared_stage(const Report *report);
