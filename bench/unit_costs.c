// For bench/refit_costs.py: unit_costs DESIGN
//
// Synthesizes a design that was compiled with no other hardware options than --device and --dsps.
// Prints as JSON, for each unit, each link and the bus shell, what Yosys counted, what was
// estimated, and how much of each coefficient of the cost model is in that estimate.
#include "synth/synth.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>

static const struct {
    const char *name;
    size_t offset; // of a double in Family
} family_coefficients[] = {
    {"luts_per_logic", offsetof(Family, luts_per_logic)},
    {"luts_per_input", offsetof(Family, luts_per_input)},
    {"luts_per_rom_lut", offsetof(Family, luts_per_rom_lut)},
};

// Notes that the estimate of `resource` holds `count` times a coefficient of this value.
static void add_term(json_t *unit, const char *resource, const char *name, double value,
                     double count) {
    if (value != 0 && count != 0)
        json_array_append_new(json_object_get(json_object_get(unit, resource), "terms"),
                              json_pack("[s, f, f]", name, value, count));
}

static void add_figure(json_t *unit, const char *resource, double measured, double estimate) {
    json_object_set_new(
        unit, resource,
        json_pack("{s:f, s:f, s:[]}", "measured", measured, "estimate", estimate, "terms"));
}

static json_t *sample_json(const char *template, Resources measured, Resources estimate) {
    json_t *unit = json_pack("{s:s}", "template", template);
    add_figure(unit, "luts", measured.luts, estimate.luts);
    add_figure(unit, "ffs", measured.ffs, estimate.ffs);
    add_figure(unit, "ram_blocks", measured.ram_blocks, estimate.ram_blocks);
    return unit;
}

static void add_logic_terms(json_t *unit, LogicCount logic, double lut_scale) {
    add_term(unit, "luts", logic.item->name, logic.item->luts, logic.count * lut_scale);
    add_term(unit, "ffs", logic.item->name, logic.item->ffs, logic.count);
}

static json_t *component_json(const Network *network, guint index, Resources measured) {
    const Component *component = network_component(network, index);
    const Instance *instance = &component->instance;
    json_t *unit = sample_json(component_module(network, component), measured, instance->cost);
    for (guint i = 0; i < instance->logic->len; i++)
        add_logic_terms(unit, g_array_index(instance->logic, LogicCount, i),
                        instance->family->luts_per_logic);
    return unit;
}

// The shell is what `findings` counts beyond the components.
static json_t *shell_json(const Network *network, const json_t *findings,
                          const Resources *components) {
    Resources measured = {.luts = json_number_value(json_object_get(findings, "luts")),
                          .ffs = json_number_value(json_object_get(findings, "ffs"))};
    for (guint i = 0; i < network->components->len; i++) {
        measured.luts -= components[i].luts;
        measured.ffs -= components[i].ffs;
    }
    const Family *family = network->problem->family;
    double scale = family->luts_per_shell_lut;
    Resources estimate = shell_cost(&network->shell, family);
    json_t *unit = sample_json("shell", measured, estimate);
    for (int i = 0; i < network->shell.count; i++)
        add_logic_terms(unit, network->shell.items[i], scale);
    add_term(unit, "luts", "luts_per_shell_lut", scale, estimate.luts / scale);
    return unit;
}

// The estimates are linear in a family's coefficients as long as no memory changes its style, so a
// tiny step in one shows how many times each estimate holds it.
static void add_family_terms(DataflowStage *stage, json_t *units) {
    const double step = 1e-6;
    const Family *family = stage->problem.family;
    for (size_t c = 0; c < G_N_ELEMENTS(family_coefficients); c++) {
        Family changed = *family;
        double *coefficient = (double *)((char *)&changed + family_coefficients[c].offset);
        double value = *coefficient;
        *coefficient += step;
        stage->problem.family = &changed;
        network_describe(stage->network, true);
        stage->problem.family = family;
        for (guint i = 0; i < stage->network->components->len; i++) {
            json_t *unit = json_array_get(units, i);
            double before =
                json_real_value(json_object_get(json_object_get(unit, "luts"), "estimate"));
            double after = network_component(stage->network, i)->instance.cost.luts;
            add_term(unit, "luts", family_coefficients[c].name, value, (after - before) / step);
        }
    }
}

// A folder does not store what its estimates are made of, so this schedules its graph once more.
static Design *schedule_again(const Folder *folder, GError **error) {
    const Schedule *stored = folder->schedule;
    DesignOptions options = {.name = folder->name,
                             .device = device_find(stored->device, error),
                             .dsps = (int)stored->dsp_budget,
                             .clock_mhz = stored->clock_mhz};
    g_autoptr(Design) design =
        options.device ? design_new(folder->graph, &options, NULL, error) : NULL;
    if (!design)
        return NULL;
    const Schedule *again = design_schedule(design);
    if (again->unit_count == stored->unit_count &&
        fabs(again->total.resources.luts - stored->total.resources.luts) < 1)
        return g_steal_pointer(&design);
    (void)fail(error, "%s has other options or is from another version; compile it again",
               folder->path);
    return NULL;
}

static bool print_costs(const char *path, GError **error) {
    g_autoptr(Folder) folder = folder_open(path, error);
    g_autoptr(Design) design = folder ? schedule_again(folder, error) : NULL;
    if (!design)
        return false;
    g_autofree Resources *measured = g_new0(Resources, folder->schedule->unit_count);
    json_auto_t *findings = synth_run(folder, &(SynthOptions){.unit_counts = measured}, error);
    if (!findings)
        return false;

    Stage *stage = g_ptr_array_index(design->stages, 0);
    const Network *network = stage->dataflow->network;
    json_auto_t *units = json_array();
    for (guint i = 0; i < network->components->len; i++)
        json_array_append_new(units, component_json(network, i, measured[i]));
    add_family_terms(stage->dataflow, units);
    json_array_append_new(units, shell_json(network, findings, measured));
    json_auto_t *result = json_pack("{s:i, s:O}", "lut_inputs",
                                    stage->dataflow->problem.family->lut_inputs, "units", units);
    return json_dumpf(result, stdout, JSON_INDENT(1)) == 0;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if (argc == 2 && print_costs(argv[1], &error))
        return 0;
    fprintf(stderr, "%s\n", error ? error->message : "usage: unit_costs DESIGN");
    return 1;
}
