// `compile` makes a design folder from a model. `describe` tells the same of a folder that exists.
#include "api/commands/command.h"
#include "api/commands/host_work.h"
#include "api/pipeline/advice.h"
#include "base/json_fields.h"
#include "export/folder/folder.h"
#include "export/folder/stored/keys.h"
#include "ir/quant/accuracy/account_words.h"

static const OptionRow compile_options[] = {
    {{"Output", "target", ONNX2HW_CHOICE, "dneuro",
      .help = "what to build: a dataflow accelerator (the default)"},
     INTO(hardware.target)},
    {{"Output", "output", ONNX2HW_PATH, "DIR",
      .help = "the design folder (default MODEL_dneuro, in the current folder)", .letter = 'o'},
     INTO(output)},
    {{"Output", "reuse", ONNX2HW_PATH, "DIR",
      .help = "compile for the shared engine of this design, so that its bitstream serves"},
     INTO(hardware.reuse)},
    {{"Output", "labels", ONNX2HW_DATA, "FILE",
      .help = "classes of the calibration samples, for the emulator to score"},
     INTO(labels)},
    {.parse = NULL},
};

// A sentence for each output, in the order of the quantization's account.
static json_t *accuracy_in_words(const Account *account) {
    json_t *sentences = json_array();
    for (int i = 0; i < account->output_count; i++) {
        g_autofree char *words = output_accuracy_in_words(&account->outputs[i]);
        json_array_append_new(sentences, json_valid_string(words));
    }
    return sentences;
}

// `memory_budget` is in bytes, or 0 for none.
static json_t *summarize(const Execution *execution, const StoredDesign *design, const Graph *graph,
                         int64_t memory_budget, const char *folder) {
    json_t *summary = stored_design_summary(design);
    if (memory_budget)
        json_object_set_new(summary, "memory_budget", json_integer(memory_budget));
    json_object_set_new(summary, "host_work", host_work_list(graph));
    json_object_set_new(summary, "folder", json_valid_string(folder));
    json_object_set_new(execution->details, "accuracy", accuracy_in_words(&design->account));
    return summary;
}

static json_t *compile(const Execution *execution, GError **error) {
    g_auto(Compilation)
        compilation = {.options = execution->options, .listener = execution->listener};
    if (!pipeline_run(&compilation, GOAL_FOLDER, error)) {
        advice_add(&compilation, &compilation.design_options, &compilation.shortfall, error);
        return NULL;
    }
    return summarize(execution, compilation.stored, compilation.graph,
                     compilation.design_options.memory_bytes, compilation.folder);
}

static json_t *describe(const Execution *execution, GError **error) {
    const char *path = execution->options->path;
    g_autoptr(Folder) folder = folder_open(path, error);
    return folder ? summarize(execution, folder->design, folder->graph, 0, path) : NULL;
}

const Command compile_command = {
    .description = {"compile", "MODEL"},
    .takes_model = true,
    .groups = {compile_options, quantization_options, hardware_options, import_options,
               processing_options},
    .execute = compile,
};

const Command describe_command = {
    .description = {"describe", "DIR"},
    .execute = describe,
};
