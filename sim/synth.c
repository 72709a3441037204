// Yosys keeps each unit of the core as a module, flattened inside, so that one run gives the counts
// of every layer. Multipliers that take DSPs stay modules too, and so are mapped only once.
#include "sim/synth.h"

#include "export/json_fields.h"
#include "sim/process.h"
#include "sim/synth_cells.h"
#include "sim/synth_route.h"

#include <gio/gio.h>

typedef struct {
    const Folder *folder;
    const Family *family;
    const SynthOptions *options;
    bool routes;
    const char *work;
} Job;

static char *write_script(const Job *job, char **sources) {
    const char *name = job->folder->name;
    GString *script = g_string_new("read_verilog -sv -defer");
    for (char **source = sources; *source; source++)
        g_string_append_printf(script, " design/rtl/%s", *source);
    // Few parts have the pins for a design, so it is routed behind shift registers.
    g_autofree char *top = g_strconcat(name, job->routes ? "_pins" : "", NULL);
    if (job->routes)
        g_string_append_printf(script, " design/syn/%s.v", top);
    g_string_append_printf(script, "\nhierarchy -check -top %s\nproc\n", top);
    g_string_append_printf(script, "setattr -mod -set keep_hierarchy 1 *%s_multiply*/t:$mul %%m\n",
                           name);
    g_string_append_printf(script, "setattr -mod -set keep_hierarchy 1 %s *%s_core*\n", name, name);
    g_string_append_printf(script, "setattr -set keep_hierarchy 1 *%s_core*/c:u*\n", name);
    // The last step of the Lattice flows only renames nets, which is slow and hides the real names.
    g_string_append_printf(script, "flatten\n%s -top %s -run :check\nblackbox =A:whitebox\n",
                           job->family->synthesis, top);
    g_string_append_printf(script, "tee -q -o cells.json stat -json -top %s\n", top);
    g_string_append_printf(script, "json -o units.json *%s_core*/c:u*\n", name);
    if (job->options->netlist)
        g_string_append(script, "write_verilog -noattr netlist.v\n");
    if (job->routes)
        g_string_append(script,
                        "setattr -mod -unset keep_hierarchy\nsetattr -unset keep_hierarchy\n"
                        "flatten\nopt_clean -purge\nwrite_json " ROUTE_NETLIST "\n");
    return g_string_free(script, FALSE);
}

// The script reaches the design through a link, so no path of the user's appears in it.
static bool run_yosys(const Job *job, GError **error) {
    g_auto(GStrv) sources = folder_sources(job->folder, "rtl", error);
    if (!sources)
        return false;
    g_autofree char *script = write_script(job, sources);
    g_autofree char *script_path = g_build_filename(job->work, "synth.ys", NULL);
    g_autofree char *target = g_canonicalize_filename(job->folder->path, NULL);
    g_autoptr(GFile) link = g_file_new_build_filename(job->work, "design", NULL);
    if (!g_file_make_symbolic_link(link, target, NULL, error) ||
        !g_file_set_contents(script_path, script, -1, error))
        return false;
    const char *arguments[] = {"yosys", "-q", "-q", "synth.ys", NULL};
    g_autofree char *output = process_run(
        &(Process){.arguments = arguments, .package = "yosys", .folder = job->work}, error);
    return output != NULL;
}

