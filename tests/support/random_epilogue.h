// Random layers for the shared engine's epilogue, with inputs and the golden model's results.
#pragma once

#include "export/shared/epilogue/epilogue.h"

typedef struct {
    Graph *graph;
    Epilogue epilogue;
    int pixels;
    int64_t *sum_offsets;
    // All [pixel][channel]. `operands` is NULL if the layer reads none.
    int64_t *sums;
    Code *operands, *codes;
} RandomEpilogue;

// Each of the three steps is there or not, with random constants.
RandomEpilogue random_epilogue(GRand *rand, int pixels);
void random_epilogue_clear(RandomEpilogue *layer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RandomEpilogue, random_epilogue_clear)
