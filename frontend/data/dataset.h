// Users' data files as samples for a graph: .npy, .npz, ONNX tensors, CSV, images and folders.
#pragma once

#include "ir/samples.h"

typedef struct Preprocessing Preprocessing;
typedef struct Dataset Dataset;

// Checks shapes at once, and values as they are read. `graph` must outlive the result.
// `preprocessing` says how images are prepared, and may be NULL.
Dataset *dataset_open(const char *path, const Graph *graph, const Preprocessing *preprocessing,
                      GError **error);
void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

// At least one sample. Owned by the data set.
const Samples *dataset_samples(const Dataset *dataset);
