// Each unit of the core stays a module, flattened inside, so that it can be counted. Multipliers
// that take DSPs, dot products and the lanes of a shared engine stay modules too, and so are mapped
// only once.
//
// Nothing is optimised across units, so unless a netlist is wanted a large design is synthesized in
// parts, a few layers each. That uses all cores, and bounds the memory that Yosys takes.
//
// Logic that crosses units is shallower if it is mapped as a whole, so a design is routed from a
// flat part of its own, which holds all of it.
#include "synth/yosys.h"

#include "base/json_fields.h"
#include "export/folder/parts/yosys_script.h"
#include "export/rtl/template.h"
#include "synth/cells.h"

#define PRIMITIVES "primitives.v"

// Estimated LUTs and flip-flops at which a part is full.
enum { PART_CELLS = 12000 };

typedef struct {
    bool has_shell, has_core;
    int first_unit, unit_end;
    bool is_flat, is_routed;

    Resources between_units;
    char *tool;
    GError *error;
} Part;

static bool is_engine(const ScheduledUnit *unit) {
    return g_str_equal(unit->instance, ENGINE_INSTANCE);
}

// Shares out the units, and cuts only where a new layer or a shared engine starts. If that makes
// several parts, the shell gets one of its own.
static GArray *divide_into_parts(const Synthesis *synthesis) {
    const Schedule *schedule = synthesis->folder->schedule;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    Part part = {.has_core = true};
    double cells = 0;
    for (int last_layer = -1; part.unit_end < schedule->unit_count; part.unit_end++) {
        const ScheduledUnit *unit = &schedule->units[part.unit_end];
        if (unit->layer <= last_layer && !is_engine(unit))
            continue;
        Resources estimate = is_engine(unit) ? schedule->shared.footprint.resources
                                             : schedule->layers[unit->layer].footprint.resources;
        bool is_full = cells >= PART_CELLS || (is_engine(unit) && cells > 0);
        if (!synthesis->options->netlist && is_full) {
            g_array_append_val(parts, part);
            part.first_unit = part.unit_end;
            cells = 0;
        }
        cells += estimate.luts + estimate.ffs;
        last_layer = MAX(last_layer, unit->layer);
    }
    part.has_shell = parts->len == 0;
    g_array_append_val(parts, part);
    if (!part.has_shell)
        g_array_append_vals(parts, &(Part){.has_shell = true}, 1);
    return parts;
}

// The first parts are counted, all but one that is there only to be routed.
static GArray *list_parts(const Synthesis *synthesis, int *counted) {
    bool is_flat = synthesis->options->flat;
    GArray *parts =
        is_flat ? g_array_new(FALSE, FALSE, sizeof(Part)) : divide_into_parts(synthesis);
    *counted = is_flat ? 1 : (int)parts->len;
    Part whole = {
        .has_shell = true, .has_core = true, .is_flat = true, .is_routed = synthesis->routes};
    if (is_flat || synthesis->routes)
        g_array_append_val(parts, whole);
    return parts;
}

static void append_sources(GString *script, const Synthesis *synthesis, const Part *part) {
    const char *name = synthesis->folder->name;
    g_autofree char *core = g_strconcat("rtl/", name, "_core.sv", NULL);
    for (guint i = 0; i < synthesis->sources->len; i++) {
        const char *source = synthesis->sources->pdata[i];
        const char *how = "-defer";
        if (g_str_equal(source, core) && !(part->has_core && part->has_shell))
            how = part->has_core ? "" : "-lib";
        g_string_append_printf(script, "read_verilog -sv %s " DESIGN_COPY "/%s\n", how, source);
    }
    if (synthesis->family->primitives)
        g_string_append_printf(
            script,
            "read_verilog -lib +/%s/cells_bb.v\nread_verilog -defer -overwrite " PRIMITIVES "\n",
            synthesis->family->name);
    if (part->is_routed)
        g_string_append_printf(script, "read_verilog -defer " DESIGN_COPY "/syn/%s_pins.v\n", name);
    if (part->has_shell)
        return;
    g_string_append_printf(script, "setattr -set keep 1 %s_core/w:*\ndelete %s_core/c:u*", name,
                           name);
    for (int unit = part->first_unit; unit < part->unit_end; unit++)
        g_string_append_printf(script, " %s_core/c:%s* %%d", name,
                               synthesis->folder->schedule->units[unit].instance);
    g_string_append_c(script, '\n');
}

