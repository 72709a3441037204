#include "sim/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

struct Trace {
    const char *path;
    FILE *file;
    int reader;
    int writer; // our own, so that the pipe does not end before the bench has opened it
    int fault;  // the errno of the first write that failed
    GThread *thread;
};

// Reads to the end even after a fault, so that the bench never waits.
static void *copy_waveforms(void *context) {
    Trace *trace = context;
    char buffer[1 << 16];
    for (ssize_t count; (count = read(trace->reader, buffer, sizeof buffer)) > 0;)
        if (!trace->fault && fwrite(buffer, 1, count, trace->file) != (size_t)count)
            trace->fault = errno;
    return NULL;
}

Trace *trace_start(const char *bench_folder, const char *path, GError **error) {
    g_autofree char *pipe = g_build_filename(bench_folder, "trace.vcd", NULL);
    // Opened for both, a pipe does not wait for its other end.
    int writer = mkfifo(pipe, 0600) == 0 ? g_open(pipe, O_RDWR | O_CLOEXEC, 0) : -1;
    FILE *file = writer < 0 ? NULL : fopen(path, "wbe");
    if (!file) {
        (void)fail(error, "cannot write %s: %s", writer < 0 ? pipe : path, g_strerror(errno));
        if (writer >= 0)
            close(writer);
        return NULL;
    }
    Trace *trace = g_new(Trace, 1);
    *trace = (Trace){path, file, g_open(pipe, O_RDONLY | O_CLOEXEC, 0), .writer = writer};
    trace->thread = g_thread_new("trace", copy_waveforms, trace);
    return trace;
}

bool trace_finish(Trace *trace, GError **error) {
    close(trace->writer);
    g_thread_join(trace->thread);
    close(trace->reader);
    int fault = fclose(trace->file) == 0 || trace->fault ? trace->fault : errno;
    if (fault)
        (void)fail(error, "%s is cut short: %s", trace->path, g_strerror(fault));
    g_free(trace);
    return !fault;
}
