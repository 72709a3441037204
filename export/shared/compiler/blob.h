// The data of a blob: weights, records, tables and constant tensors, each of them once.
#pragma once

#include "export/shared/planning/batches.h"

typedef struct Blob Blob;

// Without contents it only gives out addresses, which is enough to time a program.
Blob *blob_new(const SharedEngine *engine, bool wants_contents);
void blob_free(Blob *blob);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blob, blob_free)

// These return an address in DRAM, a multiple of DRAM_LINE_BYTES.

int64_t blob_add(Blob *blob, const uint8_t *data, int64_t bytes);

// The share of each weight port, blob_port_stride apart.
int64_t blob_weights(Blob *blob, const Task *task, const Batch *batch);

// The rows for all output chunks.
int64_t blob_records(Blob *blob, const Task *task);

int64_t blob_table(Blob *blob, const Task *task);

// The plain form of a pixel of padding, in whole chunks.
int64_t blob_pads(Blob *blob, const Task *task);

// The rows of an embedding's table in their plain form, blob_embedding_stride apart.
int64_t blob_embedding(Blob *blob, const Node *node);

int64_t blob_embedding_stride(const SharedEngine *engine, const Node *node);
int64_t blob_port_stride(const SharedEngine *engine, int64_t rows);

// The address behind all that it has so far.
int64_t blob_end(const Blob *blob);

// Hands over the contents, which start with room for the tracks' headers.
GByteArray *blob_take(Blob *blob);
