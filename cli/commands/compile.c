// What a compile tells its user.
#include "cli/json_values.h"
#include "cli/subcommand.h"
#include "cli/table.h"
#include "cli/terminal.h"

static void print_formats(const json_t *account) {
    const json_t *layers = json_object_get(account, "layers");
    Table *table = table_new("tensor|>bits|>weight bits|>from|>to|>clipped|>SNR dB");
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        table_cell(table, "%s", text_at(layer, "name"));
        table_optional(table, layer, "bits", "%.0f");
        table_optional(table, number_at(layer, "weight_bits") > 0 ? layer : NULL, "weight_bits",
                       "%.0f");
        table_optional(table, layer, "low", "%.4g");
        table_optional(table, layer, "high", "%.4g");
        if (json_object_get(layer, "clipped"))
            table_cell(table, "%.3f%%", 100 * number_at(layer, "clipped"));
        else
            table_cell(table, "-");
        table_optional(table, layer, "snr_db", "%.1f");
    }
    table_print(table);
}

static void print_accuracy(const json_t *account, const json_t *sentences) {
    const json_t *outputs = json_object_get(account, "outputs");
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const json_t *output = json_array_get(outputs, i);
        const char *words = json_string_value(json_array_get(sentences, i));
        g_autofree char *quality = g_strconcat(": ", words, NULL);
        terminal_print_named("Output", text_at(output, "name"), quality);
    }
}

static const json_t *layer_at(const json_t *summary, const json_t *index) {
    return json_array_get(json_object_get(summary, "layers"), (size_t)json_integer_value(index));
}

static void print_dataflow_layers(const json_t *summary, const json_t *stage) {
    const json_t *indices = json_object_get(stage, "layers");
    Table *table = table_new("layer|template|>MACs|>DSPs|>MACs/DSP|>cycles|>weights B|>buffers B");
    for (size_t i = 0; i < json_array_size(indices); i++) {
        const json_t *layer = layer_at(summary, json_array_get(indices, i));
        double macs = number_at(layer, "macs"), dsps = number_at(layer, "dsps");
        table_cell(table, "%s", text_at(layer, "name"));
        table_cell(table, "%s", text_at(layer, "template"));
        table_cell(table, "%.0f", macs);
        table_cell(table, "%g", dsps);
        if (macs > 0 && dsps > 0)
            table_cell(table, "%.0f", macs / dsps);
        else
            table_cell(table, "-");
        table_cell(table, "%.0f", number_at(layer, "cycles"));
        table_cell(table, "%.0f", number_at(layer, "weight_bytes"));
        table_cell(table, "%.0f", number_at(layer, "activation_bytes"));
    }
    table_print(table);
}

static void print_shared_layers(const json_t *summary) {
    const json_t *spans = json_object_get(json_object_get(summary, "shared"), "spans");
    Table *table = table_new("layer|method|>MACs|>cycles|>DRAM B|bound by");
    for (size_t i = 0; i < json_array_size(spans); i++) {
        const json_t *span = json_array_get(spans, i);
        const json_t *layer = layer_at(summary, json_object_get(span, "layer"));
        table_cell(table, "%s", text_at(layer, "name"));
        table_cell(table, "%s", text_at(layer, "parallelism"));
        table_cell(table, "%.0f", number_at(layer, "macs"));
        table_cell(table, "%.0f", number_at(layer, "cycles"));
        table_cell(table, "%.0f", number_at(span, "dram_bytes"));
        table_cell(table, "%s", text_at(span, "bound_by"));
    }
    table_print(table);
}

static void print_engine(const json_t *shared, const json_t *stage) {
    const json_t *engine = json_object_get(shared, "engine");
    double terms = number_at(engine, "word_bytes");
    printf("Shared engine: %.0f pixels x %.0f terms x %.0f outputs in %.0f DSPs, %.0f cycles per "
           "frame\n",
           number_at(engine, "pixels"), terms, terms * number_at(engine, "fold_chunks"),
           number_at(shared, "dsps"), number_at(stage, "cycles"));
}

