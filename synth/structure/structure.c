// One more Yosys run joins the mapped modules of all parts, so it sees the paths and enables that
// cross from one unit to another. It times each unit alone, and then the flattened whole.
#include "synth/structure/structure.h"

#include "base/json_fields.h"
#include "export/rtl/template.h"
#include "synth/cells.h"
#include "synth/structure/enables.h"
#include "synth/structure/sta_log.h"

#define STAND_INS "stand_ins.v"
#define UNITS_LOG "units.log"
#define WHOLE_LOG "whole.log"
#define WHOLE_NETLIST "whole.blif"

// Only a DSP's delays depend on its parameters. Without theirs, other cells can take a stand-in's
// type, and `sta` need not elaborate a model for each LUT's table and each memory's contents.
static bool drop_parameters(const Synthesis *synthesis, int part, GError **error) {
    g_autofree char *name = g_strdup_printf(MAPPED_PART, part);
    g_autofree char *netlist = synth_read_file(synthesis, name, error);
    if (!netlist)
        return false;
    g_autoptr(GRegex) parameters =
        g_regex_new("^  cell (?!\\\\DSP48E1 ).*\\n\\K(?:    parameter .*\\n)++",
                    G_REGEX_MULTILINE | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(parameters, netlist, -1, 0, "", 0, error);
    return bare && synth_write_file(synthesis, name, bare, error);
}

// No part need hold the whole core, so it is read again, and its units given their mapped modules.
// The few gates between the units are mapped here.
static void append_core(GString *script, const Synthesis *synthesis, const SynthCounts *counts) {
    const Schedule *schedule = synthesis->folder->schedule;
    const char *name = synthesis->folder->name;
    g_string_append_printf(script,
                           "delete *%s_core*\n"
                           "read_verilog -sv -overwrite " DESIGN_COPY "/rtl/%s_core.sv\n"
                           "chtype -set %s_core %s/c:core\n"
                           "cd %s_core\n",
                           name, name, name, name, name);
    for (int i = 0; i < schedule->unit_count; i++)
        g_string_append_printf(script, "chtype -set %s c:%s c:%s" COPY_INFIX "*\n",
                               (const char *)counts->unit_modules->pdata[i],
                               schedule->units[i].instance, schedule->units[i].instance);
    g_string_append(script,
                    "proc; techmap; dfflegalize -cell $_SDFFE_PP0P_ 01; abc -lut 6\n"
                    "techmap -map +/xilinx/ff_map.v -map +/xilinx/lut_map.v -D LUT_WIDTH=6\n"
                    "cd\n");
}

static void append_stand_ins(GString *script, const Synthesis *synthesis) {
    g_string_append(script, "read_verilog -lib -specify +/xilinx/cells_sim.v " STAND_INS "\n"
                            "chtype -set stand_in_block_ram t:RAMB* t:URAM288\n"
                            "chtype -set stand_in_lut_ram t:RAM32M16 t:RAM64M8\n"
                            "chtype -map MUXF9 MUXF8\n");
    if (synthesis->family->counts_whole_dsps) {
        g_autofree char *dsps = synth_select_whole_dsps(synthesis->folder->name);
        g_string_append_printf(script, "chtype -set stand_in_dsp %s %%C\n", dsps);
    }
}

static char *write_script(const Synthesis *synthesis, const SynthCounts *counts) {
    const char *name = synthesis->folder->name;
    GString *script = g_string_new("");
    for (int part = 0; part < counts->part_count; part++)
        g_string_append_printf(script, "read_rtlil -nooverwrite " MAPPED_PART "\n", part);
    if (!synthesis->options->flat)
        append_core(script, synthesis, counts);
    append_stand_ins(script, synthesis);
    // `sta` copies all times of a vector to change one, so nets are split into bits.
    g_string_append_printf(script,
                           "setattr -mod -unset top\nsetattr -mod -unset keep_hierarchy\n"
                           "setattr -unset keep_hierarchy\nrename -wire t:FD?E\nsplitnets\n");
    if (!synthesis->options->flat)
        g_string_append_printf(script,
                               "flatten %s_core/c:u* %%M\n"
                               "tee -q -o " UNITS_LOG " sta %s_core/c:u* %%M\n"
                               "setattr -unset sta_arrival\n",
                               name, name);
    g_string_append_printf(script,
                           "setattr -mod -set top 1 %s\nflatten\nopt_clean\n"
                           "write_blif -cname -noalias " WHOLE_NETLIST "\n"
                           "tee -q -o " WHOLE_LOG " sta %s\n",
                           name, name);
    return g_string_free(script, FALSE);
}

static bool put_layer_paths(const Synthesis *synthesis, const SynthCounts *counts, json_t *findings,
                            GError **error) {
    g_autofree char *log = synth_read_file(synthesis, UNITS_LOG, error);
    if (!log)
        return false;
    json_auto_t *paths = sta_log_paths(log);
    const Schedule *schedule = synthesis->folder->schedule;
    for (int i = 0; i < schedule->unit_count; i++) {
        json_t *path = json_object_get(paths, counts->unit_modules->pdata[i]);
        bool is_engine = g_str_equal(schedule->units[i].instance, ENGINE_INSTANCE);
        if (!path || (schedule->units[i].layer < 0 && !is_engine))
            continue;
        json_t *layer = is_engine ? json_object_get(findings, "engine")
                                  : field_element(findings, "layers", schedule->units[i].layer);
        if (field_number(path, "ns") <= field_number(json_object_get(layer, "longest_path"), "ns"))
            continue;
        json_t *copy = json_copy(path); // several units may be of one module
        json_object_set_new(copy, "unit", json_string(schedule->units[i].instance));
        json_object_set_new(layer, "longest_path", copy);
    }
    return true;
}

static bool put_whole(const Synthesis *synthesis, json_t *findings, GError **error) {
    g_autofree char *log = synth_read_file(synthesis, WHOLE_LOG, error);
    g_autofree char *netlist = log ? synth_read_file(synthesis, WHOLE_NETLIST, error) : NULL;
    if (!netlist)
        return false;
    json_auto_t *paths = sta_log_paths(log);
    json_t *path = json_object_get(paths, synthesis->folder->name);
    if (!path)
        return fail(error, "Yosys found no path to time in the design");
    json_object_set(findings, "longest_path", path);
    json_object_set_new(findings, "untimed_cells", sta_log_untimed_cells(log));
    json_t *enable = enables_find_largest(netlist);
    json_object_set_new(findings, "largest_enable", enable ? enable : json_null());
    return true;
}

bool structure_measure(const Synthesis *synthesis, const SynthCounts *counts, json_t *findings,
                       GError **error) {
    progress_report(synthesis->options->progress, "timing", 0, 1);
    for (int part = 0; part < counts->part_count; part++)
        if (!drop_parameters(synthesis, part, error))
            return false;
    g_autofree char *script = write_script(synthesis, counts);
    const char *stand_ins = template_text("export/templates/yosys/" STAND_INS);
    if (!synth_write_file(synthesis, STAND_INS, stand_ins, error) ||
        !synth_run_script(synthesis, "structure.ys", script, error))
        return false;
    progress_report(synthesis->options->progress, "timing", 1, 1);
    return put_whole(synthesis, findings, error) &&
           (synthesis->options->flat || put_layer_paths(synthesis, counts, findings, error));
}
