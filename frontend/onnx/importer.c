#include "frontend/onnx/importer.h"

#include "ir/ops/operator.h"

#include <stdalign.h>
#include <stddef.h>

enum { LONGEST_QUOTE = 200 }; // bytes

// Rough costs in bytes, for the budget: malloc's own per block, and what a node and each of its
// channels will take in later stages.
enum { BLOCK_OVERHEAD = 24, NODE_OVERHEAD = 256, CHANNEL_OVERHEAD = 64 };

// A node takes dozens of small blocks. Millions of them, each from malloc, cost more per block the
// more there are, so they share slabs; but not where the address sanitizer should see their bounds.
#ifdef ONNX2HW_SANITIZE
enum { LARGEST_SHARED_BLOCK = 0 };
#else
enum { LARGEST_SHARED_BLOCK = 1 << 10 };
#endif
enum { SLAB_BYTES = 1 << 16 };

typedef struct {
    void *object;
    GDestroyNotify destroy;
} OwnedObject;

static void destroy_owned(void *owned) {
    ((OwnedObject *)owned)->destroy(((OwnedObject *)owned)->object);
}

Importer *importer_new(const ModelFile *file, const ImportOptions *options) {
    Importer *im = g_new0(Importer, 1);
    im->file = file;
    im->options = options;
    im->graph = graph_new();
    im->batch = 1;
    im->values = g_hash_table_new(g_str_hash, g_str_equal);
    im->initializers = g_hash_table_new(g_str_hash, g_str_equal);
    im->computed = g_hash_table_new(g_str_hash, g_str_equal);
    im->functions = g_hash_table_new(g_str_hash, g_str_equal);
    im->streams =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    im->external_files = g_hash_table_new(g_str_hash, g_str_equal);
    im->blocks = g_ptr_array_new_with_free_func(g_free);
    im->objects = g_array_new(FALSE, FALSE, sizeof(OwnedObject));
    g_array_set_clear_func(im->objects, destroy_owned);
    im->budget = file->budget;
    return im;
}

void importer_free(Importer *im) {
    g_clear_pointer(&im->graph, graph_free);
    g_hash_table_unref(im->values);
    g_hash_table_unref(im->initializers);
    g_hash_table_unref(im->computed);
    g_hash_table_unref(im->functions);
    g_hash_table_unref(im->streams);
    g_hash_table_unref(im->external_files);
    g_array_unref(im->objects);
    g_ptr_array_unref(im->blocks);
    g_free(im);
}

bool import_try(Importer *im, void (*step)(Importer *im, const void *subject),
                const void *subject) {
    im->reason = NULL;
    if (setjmp(im->escape))
        return false;
    step(im, subject);
    return true;
}

void refuse(Importer *im, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    im->reason = import_keep(im, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    longjmp(im->escape, 1);
}

void abandon(Importer *im) {
    longjmp(im->escape, 1);
}

void refuse_interacting_samples(Importer *im) {
    im->samples_interact = true;
    abandon(im);
}

void import_charge(Importer *im, int64_t bytes) {
    if (bytes > im->budget)
        refuse(im, "it is too large: the import would pass its memory limit; use a smaller input, "
                   "or store computed constants in the file");
    im->budget -= bytes;
}

void *import_alloc_for_graph(Importer *im, int64_t count, size_t size) {
    import_charge(im, count * (int64_t)size + BLOCK_OVERHEAD);
    return g_malloc0_n(MAX(count, 1), size);
}

void *import_keep(Importer *im, void *block) {
    g_ptr_array_add(im->blocks, block);
    return block;
}

void *import_own(Importer *im, void *object, GDestroyNotify destroy) {
    OwnedObject owned = {object, destroy};
    g_array_append_val(im->objects, owned);
    return object;
}

void *import_alloc(Importer *im, int64_t count, size_t size) {
    const size_t alignment = alignof(max_align_t);
    size_t bytes = (MAX(count, 1) * size + alignment - 1) / alignment * alignment;
    if (bytes > LARGEST_SHARED_BLOCK)
        return import_keep(im, import_alloc_for_graph(im, count, size));
    import_charge(im, (int64_t)bytes);
    if (bytes > im->slab_left) {
        im->slab = import_keep(im, g_malloc0(SLAB_BYTES));
        im->slab_left = SLAB_BYTES;
    }
    im->slab_left -= bytes;
    return im->slab + im->slab_left;
}

const char *import_text(Importer *im, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = import_keep(im, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    return text;
}

const char *quoted(Importer *im, const char *text) {
    g_autofree char *start = g_strndup(text_or_empty(text), LONGEST_QUOTE);
    g_autofree char *line = g_utf8_make_valid(start, -1);
    for (char *c = line; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = '?';
    return import_text(im, "'%s%s'", line, text && text[strlen(start)] ? "..." : "");
}

Node *import_add_node(Importer *im, const Operator *op, Shape shape, Node *const *inputs,
                      int input_count) {
    import_charge(im, NODE_OVERHEAD + (int64_t)shape.channels * CHANNEL_OVERHEAD +
                          (int64_t)strlen(im->step_name));
    g_autofree char *name = g_utf8_make_valid(im->step_name, -1);
    return graph_add(im->graph, op, name, shape, inputs, input_count, g_malloc0(op->params_size));
}