static void append_kept_modules(GString *script, const Synthesis *synthesis, const Part *part) {
    const char *name = synthesis->folder->name;
    const char *keep = "setattr -mod -set keep_hierarchy 1";
    if (synthesis->family->counts_whole_dsps) {
        g_autofree char *dsps = synth_select_whole_dsps(name);
        g_string_append_printf(script, "%s %s\n", keep, dsps);
    }
    g_string_append_printf(script, "%s %s\n", keep, name);
    if (part->is_flat)
        return;
    g_string_append_printf(script, "%s *%s_multiply*/t:$mul *%s_multiply*/t:*_product* %%u %%m\n",
                           keep, name, name);
    g_string_append_printf(script, "%s *%s_core*\n", keep, name);
    if (!synthesis->family->shares_cells) // small parts need the cells that flattening saves
        g_string_append_printf(script, "%s *%s_dot*\n", keep, name);
    static const char *const engine_lanes[] = {"pixel_sums", "epilogue_rescale", "epilogue_terms",
                                               "epilogue_table_lane"};
    for (size_t i = 0; synthesis->folder->schedule->uses_dram && i < G_N_ELEMENTS(engine_lanes);
         i++)
        g_string_append_printf(script, "%s *%s_%s*\n", keep, name, engine_lanes[i]);
    g_string_append_printf(script, "setattr -set keep_hierarchy 1 *%s_core*/c:u*\n", name);
}

static char *write_script(const Synthesis *synthesis, const Part *part, int index) {
    const char *name = synthesis->folder->name;
    // Few parts have the pins for a design, so it is routed behind shift registers.
    const char *suffix = part->has_shell ? "" : "_core";
    g_autofree char *top = g_strconcat(name, part->is_routed ? "_pins" : suffix, NULL);
    GString *script = g_string_new("");
    append_sources(script, synthesis, part);
    g_string_append_printf(script, "hierarchy -top %s\nproc\n", top);
    append_kept_modules(script, synthesis, part);
    bool writes_netlist = synthesis->options->netlist && index == 0;
    MappingOptions options = {.only_counts = !part->is_routed && !writes_netlist,
                              .for_delay = part->is_flat};
    g_autofree char *mapping = yosys_mapping_script(synthesis->family, top, options);
    g_string_append_printf(script, "flatten\n%s\n", mapping);
    g_string_append_printf(script, "tee -q -o cells%d.json stat -json -top %s\n", index, top);
    g_string_append_printf(script, "json -o units%d.json *%s_core*/c:u*\n", index, name);
    if (writes_netlist)
        g_string_append(script, "write_verilog -noattr " VERILOG_NETLIST "\n");
    if (synthesis->family->has_cell_delays)
        g_string_append_printf(script,
                               "delete =A:blackbox\nsetattr -unset src -unset hdlname\n"
                               "write_rtlil " MAPPED_PART "\n",
                               index);
    if (part->is_routed)
        g_string_append(script,
                        "setattr -mod -unset keep_hierarchy\nsetattr -unset keep_hierarchy\n"
                        "flatten\nopt_clean -purge\nwrite_json " ROUTE_NETLIST "\n");
    return g_string_free(script, FALSE);
}

// Of the unit's template, among the `cells` of the core.
static int count_copies(const json_t *cells, const char *instance) {
    for (int copies = 1;; copies++) {
        g_autofree char *next = g_strdup_printf("%s" COPY_INFIX "%d", instance, copies);
        if (!json_object_get(cells, next))
            return copies;
    }
}

