// What --help shows.
#pragma once

#include "cli/command.h"

#define TOOL_SUMMARY "compile ONNX models to FPGA accelerators"

char *help_overview(void);
char *help_for_command(const Command *command);

// "-o, --output DIR"
char *help_option_synopsis(const Option *option);
// "onnx2hw run MODEL [OPTION...]"
char *help_command_synopsis(const Command *command);
