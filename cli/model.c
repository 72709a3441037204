#include "cli/model.h"

const OptionGroup import_options = {
    "Import",
    (const Option[]){
        {"input-shape", OPTION_TEXT, "[NAME=]1x3x224x224",
         .help = "the size of an input; repeat it for several"},
        {"stop-at", OPTION_TEXT, "TENSOR", .help = "end the network here; repeat it for several"},
        {"ignore", OPTION_TEXT, "LAYER",
         .help = "pass this layer's input through; may be repeated"},
        {"transpose", OPTION_FLAG, .help = "swap the two spatial axes in the whole graph"},
        {0},
    },
};

ImportOptions import_options_from(const Arguments *arguments) {
    return (ImportOptions){
        .input_shapes = option_list(arguments, "input-shape"),
        .stop_at = option_list(arguments, "stop-at"),
        .ignore = option_list(arguments, "ignore"),
        .transpose = option_given(arguments, "transpose"),
    };
}
