#include "export/folder/parts/yosys_script.h"

char *yosys_mapping_script(const Family *family, const char *top, MappingOptions options) {
    g_autofree char *run = g_strdup_printf("%s%s -top %s -run", family->synthesis,
                                           options.for_delay ? " -abc9" : "", top);
    GString *script = g_string_new(run);
    g_string_append(script, " :");
    // Yosys takes half a second to lay out the contents of each block, which change no count.
    if (options.only_counts && family->memory_step)
        g_string_append_printf(
            script, "%s; setparam -set INIT 1'bx t:$mem_v2 a:rom_style=block %%i; %s %s:",
            family->memory_step, run, family->memory_step);
    // Yosys 0.23 connects a block with two full ports by wires of other widths than the ports', on
    // which its abc9 aborts. `hierarchy` corrects them.
    if (options.for_delay && family->memory_step)
        g_string_append_printf(script, "map_ffram; hierarchy; %s map_ffram:", run);
    // A carry chain starts a tile, and a tile's flip-flops share one enable and one reset. Short
    // sums, resets and rare enables go into LUTs, or a well-filled part cannot be placed.
    if (family->shares_cells)
        g_string_append_printf(
            script,
            "map_gates; techmap t:$alu r:Y_WIDTH<=4 %%i; %s map_gates:map_ffs; "
            "dfflegalize -cell $_DFF_P_ 0 -cell $_DFFE_PP_ 0 -mince 16; %s map_ffs:",
            run, run);
    // The last step of the Lattice flows only renames nets, which is slow and hides the real names.
    // An older nextpnr refuses the $scopeinfo cells of a newer Yosys.
    g_string_append(script, "check; blackbox =A:whitebox; delete t:$scopeinfo");
    return g_string_free(script, FALSE);
}
