// The table of devices.
#include "cli/commands/resource_columns.h"
#include "cli/json_values.h"
#include "cli/subcommand.h"
#include "cli/table.h"

static void add_row(Table *table, const json_t *device, const json_t *families) {
    const json_t *family = json_object_get(families, text_at(device, "family"));
    table_cell(table, "%s", text_at(device, "name"));
    table_cell(table, "%s", text_at(device, "family"));
    table_cell(table, "%.0f of %.0fx%.0f", number_at(family, "multipliers_per_dsp"),
               number_at(family, "wide_port"), number_at(family, "narrow_port"));
    for (size_t i = 0; i < RESOURCE_COLUMNS; i++)
        table_cell(table, "%.10g", number_at(device, resource_columns[i]));
    table_cell(table, "%g", number_at(family, "clock_mhz"));
    table_cell(table, "%s",
               json_is_true(json_object_get(family, "has_synthesis")) ? "Yosys" : "estimate only");
}

static void print(const Answer *answer) {
    const json_t *result = answer->json;
    Table *table = table_new(
        "device|family|multipliers|>DSPs|>LUTs|>FFs|>RAM blocks|>large RAMs|>default MHz|synth");
    const json_t *devices = json_object_get(result, "devices");
    if (!devices)
        add_row(table, result, answer->details);
    for (size_t i = 0; i < json_array_size(devices); i++)
        add_row(table, json_array_get(devices, i), answer->details);
    table_print(table);
}

const Subcommand devices_subcommand = {
    .name = "devices",
    .summary = "list the FPGAs that --device knows",
    .examples = "onnx2hw devices\nonnx2hw devices --device xc7z020 --json > my-part.json",
    .print = print,
};
