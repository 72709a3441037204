// ONNX's own backend tests, and the parts of docs/operators.md that are generated.
// With UPDATE_DOCS set, the tests rewrite those parts instead of comparing them.
#include "frontend/dims.h"
#include "frontend/onnx/file/tensor_file.h"
#include "frontend/onnx/import.h"
#include "frontend/onnx/inputs.h"
#include "frontend/onnx/operators.h"
#include "frontend/onnx/translate.h"
#include "ir/passes/simplify.h"
#include "ir/run/evaluate.h"

#include <criterion/criterion.h>
#include <math.h>

#define TEST_DATA "/usr/share/libonnx-testdata/data"

enum { MAX_TENSORS = 32 };

// Which of a case's inputs become initializers.
typedef enum { BIND_NONE, BIND_WEIGHTS, BIND_ALL } Binding;
typedef enum { COMPUTED, FOLDED, OUTSIDE_LIMITS, UNSUPPORTED, OUTCOMES } Outcome;

typedef struct {
    Samples base;
    OnnxTensor tensors[MAX_TENSORS];
    int64_t sizes[MAX_TENSORS];
} CaseSamples;

static bool read_sample(const Samples *base, int64_t sample, int port, float *values,
                        GError **error G_GNUC_UNUSED) {
    const CaseSamples *samples = (const CaseSamples *)base;
    memcpy(values, samples->tensors[port].values + sample * samples->sizes[port],
           samples->sizes[port] * sizeof(float));
    return true;
}

static char *tensor_path(const char *folder, const char *kind, size_t index) {
    return g_strdup_printf("%s/test_data_set_0/%s_%zu.pb", folder, kind, index);
}

static OnnxTensor read_tensor(const char *folder, const char *kind, size_t index) {
    g_autofree char *path = tensor_path(folder, kind, index);
    OnnxTensor tensor;
    cr_assert(onnx_read_tensor(path, &tensor, NULL), "%s", path);
    g_free(tensor.name);
    return tensor;
}

static void compare_output(const char *folder, const Port *port, size_t index, const float *actual,
                           int64_t count) {
    OnnxTensor expected = read_tensor(folder, "output", index);
    int64_t size = dims_product(expected.dims, expected.rank);
    cr_assert_eq(count * dims_product(port->dims, port->rank), size, "%s: wrong size", folder);
    cr_expect(port->rank <= expected.rank && port->rank >= expected.rank - 1, "%s: wrong rank",
              folder);
    for (int place = 1; place <= MIN(port->rank, expected.rank - 1); place++)
        cr_expect_eq(port->dims[port->rank - place], expected.dims[expected.rank - place],
                     "%s: wrong shape", folder);
    bool right = true;
    int64_t i = 0;
    for (; i < size && right; i++)
        right = actual[i] == expected.values[i] ||
                (isnan(actual[i]) && isnan(expected.values[i])) ||
                fabsf(actual[i] - expected.values[i]) <= 1e-5 + 1e-3 * fabsf(expected.values[i]);
    cr_expect(right, "%s: %g instead of %g", folder, actual[i - 1], expected.values[i - 1]);
    g_free(expected.values);
}

// `inputs` are the names of the case's input files, in order.
static void run_and_compare(const char *folder, Graph *graph, GPtrArray *inputs, size_t outputs) {
    g_autoptr(GError) error = NULL;
    cr_assert(graph_simplify(graph, &error), "%s: %s", folder, error->message);
    CaseSamples samples = {.base = {.count = 1, .read = read_sample}};
    for (guint k = 0; k < graph->inputs->len; k++) {
        const Port *port = graph_input(graph, k);
        guint index;
        samples.sizes[k] = dims_product(port->dims, port->rank);
        samples.tensors[k] =
            g_ptr_array_find_with_equal_func(inputs, port->name, g_str_equal, &index)
                ? read_tensor(folder, "input", index)
                : (OnnxTensor){.values = g_new0(float, 1)};
        samples.base.count =
            dims_product(samples.tensors[k].dims, samples.tensors[k].rank) / samples.sizes[k];
    }
    float *results[MAX_TENSORS];
    for (guint k = 0; k < graph->outputs->len; k++)
        results[k] =
            g_new(float, samples.base.count *shape_size(graph_output(graph, k)->node->shape));
    cr_assert(
        graph_run(graph, IN_FLOAT, &samples.base, 0, samples.base.count, results, NULL, &error),
        "%s: %s", folder, error->message);
    for (guint k = 0; k < graph->outputs->len; k++) {
        if (k < outputs)
            compare_output(folder, graph_output(graph, k), k, results[k], samples.base.count);
        g_free(results[k]);
    }
    for (guint k = 0; k < graph->inputs->len; k++)
        g_free(samples.tensors[k].values);
}

