#include "synth/cells.h"

#include <string.h>

// The first pattern that matches counts. Carry chains and wide multiplexers of Xilinx parts, and
// buffers, take none of these resources.
static const struct {
    const char *pattern;
    Resources takes;
} cells[] = {
    {"DSP48E?", {.dsps = 1}},
    {"LUT?", {.luts = 1}},
    {"INV", {.luts = 1}},
    {"SRL*", {.luts = 1}},
    {"FD?E", {.ffs = 1}},
    {"RAMB18*", {.ram_blocks = 0.5}},
    {"RAMB36*", {.ram_blocks = 1}},
    {"URAM288", {.large_ram_blocks = 1}},
    {"RAM??X1S", {.luts = 1}},
    {"RAM??X1D", {.luts = 2}},
    {"RAM128X1S", {.luts = 2}},
    {"RAM??M", {.luts = 4}},
    {"RAM128X1D", {.luts = 4}},
    {"RAM256X1S", {.luts = 4}},
    {"RAM*", {.luts = 8}},

    {"MULT18X18D", {.dsps = 1}},
    {"CCU2C", {.luts = 2}},
    {"TRELLIS_DPR16X4", {.luts = 6}},
    {"TRELLIS_FF", {.ffs = 1}},
    {"*DP*16KD", {.ram_blocks = 1}},

    {"SB_MAC16", {.dsps = 1}},
    {"SB_LUT4", {.luts = 1}},
    {"SB_DFF*", {.ffs = 1}},
    {"SB_RAM40_4K*", {.ram_blocks = 1}},
    {"SB_SPRAM256KA", {.large_ram_blocks = 1}},
};

// Only this one member is parsed, because Yosys 0.23 writes plain text after it.
json_t *synth_load_statistics(const char *path, GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    const char *key = "\"modules\":", *member = strstr(text, key);
    json_t *modules =
        member ? json_loads(member + strlen(key), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    if (!modules)
        (void)fail(error, "cannot read Yosys's cell counts; synth needs Yosys 0.23 or later");
    return modules;
}

static const json_t *find_module(const Statistics *statistics, const char *name) {
    g_autofree char *key = g_strconcat(name[0] == '$' ? "" : "\\", name, NULL);
    return json_object_get(statistics->modules, key);
}

// With parameters, Yosys names a module $paramod$HASH\NAME or $paramod\NAME\PARAMETER=VALUE. An
// o2h_mac without an o2h_product is built from LUTs.
char *synth_select_whole_dsps(const char *design_name) {
    GString *selection = g_string_new("*@_product *@_product\\\\* %u *@_mac/t:*_product* %u "
                                      "*@_mac\\\\*/t:*_product* %u %m");
    g_string_replace(selection, "@", design_name, 0);
    return g_string_free(selection, FALSE);
}

static bool is_whole_dsp(const Statistics *statistics, const char *module) {
    if (!statistics->whole_dsps_of)
        return false;
    g_autofree char *pattern =
        g_strdup_printf("(^|\\\\)%s_(mac|product)($|\\\\)", statistics->whole_dsps_of);
    return g_regex_match_simple(pattern, module, 0, 0);
}

// Sums what `takes` says of each primitive cell under `module`.
static Resources count_cells(const Statistics *statistics, const char *module,
                             Resources (*takes)(const char *cell)) {
    const json_t *found = find_module(statistics, module);
    if (!found)
        return takes(module);
    Resources total = {0};
    const char *type;
    const json_t *count;
    json_object_foreach(json_object_get(found, "num_cells_by_type"), type, count) {
        Resources each = count_cells(statistics, type, takes);
        total = resources_add(total, resources_times(each, json_number_value(count)));
    }
    return total.dsps == 1 && is_whole_dsp(statistics, module) ? (Resources){.dsps = 1} : total;
}

static Resources resources_of(const char *cell) {
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        if (g_pattern_match_simple(cells[i].pattern, cell))
            return cells[i].takes;
    return (Resources){0};
}

static Resources logic_resources_of(const char *cell) {
    Resources takes = resources_of(cell);
    takes.luts = g_pattern_match_simple("*LUT?", cell);
    return takes;
}

Resources synth_count(const Statistics *statistics, const char *module) {
    return count_cells(statistics, module, resources_of);
}

double synth_count_lut_cells(const Statistics *statistics, const char *module) {
    return count_cells(statistics, module, logic_resources_of).luts;
}
