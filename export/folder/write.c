// Writing a folder is a transaction. All that can run out of space happens in a staging folder
// inside it; what follows is only renames, which are undone if one fails. Staying inside the folder
// keeps the user's files where they are, and works where it is a mount point or the current one.
#include "export/folder.h"
#include "export/folder/disk.h"
#include "export/folder/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define STAGING_NAME ".onnx2hw-staging"

typedef struct {
    char *from, *to;
} Move;

typedef struct {
    const char *folder;
    char *staging;
    Manifest *earlier, *written;
    GArray *moves;        // Move, in order
    GPtrArray *made;      // the folders that were not there before, outermost first
    GPtrArray *set_aside; // the new paths of edited files
} Transaction;

static bool exists(const char *path) {
    GStatBuf status;
    return g_lstat(path, &status) == 0;
}

static bool make_folders(Transaction *job, const char *path, GError **error) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (!g_str_equal(parent, path) && !make_folders(job, parent, error))
        return false;
    if (g_mkdir(path, 0777) == 0) {
        g_ptr_array_add(job->made, g_strdup(path));
        return true;
    }
    const char *cause = errno == EEXIST ? "a file has that name" : g_strerror(errno);
    return g_file_test(path, G_FILE_TEST_IS_DIR) || // "a/" is there once "a" is made
           fail(error, "cannot make the folder %s: %s", path, cause);
}

static void add_move(Transaction *job, const char *from, const char *to) {
    g_array_append_vals(job->moves, &(Move){g_strdup(from), g_strdup(to)}, 1);
}

static void clear_move(void *move) {
    g_free(((Move *)move)->from);
    g_free(((Move *)move)->to);
}

static char *next_staged_path(const Transaction *job) {
    return g_strdup_printf("%s/%u", job->staging, job->moves->len);
}

static void plan_removal(Transaction *job, const char *path) {
    g_autofree char *staged = next_staged_path(job);
    add_move(job, path, staged);
}

static void plan_setting_aside(Transaction *job, const char *path) {
    char *aside = g_strconcat(path, ".edited", NULL);
    for (int number = 2; exists(aside); number++) {
        g_free(aside);
        aside = g_strdup_printf("%s.edited%d", path, number);
    }
    add_move(job, path, aside);
    g_ptr_array_add(job->set_aside, aside);
}

static bool plan_writing(Transaction *job, const char *path, GBytes *bytes, GError **error) {
    g_autofree char *staged = next_staged_path(job);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GError) cause = NULL;
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (!g_file_set_contents_full(staged, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                  0666, &cause))
        return fail(error, "cannot write %s, so the folder is left as it was: %s", path,
                    cause->message);
    add_move(job, staged, path);
    return make_folders(job, parent, error);
}

static bool plan_file(Transaction *job, const char *name, GBytes *bytes, GError **error) {
    g_autofree char *path = g_build_filename(job->folder, name, NULL);
    const char *earlier_hash = g_tree_lookup(job->earlier, name);
    char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    g_tree_insert(job->written, g_strdup(name), hash);
    if (file_has_hash(path, hash))
        return true;
    if (file_has_hash(path, earlier_hash))
        plan_removal(job, path);
    else if (exists(path) && earlier_hash)
        plan_setting_aside(job, path);
    else if (exists(path))
        return fail(error,
                    "%s is in the way, and onnx2hw did not write it; move it, or choose another "
                    "folder with -o",
                    path);
    return plan_writing(job, path, bytes, error);
}

// Deals with the earlier files that `written` lacks.
static void plan_earlier_files(Transaction *job, bool keeps_them) {
    for (GTreeNode *file = g_tree_node_first(job->earlier); file; file = g_tree_node_next(file)) {
        const char *name = g_tree_node_key(file), *hash = g_tree_node_value(file);
        g_autofree char *path = g_build_filename(job->folder, name, NULL);
        if (g_tree_lookup(job->written, name))
            continue;
        if (keeps_them)
            g_tree_insert(job->written, g_strdup(name), g_strdup(hash));
        else if (file_has_hash(path, hash))
            plan_removal(job, path);
    }
}

static bool plan_manifest(Transaction *job, GError **error) {
    g_autofree char *path = g_build_filename(job->folder, MANIFEST_NAME, NULL);
    g_autoptr(GBytes) earlier = manifest_text(job->earlier);
    g_autofree char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, earlier);
    if (g_tree_lookup(job->earlier, "design.json") && file_has_hash(path, hash))
        plan_removal(job, path);
    else if (exists(path))
        plan_setting_aside(job, path);
    g_autoptr(GBytes) written = manifest_text(job->written);
    return plan_writing(job, path, written, error);
}

static bool plan(Transaction *job, Files *files, bool is_update, GError **error) {
    remove_tree(job->staging); // of a run that was killed
    if (!make_folders(job, job->staging, error))
        return false;
    for (GTreeNode *file = g_tree_node_first(files); file; file = g_tree_node_next(file))
        if (!plan_file(job, g_tree_node_key(file), g_tree_node_value(file), error))
            return false;
    plan_earlier_files(job, is_update);
    return plan_manifest(job, error) && (!interrupt_is_pending() || fail(error, "interrupted"));
}

static bool commit(const Transaction *job, GError **error) {
    const Move *moves = (const Move *)job->moves->data;
    for (guint done = 0; done < job->moves->len; done++) {
        if (g_rename(moves[done].from, moves[done].to) == 0)
            continue;
        (void)fail(error, "cannot move %s to %s, so the folder is left as it was: %s",
                   moves[done].from, moves[done].to, g_strerror(errno));
        while (done--)
            (void)g_rename(moves[done].to, moves[done].from);
        return false;
    }
    return true;
}

static bool plan_and_commit(Transaction *job, Files *files, bool is_update, GError **error) {
    // Other commands may be adding their results to the same folder.
    int lock = g_open(job->folder, O_RDONLY | O_CLOEXEC, 0);
    flock(lock, LOCK_EX);
    job->earlier = manifest_read(job->folder);
    job->written = manifest_new();
    bool is_done = plan(job, files, is_update, error) && commit(job, error);
    remove_tree(job->staging);
    close(lock);
    g_tree_unref(job->earlier);
    g_tree_unref(job->written);
    return is_done;
}

static bool transact(Files *files, const char *path, bool is_update, GPtrArray *kept,
                     GError **error) {
    g_autofree char *staging = g_build_filename(path, STAGING_NAME, NULL);
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(Move));
    g_array_set_clear_func(moves, clear_move);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) set_aside = g_ptr_array_new_with_free_func(g_free);
    Transaction job = {path, staging, .moves = moves, .made = made, .set_aside = set_aside};

    interrupts_hold();
    bool is_done =
        make_folders(&job, path, error) && plan_and_commit(&job, files, is_update, error);
    for (guint i = made->len; !is_done && i--;)
        g_rmdir(g_ptr_array_index(made, i));
    interrupts_release();
    for (guint i = 0; is_done && i < set_aside->len; i++)
        g_ptr_array_add(kept, g_strdup(g_ptr_array_index(set_aside, i)));
    return is_done;
}

bool folder_write(Files *files, const char *path, GPtrArray *kept, GError **error) {
    return transact(files, path, false, kept, error);
}

bool folder_update(Files *files, const char *path, GPtrArray *kept, GError **error) {
    return transact(files, path, true, kept, error);
}
