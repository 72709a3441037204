// The tables of budgets, devices and boards.
#include "cli/json_values.h"
#include "cli/subcommand.h"
#include "cli/table.h"

#include <math.h>

enum { BAR_WIDTH = 20 };

#define FIGURE_HEADINGS ">DSPs|>LUT mult.|>LUTs|>RAM blocks|>cycles|>frames/s"

static void add_figures(Table *table, const json_t *point) {
    table_optional(table, point, "dsps", "%.10g");
    table_optional(table, point, "lut_macs", "%.0f");
    table_optional(table, point, "luts", "%.0f");
    table_optional(table, point, "ram_blocks", "%.10g");
    table_optional(table, point, "cycles_per_frame", "%.0f");
    table_optional(table, point, "fps", "%.1f");
}

// What holds a design back, or why there is none.
static void add_limit(Table *table, const json_t *point) {
    table_cell(table, "%s%s", text_at(point, "limited_by"), text_at(point, "shortfall"));
}

static int by_budget(const void *a, const void *b) {
    return (int)(number_at(*(json_t *const *)a, "dsp_budget") -
                 number_at(*(json_t *const *)b, "dsp_budget"));
}

static void print_budgets(const json_t *result) {
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    double fastest = 0;
    for (int i = 0; i < length_at(result, "budgets"); i++) {
        g_ptr_array_add(points, element_at(result, "budgets", i));
        fastest = fmax(fastest, number_at(element_at(result, "budgets", i), "fps"));
    }
    for (int i = 0; i < length_at(result, "refused_budgets"); i++)
        g_ptr_array_add(points, element_at(result, "refused_budgets", i));
    g_ptr_array_sort(points, by_budget);
    Table *table = table_new(">budget|" FIGURE_HEADINGS "||limit");
    for (guint i = 0; i < points->len; i++) {
        const json_t *point = g_ptr_array_index(points, i);
        g_autofree char *bar =
            g_strnfill((gsize)ceil(BAR_WIDTH * number_at(point, "fps") / fastest), '#');
        table_optional(table, point, "dsp_budget", "%.0f");
        add_figures(table, point);
        table_cell(table, "%s", bar);
        add_limit(table, point);
    }
    table_print(table);
}

static const char *fit_in_words(const json_t *target, const Arguments *arguments) {
    if (!json_is_true(json_object_get(target, "fits")))
        return "no";
    if (json_is_true(json_object_get(target, "loadable_weights")) &&
        !arguments_have(arguments, "loadable-weights"))
        return "with --loadable-weights";
    return json_is_true(json_object_get(target, "uses_dram")) ? "yes, with DRAM" : "yes";
}

#define TARGET_HEADINGS "|>MHz|" FIGURE_HEADINGS "|fits|limit"

static void print_targets(const Answer *answer, const char *key, const char *headings) {
    Table *table = table_new(headings);
    for (int i = 0; i < length_at(answer->json, key); i++) {
        const json_t *target = element_at(answer->json, key, i);
        table_cell(table, "%s", text_at(target, "name"));
        table_cell(table, "%g", number_at(target, "clock_mhz"));
        add_figures(table, target);
        table_cell(table, "%s", fit_in_words(target, answer->arguments));
        add_limit(table, target);
    }
    putchar('\n');
    table_print(table);
}

static void print_exploration(const Answer *answer) {
    const json_t *result = answer->json;
    printf("Estimates. The budgets are at %g MHz.\n\n", number_at(result, "clock_mhz"));
    print_budgets(result);
    print_targets(answer, "devices", "device" TARGET_HEADINGS);
    print_targets(answer, "boards", "board" TARGET_HEADINGS);
}

const Subcommand explore_subcommand = {
    .name = "explore",
    .summary = "show frame rate against DSP budget, and the devices and boards that fit",
    .examples = "onnx2hw explore model.onnx --calib samples.npy --plot rates.svg\n"
                "onnx2hw explore model.onnx --calib samples.npy --fps 1000 --clock 100",
    .print = print_exploration,
};
