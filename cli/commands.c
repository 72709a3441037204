#include "cli/command.h"

// One row per command, in the order of the help.
#define COMMANDS(ROW)                                                                              \
    ROW(compile_command)                                                                           \
    ROW(inspect_command)                                                                           \
    ROW(run_command)                                                                               \
    ROW(sim_command)                                                                               \
    ROW(explore_command)                                                                           \
    ROW(synth_command)                                                                             \
    ROW(devices_command)                                                                           \
    ROW(manual_command)                                                                            \
    ROW(completion_command)

#define DECLARE(command) extern const Command command;
COMMANDS(DECLARE)

#define ADDRESS(command) &(command),
const Command *const commands[] = {COMMANDS(ADDRESS) NULL};

const OptionGroup common_options = {
    "General",
    (const Option[]){
        {"json", OPTION_FLAG, .help = "print the result as one JSON object"},
        {"help", OPTION_FLAG, .help = "show the options and examples", .letter = 'h'},
        {"version", OPTION_FLAG, .help = "show the version"},
        {0},
    },
};
