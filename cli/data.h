// Users' data as the commands meet it.
#pragma once

#include "frontend/data/dataset.h"
#include "frontend/recipe.h"

// The file in a design folder that holds its DataRules.
#define DATA_RULES_FILE "preprocessing.json"

bool data_rules_read(const char *folder, DataRules *rules, GError **error);

// Opens `path` for the design in `folder`, whose graph is `graph`. Images are prepared as they were
// for the compile.
Dataset *data_open_for_design(const char *path, const char *folder, const Graph *graph,
                              GError **error);

// Tells the user if a model of float inputs is about to get pixels as they are.
void data_note_raw_pixels(const Dataset *dataset, const Graph *graph, const Recipe *recipe);

// Reads the labels of `samples` samples of the graph's first output from a file.
bool data_read_labels(const char *path, const Graph *graph, int64_t samples, Scoring scoring,
                      Labels *labels, GError **error);
