// The tables of devices and of boards.
#include "cli/commands/resource_columns.h"
#include "cli/json_values.h"
#include "cli/subcommand.h"
#include "cli/table.h"

static void add_device(Table *table, const json_t *device, const json_t *families) {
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

static void add_board(Table *table, const json_t *board) {
    const json_t *reserved = json_object_get(board, "reserved");
    const json_t *dram = json_object_get(board, "dram");
    table_cell(table, "%s", text_at(board, "name"));
    table_cell(table, "%s", text_at(json_object_get(board, "device"), "name"));
    table_cell(table, "%g", number_at(board, "clock_mhz"));
    table_cell(table, "%.10g", number_at(reserved, "luts"));
    table_cell(table, "%.10g", number_at(reserved, "ram_blocks"));
    if (dram)
        table_cell(table, "%.0f of %.0f bits", number_at(dram, "ports"),
                   number_at(dram, "port_bits"));
    else
        table_cell(table, "none");
    table_optional(table, dram, "bytes_per_cycle", "%g");
    table_cell(table, "%.4g", number_at(dram, "bytes") / (1 << 20));
}

static void print_devices(const json_t *devices, const json_t *families) {
    Table *table = table_new(
        "device|family|multipliers|>DSPs|>LUTs|>FFs|>RAM blocks|>large RAMs|>default MHz|synth");
    for (size_t i = 0; i < json_array_size(devices); i++)
        add_device(table, json_array_get(devices, i), families);
    table_print(table);
}

static void print_boards(const json_t *boards) {
    Table *table = table_new("board|device|>default MHz|>reserved LUTs|>and RAM blocks|DRAM ports|"
                             ">bytes/cycle|>usable MiB");
    for (size_t i = 0; i < json_array_size(boards); i++)
        add_board(table, json_array_get(boards, i));
    table_print(table);
    puts("What is reserved for the DMA and the interconnect is an estimate.");
}

static void print(const Answer *answer) {
    json_auto_t *only = json_pack("[O]", answer->json);
    if (arguments_have(answer->arguments, "board")) {
        print_boards(only);
    } else if (arguments_have(answer->arguments, "device")) {
        print_devices(only, answer->details);
    } else {
        print_devices(json_object_get(answer->json, "devices"), answer->details);
        putchar('\n');
        print_boards(json_object_get(answer->json, "boards"));
    }
}

const Subcommand devices_subcommand = {
    .name = "devices",
    .summary = "list the FPGAs that --device knows, and the boards of --board",
    .examples = "onnx2hw devices\nonnx2hw devices --device xc7z020 --json > my-part.json\n"
                "onnx2hw devices --board kv260 --json > my-board.json",
    .print = print,
};
