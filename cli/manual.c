// The man page and the bash completion, written from the table of commands.
#include "cli/help.h"

#include <stdio.h>

static void append_roff(GString *page, const char *request, const char *text) {
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_append_printf(page, "%s\\&%s\n", request, escaped->str);
}

static void append_roff_options(GString *page, const OptionGroup *group) {
    for (const Option *option = group->options; option->name; option++) {
        g_autofree char *synopsis = help_option_synopsis(option);
        append_roff(page, ".TP\n.B ", synopsis);
        append_roff(page, "", option->help);
    }
}

static void append_roff_command(GString *page, const Command *command) {
    g_autofree char *synopsis = help_command_synopsis(command);
    append_roff(page, ".SS ", synopsis);
    append_roff(page, "", command->summary);
    for (const OptionGroup *const *group = command->groups; *group; group++)
        append_roff_options(page, *group);
    append_roff(page, ".PP\nExamples:\n.IP\n.EX\n", command->examples);
    g_string_append(page, ".EE\n");
}

static json_t *text_result(GString *text) {
    json_t *result = json_pack("{ss}", "text", text->str);
    g_string_free(text, TRUE);
    return result;
}

static json_t *write_manual(const Arguments *arguments G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED) {
    GString *page =
        g_string_new(".TH ONNX2HW 1 \"\" \"onnx2hw " ONNX2HW_VERSION "\"\n"
                     ".SH NAME\nonnx2hw \\- " TOOL_SUMMARY "\n"
                     ".SH SYNOPSIS\n.B onnx2hw\nMODEL.onnx \\-\\-target dneuro [OPTION...]\n.br\n"
                     ".B onnx2hw\nCOMMAND ...\n"
                     ".SH DESCRIPTION\nQuantizes a network, schedules it within a budget of DSPs "
                     "and memory, and\n"
                     "writes SystemVerilog, a C driver and a bit-accurate model.\n"
                     "Without a command, the command is compile.\n.SH OPTIONS\n");
    append_roff_options(page, &common_options);
    g_string_append(page, ".SH COMMANDS\n");
    for (const Command *const *command = commands; *command; command++)
        append_roff_command(page, *command);
    g_string_append(page,
                    ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nturns colour off\n"
                    ".TP\n.B OMP_NUM_THREADS\nlimits the threads\n"
                    ".SH EXIT STATUS\n0 on success, 1 if the job failed, 2 for wrong usage.\n");
    return text_result(page);
}

static void append_option_names(GString *script, const OptionGroup *group) {
    for (const Option *option = group->options; option->name; option++)
        g_string_append_printf(script, " --%s", option->name);
}

// The `case` arms for a command: the choices after an option, and else its options.
static void append_completions(GString *script, const Command *command) {
    for (const OptionGroup *const *group = command->groups; *group; group++)
        for (const Option *option = (*group)->options; option->name; option++)
            if (option->kind == OPTION_CHOICE) {
                g_autofree char *words = g_strdelimit(g_strdup(option->value), "|", ' ');
                g_string_append_printf(script, "    %s,--%s,*) words='%s' ;;\n", command->name,
                                       option->name, words);
            }
    g_string_append_printf(script, "    %s,*,-*) words='", command->name);
    for (const OptionGroup *const *group = command->groups; *group; group++)
        append_option_names(script, *group);
    append_option_names(script, &common_options);
    g_string_append(script, "' ;;\n");
}

static json_t *write_completion(const Arguments *arguments G_GNUC_UNUSED,
                                GError **error G_GNUC_UNUSED) {
    GString *script = g_string_new("_onnx2hw() {\n    local command=compile words= commands='");
    for (const Command *const *command = commands; *command; command++)
        g_string_append_printf(script, " %s", (*command)->name);
    g_string_append(script,
                    " '\n"
                    "    [[ $commands == *\" ${COMP_WORDS[1]} \"* ]] && command=${COMP_WORDS[1]}\n"
                    "    case $command,$3,$2 in\n");
    for (const Command *const *command = commands; *command; command++)
        append_completions(script, *command);
    g_string_append(script, "    *) ((COMP_CWORD == 1)) && words=$commands ;;\n"
                            "    esac\n"
                            "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
                            "}\n"
                            "complete -o default -F _onnx2hw onnx2hw\n");
    return text_result(script);
}

static void print_text(const json_t *result, const Arguments *arguments G_GNUC_UNUSED) {
    fputs(json_string_value(json_object_get(result, "text")), stdout);
}

const Command manual_command = {
    .name = "manual",
    .summary = "print the man page",
    .examples = "onnx2hw manual | man -l -",
    .run = write_manual,
    .print = print_text,
};

const Command completion_command = {
    .name = "completion",
    .summary = "print the completion script for bash",
    .examples = "source <(onnx2hw completion)",
    .run = write_completion,
    .print = print_text,
};