static bool copy_netlist(const Job *job, GError **error) {
    g_autofree char *path = g_build_filename(job->work, "netlist.v", NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file && g_file_set_contents(job->options->netlist, g_mapped_file_get_contents(file),
                                       (gssize)g_mapped_file_get_length(file), error);
}

static const char *const resource_keys[] = {"dsps", "luts", "ffs", "ram_blocks",
                                            "large_ram_blocks"};

// Measured counts, with the schedule's beside them.
static json_t *compared(Resources measured, const json_t *scheduled) {
    json_t *estimate = json_object(), *object = resources_put(json_object(), measured);
    for (size_t i = 0; i < G_N_ELEMENTS(resource_keys); i++)
        json_object_set(estimate, resource_keys[i], json_object_get(scheduled, resource_keys[i]));
    json_object_set_new(object, "estimate", estimate);
    return object;
}

static json_t *count_layers(const json_t *schedule, const json_t *statistics, const json_t *units) {
    const json_t *layers = json_object_get(schedule, "layers"), *entry;
    const json_t *core =
        json_object_iter_value(json_object_iter(json_object_get(units, "modules")));
    g_autofree Resources *counts = g_new0(Resources, json_array_size(layers));
    size_t index;
    json_array_foreach(json_object_get(schedule, "units"), index, entry) {
        const char *instance = json_string_value(json_object_get(entry, "instance"));
        const json_t *cell = json_object_get(json_object_get(core, "cells"), instance);
        const char *module = json_string_value(json_object_get(cell, "type"));
        size_t layer = (size_t)json_integer_value(json_object_get(entry, "layer"));
        if (module && layer < json_array_size(layers))
            counts[layer] = resources_add(counts[layer], synth_count(statistics, module));
    }
    json_t *result = json_array();
    json_array_foreach(layers, index, entry) {
        json_t *layer = compared(counts[index], entry);
        json_object_set(layer, "name", json_object_get(entry, "name"));
        json_object_set(layer, "template", json_object_get(entry, "template"));
        json_array_append_new(result, layer);
    }
    return result;
}

static json_t *read_counts(const Job *job, GError **error) {
    g_autofree char *path = g_build_filename(job->work, "cells.json", NULL);
    json_auto_t *statistics = synth_load_statistics(path, error);
    json_auto_t *units = statistics ? work_file_load(job->work, "units.json", error) : NULL;
    if (!units)
        return NULL;
    const json_t *schedule = job->folder->schedule;
    json_t *findings = compared(synth_count(statistics, job->folder->name), schedule);
    json_object_set(findings, "tool", json_object_get(units, "creator"));
    json_object_set(findings, "device", json_object_get(schedule, "device"));
    json_object_set(findings, "capacity", json_object_get(schedule, "capacity"));
    json_object_set(findings, "clock_mhz", json_object_get(schedule, "clock_mhz"));
    json_object_set_new(findings, "layers", count_layers(schedule, statistics, units));
    return findings;
}

static bool check_fit(const json_t *findings, GError **error) {
    static const char *const words[] = {"DSPs", "LUTs", "flip-flops", "RAM blocks",
                                        "large RAM blocks"};
    const json_t *capacity = json_object_get(findings, "capacity");
    g_autoptr(GString) shortages = g_string_new("");
    for (size_t i = 0; capacity && i < G_N_ELEMENTS(resource_keys); i++) {
        double used = field_number(findings, resource_keys[i]);
        double available = field_number(capacity, resource_keys[i]);
        if (used > available)
            g_string_append_printf(shortages, "%s%.10g %s of %.10g", shortages->len ? ", " : "",
                                   used, words[i], available);
    }
    return shortages->len == 0 || fail(error,
                                       "the design does not fit its device: it takes %s; compile "
                                       "it with fewer --dsps or --bits, or for a larger --device",
                                       shortages->str);
}

static const Family *synthesizable_family(const Folder *folder, GError **error) {
    const char *name = json_string_value(json_object_get(folder->schedule, "family"));
    const Family *family = name ? family_find(name) : NULL;
    if (family && family->synthesis)
        return family;
    (void)fail(error,
               "Yosys cannot synthesize for the family of this design's device, so its figures are "
               "estimates only; use the vendor's script in %s/syn",
               folder->path);
    return NULL;
}

json_t *synth_run(const Folder *folder, const SynthOptions *options, GError **error) {
    const Family *family = synthesizable_family(folder, error);
    g_autoptr(WorkFolder) work = family ? work_folder_new(error) : NULL;
    if (!work)
        return NULL;
    Job job = {folder, family, options, options->route && route_is_possible(family), work};
    if (job.routes && !route_check(family, options, error))
        return NULL;
    if (!run_yosys(&job, error) || (options->netlist && !copy_netlist(&job, error)))
        return NULL;
    json_t *findings = read_counts(&job, error);
    if (!findings)
        return NULL;
    bool fits = check_fit(findings, error) &&
                (!job.routes || route_design(folder, family, options, work, findings, error));
    json_object_set_new(findings, "fits", json_boolean(fits));
    return findings;
}