static GPtrArray *free_inputs(const Onnx__GraphProto *graph) {
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < graph->n_input; i++) {
        bool stored = false;
        for (size_t j = 0; j < graph->n_initializer; j++)
            stored |= g_str_equal(graph->input[i]->name, graph->initializer[j]->name);
        if (!stored)
            g_ptr_array_add(names, graph->input[i]->name);
    }
    return names;
}

static void bind_inputs(const char *folder, Onnx__GraphProto *graph, GPtrArray *inputs, guint first,
                        guint end) {
    for (guint i = first; i < end; i++) {
        g_autofree char *path = tensor_path(folder, "input", i);
        size_t place = 0;
        while (graph->input[place]->name != inputs->pdata[i])
            place++;
        const Onnx__TypeProto__Tensor *declared = declared_tensor(graph->input[place]);
        if (!declared)
            continue; // a sequence or an optional
        Onnx__TensorProto *tensor = tensor_file_read(path, NULL);
        // The files hold the bits of bfloat16 numbers as uint16.
        tensor->data_type = declared->elem_type;
        g_free(tensor->name);
        tensor->name = g_strdup(inputs->pdata[i]);
        graph->initializer =
            g_renew(Onnx__TensorProto *, graph->initializer, graph->n_initializer + 1);
        graph->initializer[graph->n_initializer++] = tensor;
    }
}

// A model must have an input, so one without gets a scalar that is also its last output.
static void add_bystander(Onnx__ValueInfoProto ***list, size_t *count) {
    static const uint8_t scalar_float[] = "\n\tbystander\x12\x06\n\x04\x08\x01\x12";
    *list = g_renew(Onnx__ValueInfoProto *, *list, *count + 1);
    (*list)[(*count)++] = onnx__value_info_proto__unpack(NULL, sizeof scalar_float, scalar_float);
}

static bool any_matches(const char *pattern, const json_t *obstacles) {
    bool matches = false;
    for (size_t i = 0; i < json_array_size(obstacles); i++)
        matches |= g_regex_match_simple(
            pattern, json_string_value(json_object_get(json_array_get(obstacles, i), "reason")), 0,
            0);
    return matches;
}

// A refusal of supported operators must be for a limit that the manual states.
static Outcome judge_refusal(const char *folder, const json_t *obstacles) {
    static const char documented[] =
        "not a tensor of a supported type|type \\w+, which is not|casts to "
        "(string|bfloat16)|training mode|"
        "1-D signals and 2-D images|its output .* is not supported|no elements|not finite|"
        "DynamicQuantizeLinear, whose scale|computed factors|must be constant|must be a single "
        "constant|computes in|depend on no input|"
        "'(cubic|tf_crop_and_resize|add|mul)' is not supported|align_corners|--input-shape|opset 8|"
        // Inputs without elements, whose first size of 0 is taken for a free batch.
        "the shape 3x4x0$|add up to its input of shape 1$";
    if (any_matches("^this operator.* is not supported|: this operator", obstacles))
        return UNSUPPORTED;
    g_autofree char *text = json_dumps(obstacles, 0);
    cr_expect(any_matches(documented, obstacles), "%s: %s", folder, text);
    return OUTSIDE_LIMITS;
}

