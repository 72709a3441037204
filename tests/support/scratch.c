#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <glib.h>
#include <stdio.h>

char *scratch_new(void) {
    char *path = g_dir_make_tmp("onnx2hw-test-XXXXXX", NULL);
    cr_assert_not_null(path);
    return path;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    return remove(path);
}

void scratch_remove(char *path) {
    cr_assert_eq(nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
    g_free(path);
}