static void print_stages(const json_t *summary) {
    const json_t *stages = json_object_get(summary, "stages");
    for (size_t i = 0; i < json_array_size(stages); i++) {
        const json_t *stage = json_array_get(stages, i);
        if (g_str_equal(text_at(stage, "kind"), "shared")) {
            print_engine(json_object_get(summary, "shared"), stage);
            print_shared_layers(summary);
        } else {
            if (*text_at(stage, "role"))
                printf("Dataflow %s: %.0f cycles per frame\n", text_at(stage, "role"),
                       number_at(stage, "cycles"));
            print_dataflow_layers(summary, stage);
        }
        putchar('\n');
    }
}

static void print_resource(const json_t *summary, const char *label, const char *key) {
    const json_t *capacity = json_object_get(summary, "capacity");
    printf("%s %.10g", label, number_at(summary, key));
    if (capacity)
        printf(" of %.10g", number_at(capacity, key));
}

static void print_totals(const json_t *summary) {
    double macs = number_at(summary, "macs"), dsps = number_at(summary, "dsps");
    double cycles = number_at(summary, "cycles_per_frame");
    printf("MACs        %.0f per frame\n", macs);
    printf("DSPs        %.10g of %.10g", dsps, number_at(summary, "dsp_budget"));
    if (number_at(summary, "lut_macs") > 0)
        printf(", and %.0f multipliers in LUTs", number_at(summary, "lut_macs"));
    else if (dsps > 0 && macs > 0)
        printf(", %.2f MACs per DSP per cycle", macs / dsps / cycles);
    printf("\nMemory      %.1f KiB of weights and %.1f KiB of buffers",
           number_at(summary, "weight_bytes") / 1024,
           number_at(summary, "activation_bytes") / 1024);
    if (json_object_get(summary, "memory_budget"))
        printf(", of %.1f KiB", number_at(summary, "memory_budget") / 1024);
    if (number_at(summary, "dram_bytes") > 0)
        printf("\nDRAM        a buffer of %.1f KiB, and %.1f KiB of traffic per frame",
               number_at(summary, "dram_bytes") / 1024,
               number_at(summary, "dram_bytes_per_frame") / 1024);
    print_resource(summary, "\nEstimates   LUTs", "luts");
    print_resource(summary, ", flip-flops", "ffs");
    print_resource(summary, ", RAM blocks", "ram_blocks");
    if (number_at(summary, "large_ram_blocks") > 0)
        print_resource(summary, ", large RAMs", "large_ram_blocks");
    printf("\nSpeed       %.0f cycles per frame, %.1f frames/s at %g MHz; latency %.0f cycles\n",
           cycles, number_at(summary, "fps"), number_at(summary, "clock_mhz"),
           number_at(summary, "latency_cycles"));
    if (g_str_equal(text_at(summary, "bus"), "memory-mapped"))
        puts("            at best: a processor that polls the port may be several times slower");
}

static void print_host_work(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        double milliseconds = number_at(entry, "estimated_ms");
        g_autofree char *work = g_strdup_printf(
            ": %s in the driver, an estimated %.*f ms per frame on a server's core",
            text_at(entry, "work"), milliseconds < 1 ? 3 : 0, MAX(milliseconds, 0.001));
        terminal_print_named("Host work", text_at(entry, "port"), work);
    }
}

static void print_compile(const Answer *answer) {
    const json_t *summary = answer->json;
    const json_t *account = json_object_get(summary, "quantization");
    print_formats(account);
    putchar('\n');
    print_stages(summary);
    print_totals(summary);
    const json_t *slowest = layer_at(summary, json_object_get(summary, "bottleneck"));
    if (*text_at(summary, "slowest_port"))
        terminal_print_named("Slowest", text_at(summary, "slowest_port"), "");
    else if (slowest)
        terminal_print_named("Slowest", text_at(slowest, "name"), "");
    print_host_work(json_object_get(summary, "host_work"));
    print_accuracy(account, json_object_get(answer->details, "accuracy"));
    terminal_print_named("Written to", text_at(summary, "folder"), "");
}

const Subcommand compile_subcommand = {
    .name = "compile",
    .summary = "turn an ONNX or N2D2 INI model into RTL and a driver (the default)",
    .examples =
        "onnx2hw model.onnx --target dneuro\n"
        "onnx2hw model.onnx --target dneuro --calib samples.npy --device xc7z020 -o design\n"
        "onnx2hw model.onnx --calib photos --resize 224 --mean 127.5 --scale 1/127.5 --fps 60\n"
        "onnx2hw model.ini --target dneuro --calib photos --config export.ini",
    .print = print_compile,
};
