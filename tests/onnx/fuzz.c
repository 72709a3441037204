// The libFuzzer entry point for the importer. Any input must give a valid graph or a refusal.
#include "frontend/onnx/translate.h"
#include "ir/passes/simplify.h"

// Small, so that inputs which only ask for much memory are refused as quickly as the rest.
enum { FUZZ_ALLOWANCE = 1 << 22 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(ModelFile) file = model_file_parse(bytes, size, "absent/model.onnx", NULL);
    if (!file)
        return 0;
    file->allowance = FUZZ_ALLOWANCE;
    ImportOptions options = {.transpose = file->proto->ir_version == 1};
    json_auto_t *findings = json_object();
    g_autoptr(Graph) graph = NULL;
    g_autoptr(GError) error = NULL;
    if (!translate_model(file, &options, findings, &graph, &error) &&
        strstr(error->message, "' is not valid: "))
        g_error("%s", error->message);
    if (graph)
        graph_simplify(graph, NULL);
    else
        onnx_check_obstacles("model", findings, NULL);
    return 0;
}
