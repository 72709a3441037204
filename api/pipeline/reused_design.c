#include "api/pipeline/reused_design.h"

#include "export/folder/folder.h"
#include "export/folder/stored/keys.h"

#include <inttypes.h>

struct ReusedDesign {
    Folder *folder;
    Device device;
};

void reused_design_free(ReusedDesign *reused) {
    g_clear_pointer(&reused->folder, folder_free);
    g_free(reused);
}

static bool check_stages(const Folder *folder, GError **error) {
    const Schedule *schedule = folder->schedule;
    if (schedule->uses_dram && schedule->stage_count == 1)
        return true;
    return fail(error,
                "--reuse: %s has %s, whose weights are part of the bitstream; only a design that "
                "is all shared can be reused, which --dram on builds%s",
                folder->path,
                schedule->uses_dram ? "a dataflow stage beside its shared engine"
                                    : "no shared engine, but a dataflow stage",
                schedule->uses_dram ? " of a model without softmax or argmax" : " for a --board");
}

// `asked` is what the command line has for the option, in the same words as `built`.
static bool check_same(const char *option, bool is_given, const char *asked, const char *built,
                       GError **error) {
    return !is_given || g_strcmp0(asked, built) == 0 ||
           fail_usage(error, "the reused design has --%s %s, not %s; leave out --%s", option, built,
                      asked, option);
}

static bool check_same_number(const char *option, bool is_given, double asked, double built,
                              GError **error) {
    g_autofree char *asked_text = g_strdup_printf("%.10g", asked);
    g_autofree char *built_text = g_strdup_printf("%.10g", built);
    return check_same(option, is_given, asked_text, built_text, error);
}

static bool check_budget(const char *option, int64_t budget, int64_t taken, GError **error) {
    return !budget || taken <= budget ||
           fail_usage(error,
                      "the reused design takes %" PRId64 ", more than --%s %" PRId64
                      "; leave out --%s",
                      taken, option, budget, option);
}

static bool check_options(const Options *options, const DesignOptions *asked, const Schedule *built,
                          GError **error) {
    if (options->hardware.device)
        return fail_usage(error, "--reuse already gives the board; leave out --device");
    if (asked->dram_use == DRAM_OFF)
        return fail_usage(error, "a reused engine needs DRAM; leave out --dram off or --reuse");
    const Footprint *total = &built->total;
    return check_same("board", options->hardware.board, asked->board, built->board, error) &&
           check_same("name", options->hardware.name, asked->name, built->name, error) &&
           check_same("bus", options->hardware.bus.is_given, bus_name(asked->bus),
                      bus_name(built->bus), error) &&
           check_same_number("clock", asked->has_own_clock, asked->clock_mhz, built->clock_mhz,
                             error) &&
           check_same_number("stream-bits", asked->stream_bits, asked->stream_bits,
                             built->stream_bits, error) &&
           check_budget("dsps", asked->dsps, (int64_t)total->resources.dsps, error) &&
           check_budget("memory", asked->memory_bytes,
                        total->weight_bytes + total->activation_bytes, error);
}

// The board's file may be gone, so all comes from the folder.
static void lay_over(ReusedDesign *reused, DesignOptions *design) {
    const Schedule *built = reused->folder->schedule;
    reused->device =
        (Device){built->device, family_find(built->family), built->capacity, built->part};
    design->name = built->name;
    design->device = &reused->device;
    design->board = built->board;
    design->dram = built->shared.engine.dram;
    design->dram_use = DRAM_ON;
    design->reused = built;
    design->clock_mhz = built->clock_mhz;
    design->bus = built->bus;
    design->stream_bits = built->stream_bits;
}

ReusedDesign *reused_design_open(const Options *options, DesignOptions *design, GError **error) {
    g_autoptr(ReusedDesign) reused = g_new0(ReusedDesign, 1);
    reused->folder = folder_open(options->hardware.reuse, error);
    if (!reused->folder) {
        g_prefix_error(error, "--reuse: ");
        return NULL;
    }
    const Schedule *built = reused->folder->schedule;
    if (!check_stages(reused->folder, error) || !check_options(options, design, built, error))
        return NULL;
    if (!family_find(built->family)) {
        (void)fail(error,
                   "--reuse: %s is for the family %s, which this onnx2hw does not know; update "
                   "onnx2hw",
                   reused->folder->path, built->family);
        return NULL;
    }
    lay_over(reused, design);
    return g_steal_pointer(&reused);
}

bool reused_design_check_build(const ReusedDesign *reused, const StoredDesign *built,
                               GError **error) {
    const StoredDesign *before = reused->folder->design;
    return g_str_equal(built->build_hash, before->build_hash) ||
           fail(
               error,
               "--reuse: this compile does not give the RTL of %s, which onnx2hw %s wrote, so that "
               "bitstream may not serve. Use the same build of onnx2hw, and a model whose outputs "
               "are constant only where that one's are; or leave out --reuse",
               reused->folder->path, before->version);
}
