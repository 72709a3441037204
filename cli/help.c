#include "cli/help.h"

#include <string.h>

enum { HELP_COLUMN = 28, PAGE_WIDTH = 80 };

char *help_option_synopsis(const Option *option) {
    GString *text = g_string_new(NULL);
    if (option->letter)
        g_string_append_printf(text, "-%c, ", option->letter);
    g_string_append_printf(text, "--%s", option->name);
    if (option->value)
        g_string_append_printf(text, " %s", option->value);
    return g_string_free(text, FALSE);
}

char *help_command_synopsis(const Command *command) {
    return g_strdup_printf("onnx2hw %s%s%s [OPTION...]", command->name, command->operand ? " " : "",
                           command->operand ? command->operand : "");
}

static void append_entry(GString *text, const char *term, const char *meaning, int indent) {
    g_string_append_printf(text, "  %s", term);
    int column = 2 + (int)strlen(term);
    g_auto(GStrv) words = g_strsplit(meaning, " ", 0);
    for (char **word = words; *word; word++) {
        int length = (int)strlen(*word);
        if (word == words ? column + 2 > indent : column + 1 + length > PAGE_WIDTH) {
            g_string_append_c(text, '\n');
            column = 0;
        }
        int gap = MAX(1, indent - column);
        g_string_append_printf(text, "%*s%s", gap, "", *word);
        column += gap + length;
    }
    g_string_append_c(text, '\n');
}

static void append_group(GString *text, const OptionGroup *group) {
    g_string_append_printf(text, "\n%s:\n", group->title);
    for (const Option *option = group->options; option->name; option++) {
        g_autofree char *synopsis = help_option_synopsis(option);
        append_entry(text, synopsis, option->help, HELP_COLUMN);
    }
}

char *help_for_command(const Command *command) {
    g_autofree char *synopsis = help_command_synopsis(command);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Usage: %s\n\n%c%s.\n", synopsis, g_ascii_toupper(command->summary[0]),
                    command->summary + 1);
    for (const OptionGroup *const *group = command->groups; *group; group++)
        append_group(text, *group);
    append_group(text, &common_options);
    g_string_append(text, "\nExamples:\n");
    g_auto(GStrv) examples = g_strsplit(command->examples, "\n", 0);
    for (char **example = examples; *example; example++)
        if (**example)
            g_string_append_printf(text, "  %s\n", *example);
    return g_string_free(text, FALSE);
}

char *help_overview(void) {
    GString *text = g_string_new("onnx2hw: " TOOL_SUMMARY "\n\n"
                                 "Usage: onnx2hw MODEL.onnx --target dneuro [OPTION...]\n"
                                 "       onnx2hw COMMAND ...\n\nCommands:\n");
    for (const Command *const *command = commands; *command; command++)
        append_entry(text, (*command)->name, (*command)->summary, HELP_COLUMN / 2);
    append_group(text, &common_options);
    g_string_append(text, "\nExamples:\n"
                          "  onnx2hw model.onnx --target dneuro --calib samples.npy --dsps 220\n"
                          "  onnx2hw run model_dneuro --input test.npy --labels labels.npy\n"
                          "  onnx2hw sim model_dneuro\n\n"
                          "'onnx2hw COMMAND --help' lists the options of a command.\n");
    return g_string_free(text, FALSE);
}
