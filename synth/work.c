#include "synth/work.h"

#include "base/process.h"

char *synth_read_file(const Synthesis *synthesis, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(synthesis->work, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? text : NULL;
}

json_t *synth_load_json(const Synthesis *synthesis, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(synthesis->work, name, NULL);
    json_error_t fault;
    json_t *json = json_load_file(path, 0, &fault);
    if (!json)
        (void)fail(error, "cannot read the tool's %s: %s", name, fault.text);
    return json;
}

bool synth_write_file(const Synthesis *synthesis, const char *name, const char *text,
                      GError **error) {
    g_autofree char *path = g_build_filename(synthesis->work, name, NULL);
    return g_file_set_contents(path, text, -1, error);
}

bool synth_run_script(const Synthesis *synthesis, const char *name, const char *script,
                      GError **error) {
    if (!synth_write_file(synthesis, name, script, error))
        return false;
    const char *arguments[] = {"yosys", "-q", "-q", name, NULL};
    g_autofree char *output = process_run(&(Process){.arguments = arguments,
                                                     .package = "yosys",
                                                     .folder = synthesis->work,
                                                     .progress = synthesis->options->progress},
                                          error);
    return output != NULL;
}
