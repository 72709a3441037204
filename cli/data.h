// Users' data for commands that work on a design folder.
#pragma once

#include "frontend/data/dataset.h"

// Opens `path` for the design in `folder`, whose graph is `graph`. Images are prepared as they were
// for the compile.
Dataset *data_open_for_design(const char *path, const char *folder, const Graph *graph,
                              GError **error);
