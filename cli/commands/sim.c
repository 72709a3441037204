// The verdict of a simulation, and how busy each layer was.
#include "cli/commands/clipping_summary.h"
#include "cli/json_values.h"
#include "cli/subcommand.h"
#include "cli/table.h"

static void print_figure(const json_t *result, const char *label, const char *key,
                         const char *unit) {
    g_autofree char *predicted = g_strconcat("predicted_", key, NULL);
    if (json_is_integer(json_object_get(result, key)))
        printf("%s: %.0f %s (predicted at full speed: %.0f)\n", label, number_at(result, key), unit,
               number_at(result, predicted));
}

static void print_sim(const Answer *answer) {
    const json_t *result = answer->json;
    static const char *const shares[] = {"busy", "starved", "blocked"};
    if (length_at(result, "layers")) {
        Table *table = table_new("layer|>busy|>starved|>blocked");
        for (int i = 0; i < length_at(result, "layers"); i++) {
            const json_t *layer = element_at(result, "layers", i);
            table_cell(table, "%s", text_at(layer, "name"));
            for (size_t share = 0; share < G_N_ELEMENTS(shares); share++)
                table_cell(table, "%.1f%%", 100 * number_at(layer, shares[share]));
        }
        table_print(table);
        putchar('\n');
    }
    clipping_print(json_object_get(result, "clipped"));
    print_figure(result, "frame interval", "cycles_per_frame", "cycles");
    print_figure(result, "latency", "latency_cycles", "cycles");
    print_figure(result, "DRAM traffic", "dram_bytes_per_frame", "bytes per frame");
    double frames = number_at(result, "frames");
    printf("%s: %.0f frame%s, %.0f mismatches: %s\n", text_at(result, "simulator"), frames,
           frames == 1 ? "" : "s", number_at(result, "mismatches"),
           !json_is_true(json_object_get(result, "passed")) ? "FAILED"
           : frames > 0                                     ? "bit-exact"
                                                            : "nothing to simulate");
}

const Subcommand sim_subcommand = {
    .name = "sim",
    .summary = "simulate a design's RTL, cycle by cycle, against its golden model",
    .examples = "onnx2hw sim model_dneuro\n"
                "onnx2hw sim model_dneuro --input test.npy --frames 10 --stall 0.3\n"
                "onnx2hw sim model_dneuro --simulator systemc\n"
                "onnx2hw sim model_dneuro --input test.npy --shard 2/8 --junit shard2.xml",
    .print = print_sim,
};
