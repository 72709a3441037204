// Yosys's counts beside the estimates, and the clock after place and route.
#include "cli/commands/resource_columns.h"
#include "cli/json_values.h"
#include "cli/subcommand.h"
#include "cli/table.h"

#include <string.h>

static void add_counts(Table *table, const char *name, const json_t *counts) {
    const json_t *estimate = json_object_get(counts, "estimate");
    table_cell(table, "%s", name);
    for (size_t i = 0; i < RESOURCE_COLUMNS; i++) {
        table_cell(table, "%.10g", number_at(counts, resource_columns[i]));
        if (estimate)
            table_cell(table, "(%.10g)", number_at(estimate, resource_columns[i]));
        else
            table_cell(table, "%s", "");
    }
}

static void print_timing(const json_t *result) {
    const json_t *path = json_object_get(result, "critical_path"), *net;
    double fmax = number_at(result, "fmax_mhz"), clock = number_at(result, "clock_mhz");
    printf("\nPlaced and routed: %.1f MHz, which %s the %g MHz that it was compiled for.\n", fmax,
           fmax >= clock ? "meets" : "misses", clock);
    printf("The critical path takes %.2f ns, %.2f of them in routing, through these nets:\n",
           number_at(path, "ns"), number_at(path, "routing_ns"));
    size_t index;
    json_array_foreach(json_object_get(path, "nets"), index, net) {
        printf("  %s\n", json_string_value(net));
    }
}

static void print_path(const json_t *path) {
    printf("%.2f ns, from %s to %s\n    through", number_at(path, "ns"), text_at(path, "from"),
           text_at(path, "to"));
    size_t index;
    const json_t *cell;
    json_array_foreach(json_object_get(path, "cells"), index, cell) {
        printf(" %s", json_string_value(cell));
    }
    putchar('\n');
}

static void print_structure(const json_t *result) {
    printf("\nLongest path, in xc7 cell delay without routing, so no estimate of the clock:\n  ");
    print_path(json_object_get(result, "longest_path"));
    size_t index;
    const json_t *type;
    json_array_foreach(json_object_get(result, "untimed_cells"), index, type) {
        printf("  Paths through %s are left out: Yosys has no delays for it.\n",
               json_string_value(type));
    }
    const json_t *enable = json_object_get(result, "largest_enable");
    if (json_is_object(enable))
        printf("Largest enable that logic drives:\n  %.0f loads on %s\n    such as %s\n",
               number_at(enable, "loads"), text_at(enable, "net"), text_at(enable, "register"));
    else
        printf("No enable is driven by logic.\n");
}

static void print(const Answer *answer) {
    const json_t *result = answer->json;
    Table *table = table_new("layer|>DSPs||>LUTs||>FFs||>RAM blocks||>large RAMs|");
    size_t index;
    const json_t *layer;
    json_array_foreach(json_object_get(result, "layers"), index, layer) {
        if (strcmp(text_at(layer, "template"), "engine") != 0)
            add_counts(table, text_at(layer, "name"), layer);
    }
    if (json_object_get(result, "engine"))
        add_counts(table, "shared engine", json_object_get(result, "engine"));
    add_counts(table, "total, with the bus", result);
    if (json_object_get(result, "capacity"))
        add_counts(table, text_at(result, "device"), json_object_get(result, "capacity"));
    table_print(table);
    printf("Counted by %s; estimates in brackets.\n", text_at(result, "tool"));
    if (json_object_get(result, "lut_cells"))
        printf("%.0f of the LUTs are LUT cells.\n", number_at(result, "lut_cells"));
    if (json_object_get(result, "longest_path"))
        print_structure(result);
    if (json_object_get(result, "fmax_mhz"))
        print_timing(result);
}

const Subcommand synth_subcommand = {
    .name = "synth",
    .summary = "count a design's resources with Yosys, and route it on iCE40 and ECP5",
    .examples =
        "onnx2hw synth model_dneuro\nonnx2hw synth model_dneuro --no-route --netlist mapped.v",
    .print = print,
};