// Every binding that imports must give the right answer.
static Outcome run_case(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "model.onnx", NULL);
    g_autoptr(ModelFile) file = model_file_read(path, NULL, NULL);
    cr_assert_not_null(file, "%s", path);
    Onnx__GraphProto *proto = file->proto->graph;
    g_autoptr(GPtrArray) inputs = free_inputs(proto);
    size_t outputs = proto->n_output;
    Outcome outcome = UNSUPPORTED;
    for (Binding binding = BIND_NONE; binding <= BIND_ALL; binding++) {
        if (binding == BIND_WEIGHTS)
            bind_inputs(folder, proto, inputs, 1, inputs->len);
        if (binding == BIND_ALL) {
            bind_inputs(folder, proto, inputs, 0, MIN(inputs->len, 1));
            add_bystander(&proto->input, &proto->n_input);
            add_bystander(&proto->output, &proto->n_output);
        }
        json_auto_t *findings = json_object();
        g_autoptr(Graph) graph = NULL;
        g_autoptr(GError) error = NULL;
        cr_expect(translate_model(file, &(ImportOptions){0}, findings, &graph, &error), "%s: %s",
                  folder, error->message);
        if (graph) {
            run_and_compare(folder, graph, inputs, outputs);
            outcome = MIN(outcome, binding == BIND_ALL ? FOLDED : COMPUTED);
        } else if (binding == BIND_WEIGHTS && outcome != COMPUTED) {
            outcome = judge_refusal(folder, json_object_get(findings, "obstacles"));
        }
    }
    return outcome;
}

static void check_manual(const char *section, const char *text) {
    const char *path = SOURCE_DIR "/docs/operators.md";
    g_autofree char *page = NULL;
    cr_assert(g_file_get_contents(path, &page, NULL, NULL));
    g_autofree char *marker = g_strdup_printf("<!-- %s -->\n", section);
    g_auto(GStrv) parts = g_strsplit(page, marker, 3);
    cr_assert_eq(g_strv_length(parts), 3, "the page lacks a pair of %s", marker);
    g_autofree char *updated = g_strconcat(parts[0], marker, text, "\n", marker, parts[2], NULL);
    if (g_getenv("UPDATE_DOCS"))
        cr_assert(g_file_set_contents(path, updated, -1, NULL));
    else
        cr_expect(g_str_equal(page, updated), "%s is stale; it should have\n%s", path, text);
}

// Runs the cases in a folder, and appends their row to a table.
static void run_suite(const char *suite, GString *table) {
    g_autoptr(GDir) cases = g_dir_open(suite, 0, NULL);
    cr_assert_not_null(cases, "%s is missing; run scripts/test", suite);
    int counts[OUTCOMES] = {0}, total = 0;
    for (const char *name; (name = g_dir_read_name(cases)); total++) {
        g_autofree char *folder = g_build_filename(suite, name, NULL);
        counts[run_case(folder)]++;
    }
    g_autofree char *name = g_path_get_basename(suite);
    g_string_append_printf(table, "| %s | %d | %d | %d | %d | %d |\n", name, total,
                           counts[COMPUTED], counts[FOLDED], counts[OUTSIDE_LIMITS],
                           counts[UNSUPPORTED]);
}

Test(backend, every_case_is_right_or_clearly_refused) {
    static const char *const suites[] = {"node", "pytorch-converted", "pytorch-operator"};
    g_autoptr(GString) table = g_string_new(
        "\n| suite | cases | right | right as constants only | refused: a limit in the notes | "
        "refused: other operators |\n|---|---|---|---|---|---|\n");
    for (size_t i = 0; i < G_N_ELEMENTS(suites); i++) {
        g_autofree char *suite = g_build_filename(TEST_DATA, suites[i], NULL);
        run_suite(suite, table);
    }
    run_suite(SOURCE_DIR "/build/transformer-operators", table); // of newer_cases.py
    check_manual("backend tests", table->str);
    g_autofree char *operators = onnx_operator_tables();
    check_manual("operator tables", operators);
}
