// The parts of a transformer, for the operators that stand for several of them at once.
#pragma once

#include "frontend/onnx/values/value.h"

// Between batch x tokens x (heads * size) and batch x heads x tokens x size.
const Value *split_heads(Importer *im, const Value *x, int64_t heads);
const Value *merge_heads(Importer *im, const Value *x);

typedef struct {
    // Each is batch x heads x tokens x size. Keys and values may have fewer heads than the queries,
    // and each of those then serves a group of neighbouring ones.
    const Value *queries, *keys, *values;
    // Each is NULL, or broadcasts to batch x heads x queries x keys.
    const Value *bias;    // added to the scores
    const Value *visible; // 1 for the keys that a query may see, and 0 for the others
    double scale;         // of the scores; 0 means 1 / sqrt(size)
    double softcap;       // if positive, scores become softcap * tanh(score / softcap)
} Attention;

// The steps of scaled dot-product attention, each batch x heads x queries x keys but for the last.
typedef struct {
    const Value *scores, *capped, *masked, *weights;
    const Value *result; // batch x heads x queries x size
} AttentionSteps;

AttentionSteps attend(Importer *im, const Attention *attention);

// The `bias` that has the effect of `visible`.
const Value *hiding_bias(Importer *im, const Value *visible);

// A constant for `visible`, queries x keys. Query i sees the keys from i + first to i + last.
const Value *band_mask(Importer *im, int64_t queries, int64_t keys, int64_t first, int64_t last);

// Turns pairs of elements along the last axis of `x` by angles. `cosines` and `sines` have one
// entry for each pair on their last axis, and their other axes broadcast to those of `x`. A pair is
// two neighbours if `is_interleaved`, and else an element of each half. Elements beyond the pairs
// stay as they are.
const Value *rotate_pairs(Importer *im, const Value *x, const Value *cosines, const Value *sines,
                          bool is_interleaved);