static void read_counts(const Synthesis *synthesis, Part *part, int index, SynthCounts *counts) {
    g_autofree char *cells_path = g_strdup_printf("%s/cells%d.json", synthesis->work, index);
    g_autofree char *units_name = g_strdup_printf("units%d.json", index);
    json_auto_t *modules = synth_load_statistics(cells_path, &part->error);
    json_auto_t *listing = modules ? synth_load_json(synthesis, units_name, &part->error) : NULL;
    if (!listing)
        return;
    part->tool = g_strdup(field_text(listing, "creator"));
    const char *name = synthesis->folder->name;
    Statistics statistics = {modules, synthesis->family->counts_whole_dsps ? name : NULL};
    g_autofree char *top = g_strconcat(name, part->has_shell ? "" : "_core", NULL);
    part->between_units = synth_count(&statistics, top);
    if (part->is_flat) {
        counts->lut_cells = synth_count_lut_cells(&statistics, top);
        return;
    }

    const json_t *core =
        json_object_iter_value(json_object_iter(json_object_get(listing, "modules")));
    for (int unit = part->first_unit; unit < part->unit_end; unit++) {
        const char *instance = synthesis->folder->schedule->units[unit].instance;
        const json_t *cells = json_object_get(core, "cells");
        const char *module = field_text(json_object_get(cells, instance), "type");
        counts->unit_modules->pdata[unit] = g_strdup(module);
        counts->units[unit] =
            resources_times(synth_count(&statistics, module), count_copies(cells, instance));
        part->between_units =
            resources_add(part->between_units, resources_times(counts->units[unit], -1));
    }
}

static void run_part(const Synthesis *synthesis, Part *part, int index, SynthCounts *counts) {
    g_autofree char *script = write_script(synthesis, part, index);
    g_autofree char *name = g_strdup_printf("part%d.ys", index);
    if (synth_run_script(synthesis, name, script, &part->error) && index < counts->part_count)
        read_counts(synthesis, part, index, counts);
}

static bool write_primitives(const Synthesis *synthesis, GError **error) {
    if (!synthesis->family->primitives)
        return true;
    g_autofree char *text =
        template_renamed(synthesis->family->primitives, synthesis->folder->name);
    return synth_write_file(synthesis, PRIMITIVES, text, error);
}

static void run_parts(const Synthesis *synthesis, GArray *parts, SynthCounts *counts) {
    int done = 0, failed = 0;
    progress_report(synthesis->options->progress, "synthesizing", 0, parts->len);
#pragma omp parallel for schedule(dynamic)
    for (int i = (int)parts->len - 1; i >= 0;
         i--) { // a flat part takes longest, so it starts first
        Part *part = &g_array_index(parts, Part, i);
        if (!g_atomic_int_get(&failed))
            run_part(synthesis, part, i, counts);
        if (part->error)
            g_atomic_int_set(&failed, 1);
#pragma omp critical
        progress_report(synthesis->options->progress, "synthesizing", ++done, parts->len);
    }
}

bool synth_run_yosys(const Synthesis *synthesis, SynthCounts *counts, GError **error) {
    if (!write_primitives(synthesis, error))
        return false;
    g_autoptr(GArray) parts = list_parts(synthesis, &counts->part_count);
    run_parts(synthesis, parts, counts);

    bool succeeded = true;
    for (guint i = 0; i < parts->len; i++) {
        Part *part = &g_array_index(parts, Part, i);
        // Every part of the core repeats the little logic that lies between its units.
        if (i == 0 || part->has_shell)
            counts->total = resources_add(counts->total, part->between_units);
        for (int unit = part->first_unit; unit < part->unit_end; unit++)
            counts->total = resources_add(counts->total, counts->units[unit]);
        if (i == 0)
            counts->tool = g_steal_pointer(&part->tool);
        if (part->error && succeeded) {
            g_propagate_error(error, g_steal_pointer(&part->error));
            succeeded = false;
        }
        g_clear_error(&part->error);
        g_free(part->tool);
    }
    return succeeded;
}
