#include "synth/synth.h"

#include "base/json_fields.h"
#include "base/process.h"
#include "export/folder/snapshot.h"
#include "synth/route.h"
#include "synth/structure/structure.h"

static bool copy_design(const Synthesis *synthesis, char **edited, GError **error) {
    const Folder *folder = synthesis->folder;
    g_autofree char *root = g_build_filename(synthesis->work, DESIGN_COPY, NULL);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(others, g_strdup("rtl/files.f"));
    folder_list_images(folder, others);
    if (synthesis->routes)
        g_ptr_array_add(others, g_strdup_printf("syn/%s_pins.v", folder->name));
    return folder_list_sources(folder, "rtl", synthesis->sources, error) &&
           snapshot_take(folder, synthesis->sources, root, NULL, edited, error) &&
           snapshot_take(folder, others, root, NULL, edited, error);
}

static bool copy_netlist(const Synthesis *synthesis, GError **error) {
    g_autofree char *path = g_build_filename(synthesis->work, VERILOG_NETLIST, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file &&
           g_file_set_contents(synthesis->options->netlist, g_mapped_file_get_contents(file),
                               (gssize)g_mapped_file_get_length(file), error);
}

// Measured counts, with the schedule's beside them.
static json_t *compared(Resources measured, Resources estimate) {
    json_t *object = resources_put(json_object(), measured);
    json_object_set_new(object, "estimate", resources_put(json_object(), estimate));
    return object;
}

static json_t *count_layers(const Schedule *schedule, const Resources *unit_counts) {
    g_autofree Resources *counts = g_new0(Resources, schedule->layer_count);
    for (int i = 0; i < schedule->unit_count; i++) {
        int layer = schedule->units[i].layer;
        if (layer >= 0)
            counts[layer] = resources_add(counts[layer], unit_counts[i]);
    }
    json_t *result = json_array();
    for (int i = 0; i < schedule->layer_count; i++) {
        const ScheduledLayer *layer = &schedule->layers[i];
        json_t *entry = compared(counts[i], layer->footprint.resources);
        json_object_set_new(entry, "name", json_string(layer->name));
        json_object_set_new(entry, "template", json_string(layer->template));
        json_array_append_new(result, entry);
    }
    return result;
}

static void put_engine(json_t *findings, const Schedule *schedule, const Resources *unit_counts) {
    for (int i = 0; i < schedule->unit_count; i++)
        if (g_str_equal(schedule->units[i].instance, ENGINE_INSTANCE))
            json_object_set_new(findings, "engine",
                                compared(unit_counts[i], schedule->shared.footprint.resources));
}

static json_t *synthesize(const Synthesis *synthesis, GError **error) {
    const Schedule *schedule = synthesis->folder->schedule;
    g_autofree Resources *units = g_new0(Resources, schedule->unit_count);
    g_autoptr(GPtrArray) unit_modules = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(unit_modules, schedule->unit_count);
    SynthCounts counts = {.units = units, .unit_modules = unit_modules};
    bool synthesized = synth_run_yosys(synthesis, &counts, error);
    g_autofree char *tool = counts.tool;
    if (!synthesized || (synthesis->options->netlist && !copy_netlist(synthesis, error)))
        return NULL;
    for (int i = 0; synthesis->options->unit_counts && i < schedule->unit_count; i++)
        synthesis->options->unit_counts[i] = units[i];
    json_auto_t *findings = compared(counts.total, schedule->total.resources);
    json_object_set_new(findings, "tool", json_string(tool));
    json_object_set_new(findings, "device", json_string(schedule->device));
    if (schedule->has_capacity)
        json_object_set_new(findings, "capacity", resources_put(json_object(), schedule->capacity));
    json_object_set_new(findings, "clock_mhz", json_real(schedule->clock_mhz));
    if (synthesis->options->flat) {
        json_object_set_new(findings, "lut_cells", json_integer((json_int_t)counts.lut_cells));
    } else {
        json_object_set_new(findings, "layers", count_layers(schedule, units));
        put_engine(findings, schedule, units);
    }
    if (synthesis->family->has_cell_delays &&
        !structure_measure(synthesis, &counts, findings, error))
        return NULL;
    return json_incref(findings);
}

static bool check_fit(const json_t *findings, GError **error) {
    static const char *const words[] = {"DSPs", "LUTs", "flip-flops", "RAM blocks",
                                        "large RAM blocks"};
    const json_t *capacity = json_object_get(findings, "capacity");
    g_autoptr(GString) shortages = g_string_new("");
    for (size_t i = 0; capacity && i < RESOURCE_KINDS; i++) {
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
    const Family *family = family_find(folder->schedule->family);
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
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    Synthesis synthesis = {folder, family, options, options->route && route_is_possible(family),
                           work,   sources};
    g_autofree char *edited = NULL;
    if ((synthesis.routes && !route_check(&synthesis, error)) ||
        !copy_design(&synthesis, &edited, error))
        return NULL;
    json_t *findings = synthesize(&synthesis, error);
    if (findings) {
        bool fits = check_fit(findings, error) &&
                    (!synthesis.routes || route_design(&synthesis, findings, error));
        json_object_set_new(findings, "fits", json_boolean(fits));
    }
    snapshot_label(folder, edited, findings, error);
    return findings;
}
