// Advice for models that cannot be imported.
#pragma once

#include "frontend/onnx/file/model_file.h"

// What to do about a node whose operator has no row.
const char *remedy_for(const Onnx__NodeProto *node);

// For a decoder that keeps the keys and values of earlier tokens.
#define GROWING_CACHE_REMEDY                                                                       \
    "a decoder's cache grows with each token, but hardware has fixed sizes; export the model "     \
    "without it (use_cache=False) for a fixed number of tokens, and run it anew for each token"
