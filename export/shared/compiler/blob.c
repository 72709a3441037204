#include "export/shared/compiler/blob.h"

#include "export/shared/compiler/weight_rows.h"
#include "export/shared/program/program.h"
#include "ir/ops/embedding.h"

#include <string.h>

struct Blob {
    const SharedEngine *engine;
    GByteArray *contents; // or NULL
    int64_t bytes;
    GHashTable *addresses; // int64_t *, by the GBytes that name an item
};

typedef enum { ITEM_WEIGHTS, ITEM_RECORDS, ITEM_TABLE, ITEM_PADS, ITEM_WIDE_PADS } ItemKind;

Blob *blob_new(const SharedEngine *engine, bool wants_contents) {
    Blob *blob = g_new(Blob, 1);
    *blob = (Blob){.engine = engine,
                   .contents = wants_contents ? g_byte_array_new() : NULL,
                   .addresses = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                      (GDestroyNotify)g_bytes_unref, g_free)};
    blob_add(blob, NULL, BLOB_DATA_OFFSET);
    return blob;
}

void blob_free(Blob *blob) {
    g_clear_pointer(&blob->contents, g_byte_array_unref);
    g_hash_table_unref(blob->addresses);
    g_free(blob);
}

int64_t blob_end(const Blob *blob) {
    return engine_blob_address(blob->engine) + blob->bytes;
}

GByteArray *blob_take(Blob *blob) {
    return g_steal_pointer(&blob->contents);
}

static uint8_t *contents_at(const Blob *blob, int64_t address) {
    return blob->contents->data + (address - engine_blob_address(blob->engine));
}

// NULL data gives zeros.
int64_t blob_add(Blob *blob, const uint8_t *data, int64_t bytes) {
    int64_t address = blob_end(blob);
    int64_t padded = ceil_div(bytes, DRAM_LINE_BYTES) * DRAM_LINE_BYTES;
    blob->bytes += padded;
    if (blob->contents) {
        g_byte_array_set_size(blob->contents, (guint)blob->bytes);
        memset(contents_at(blob, address), 0, padded);
        if (data)
            memcpy(contents_at(blob, address), data, bytes);
    }
    return address;
}

// Sets the item's address. True if the item is new, and the caller must fill in its contents. An
// item is known by its kind, its task, which may be NULL, and `details`.
static bool reserve(Blob *blob, ItemKind kind, const Task *task, const void *details,
                    size_t detail_bytes, int64_t bytes, int64_t *address) {
    GByteArray *name = g_byte_array_new();
    int owner = !task ? NONE : task->constants_of == NONE ? task->output_part : task->constants_of;
    const int identity[] = {kind, owner};
    g_byte_array_append(name, (const uint8_t *)identity, sizeof identity);
    if (details)
        g_byte_array_append(name, details, (guint)detail_bytes);
    g_autoptr(GBytes) key = g_byte_array_free_to_bytes(name);
    const int64_t *known = g_hash_table_lookup(blob->addresses, key);
    *address = known ? *known : blob_add(blob, NULL, bytes);
    if (!known)
        g_hash_table_insert(blob->addresses, g_bytes_ref(key), g_memdup2(address, sizeof *address));
    return !known && blob->contents;
}

int64_t blob_port_stride(const SharedEngine *engine, int64_t rows) {
    int64_t bytes = rows * engine_weight_row_bytes(engine) / engine->weight_ports;
    return ceil_div(bytes, DRAM_LINE_BYTES) * DRAM_LINE_BYTES;
}

int64_t blob_weights(Blob *blob, const Task *task, const Batch *batch) {
    const SharedEngine *engine = blob->engine;
    int64_t stride = blob_port_stride(engine, batch_weight_rows(task, engine, batch));
    int64_t address;
    if (reserve(blob, ITEM_WEIGHTS, task, batch, sizeof *batch, stride * engine->weight_ports,
                &address))
        fill_weight_rows(task, engine, batch, (int8_t *)contents_at(blob, address), stride);
    return address;
}

static void fill(Blob *blob, int64_t address, GBytes *taken) {
    memcpy(contents_at(blob, address), g_bytes_get_data(taken, NULL), g_bytes_get_size(taken));
    g_bytes_unref(taken);
}

int64_t blob_records(Blob *blob, const Task *task) {
    const SharedEngine *engine = blob->engine;
    int channels = (int)ceil_div(task->output.channels, engine->word_bytes) * engine->word_bytes;
    int64_t bytes = (int64_t)channels / engine->lanes * engine_record_row_bytes(engine);
    int64_t address;
    if (reserve(blob, ITEM_RECORDS, task, NULL, 0, bytes, &address))
        fill(blob, address,
             epilogue_records(&engine->epilogue, &task->epilogue, channels, engine->lanes,
                              engine->word_bytes));
    return address;
}

int64_t blob_table(Blob *blob, const Task *task) {
    int64_t bytes = (int64_t)sizeof(Code) * epilogue_table_entries(task->epilogue.lookup);
    int64_t address;
    if (reserve(blob, ITEM_TABLE, task, NULL, 0, bytes, &address))
        fill(blob, address, epilogue_table(task->epilogue.lookup));
    return address;
}

// Whole beats, so that all rows start in the same lane.
int64_t blob_embedding_stride(const SharedEngine *engine, const Node *node) {
    int64_t bytes = (int64_t)node->shape.channels * bits_planes(node->format.bits);
    return ceil_div(bytes, engine->dram.beat_bytes) * engine->dram.beat_bytes;
}

int64_t blob_embedding(Blob *blob, const Node *node) {
    const Embedding *embedding = node->params;
    int planes = bits_planes(node->format.bits);
    int64_t stride = blob_embedding_stride(blob->engine, node);
    int64_t address = blob_add(blob, NULL, embedding->rows * stride);
    const Code *code = embedding->codes;
    for (int64_t row = 0; blob->contents && row < embedding->rows; row++) {
        uint8_t *byte = contents_at(blob, address + row * stride);
        for (int c = 0; c < node->shape.channels; c++, code++)
            for (int plane = 0; plane < planes; plane++)
                *byte++ = (uint8_t)(*code >> (8 * plane));
    }
    return address;
}

int64_t blob_pads(Blob *blob, const Task *task) {
    int word_bytes = blob->engine->word_bytes, planes = bits_planes(task->input.bits);
    int64_t bytes = ceil_div(task->input.channels, word_bytes) * word_bytes * planes;
    g_autofree uint8_t *pixel = g_malloc0(bytes);
    for (int i = 0; task->pad_codes && i < task->input.channels * planes; i++)
        pixel[i] = (uint8_t)(task->pad_codes[i / planes] >> (i % planes * 8));
    int64_t address;
    if (reserve(blob, planes == 1 ? ITEM_PADS : ITEM_WIDE_PADS, NULL, pixel, bytes, bytes,
                &address))
        memcpy(contents_at(blob, address), pixel, bytes);
    return address;
}
