// The sizes of a tensor's axes.
#pragma once

#include <glib.h>
#include <stdint.h>

static inline int64_t dims_product(const int64_t *dims, int rank) {
    int64_t product = 1;
    for (int axis = 0; axis < rank; axis++)
        product *= dims[axis];
    return product;
}

// "3x224x224"
static inline char *dims_text(const int64_t *dims, int rank) {
    GString *text = g_string_new(rank ? "" : "1");
    for (int axis = 0; axis < rank; axis++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, axis ? "x" : "", dims[axis]);
    return g_string_free(text, FALSE);
}
