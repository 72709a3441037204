// A command is one file that defines a Command, and one row of the table in commands.c.
#pragma once

#include "cli/options.h"

#include <jansson.h>

enum { MAX_OPTION_GROUPS = 8 };

typedef struct {
    const char *name;
    const char *operand; // placeholder of its one operand, such as "DIR"; NULL if it takes none
    const char *summary; // one line, without a full stop
    // Its options, then NULL. Every command also has those of `common_options`.
    const OptionGroup *groups[MAX_OPTION_GROUPS];
    const char *examples; // command lines, separated by newlines

    // Does the job and returns the object that --json prints. A job that failed sets `error`, and
    // may still return its findings.
    json_t *(*run)(const Arguments *arguments, GError **error);
    // Writes that object to standard output for people.
    void (*print)(const json_t *result, const Arguments *arguments);
} Command;

// Ends with NULL.
extern const Command *const commands[];

// --json, --help and --version.
extern const OptionGroup common_options;
