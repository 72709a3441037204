#include "api/pipeline/advice.h"

#include "export/schedule/advice.h"
#include "export/target/memory_cost.h"
#include "ir/ops/conv.h"

#include <math.h>

enum { USUAL_BITS = 8, FEWEST_BITS = 4 };

typedef struct {
    const Compilation *compilation;
    const DesignOptions *options;
    GPtrArray *remedies; // text: each builds the design for the same device
    char *devices;       // a sentence that names others, or NULL
} Advice;

// The bytes that the weights alone take at a width.
static double weight_bytes(const Graph *graph, int bits) {
    double count = 0;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (node->op == &conv_operator)
            count += (double)conv_depth(node) * node->shape.channels;
    }
    return count * bits / 8;
}

// The most that a device which is still in question can store.
static double most_bytes(const Advice *advice) {
    double bytes = most_storage_bytes(advice->options->device);
    int count;
    const Device *devices = device_table(&count);
    for (int i = 0; !advice->devices && i < count; i++)
        bytes = fmax(bytes, most_storage_bytes(&devices[i]));
    return bytes;
}

// Narrows a width of the options, where 0 is the compiler's choice.
static int narrowed(int option, int bits) {
    return option ? MIN(option, bits) : bits;
}

// The options with at most `bits` bits, and with no layer's own width. `no_widths` is an empty
// list. The result shares all that it points to.
static Options narrowed_options(const Options *options, int bits, GArray *no_widths) {
    Options narrow = *options;
    narrow.quantization.weight_bits =
        (OptionalInteger){true, narrowed(options_weight_bits(options), bits)};
    narrow.quantization.activation_bits =
        (OptionalInteger){true, narrowed(options_activation_bits(options), bits)};
    narrow.quantization.layer_bits = no_widths;
    return narrow;
}

static bool lacks_samples_for_narrow_widths(const Options *options) {
    return !options->quantization.calib.path && !options_weight_bits(options) &&
           !options_activation_bits(options);
}

// How the user gets from `options` to the widths of `narrow`.
static char *describe_widths(const Options *options, const Options *narrow) {
    GString *text = g_string_new(NULL);
    if (lacks_samples_for_narrow_widths(options))
        g_string_append(text, "--calib DATA ");
    if (options->quantization.weight_bits.is_given ||
        options->quantization.activation_bits.is_given)
        g_string_append_printf(text, "--weight-bits %d --activation-bits %d",
                               options_weight_bits(narrow), options_activation_bits(narrow));
    else
        g_string_append_printf(text, "--bits %d", options_weight_bits(narrow));
    if (options->quantization.layer_bits->len)
        g_string_append(text, " and leaving out --layer-bits");
    if (lacks_samples_for_narrow_widths(options))
        g_string_append_printf(text, " (without samples every width is %d bits)", MAX_BITS);
    else
        g_string_append(text, " (may cost accuracy)");
    return g_string_free(text, FALSE);
}

// Quantizes the model anew with at most `bits` bits. Returns whether the design is then built for
// the same device.
static bool try_width(Advice *advice, int bits) {
    const Compilation *refused = advice->compilation;
    const Options *options = refused->options;
    g_autoptr(GArray) no_widths = g_array_new(FALSE, FALSE, sizeof(LayerBits));
    Options narrow = narrowed_options(options, bits, no_widths);
    bool differs = options_weight_bits(&narrow) != options_weight_bits(options) ||
                   options_activation_bits(&narrow) != options_activation_bits(options) ||
                   options->quantization.layer_bits->len;
    if (!differs || weight_bytes(refused->graph, options_weight_bits(&narrow)) > most_bytes(advice))
        return false;
    g_auto(Compilation)
        trial = {.options = &narrow, .listener = refused->listener, .is_trial = true};
    if (!pipeline_run(&trial, GOAL_FIXED_POINT_GRAPH, NULL))
        return false;
    g_autofree char *widths = describe_widths(options, &narrow);
    if (advice_is_possible(trial.graph, advice->options)) {
        g_ptr_array_add(advice->remedies, g_steal_pointer(&widths));
        return true;
    }
    if (advice->devices || advice->remedies->len)
        return false;
    g_autofree char *devices = advice_on_devices(trial.graph, advice->options, true);
    if (devices)
        advice->devices = g_strdup_printf("With %s it would fit %s.", widths, devices);
    return false;
}

// Widths below the usual cost accuracy, so they come up only if nothing else keeps the device.
static void try_widths(Advice *advice) {
    if (try_width(advice, USUAL_BITS) ||
        lacks_samples_for_narrow_widths(advice->compilation->options))
        return;
    for (int bits = USUAL_BITS - 2; bits >= FEWEST_BITS && !advice->remedies->len; bits -= 2)
        try_width(advice, bits);
}

void advice_add(const Compilation *compilation, const DesignOptions *options,
                const Shortfall *shortfall, GError **error) {
    if (!*shortfall->summary || !error || progress_is_cancelled(&compilation->listener->progress))
        return;
    g_autoptr(GPtrArray) remedies = g_ptr_array_new_with_free_func(g_free);
    advice_on_options(compilation->graph, options, shortfall, remedies);
    g_autofree char *devices = advice_on_devices(compilation->graph, options, remedies->len == 0);
    Advice advice = {compilation, options, remedies,
                     devices ? g_strdup_printf("It would fit %s.", devices) : NULL};
    try_widths(&advice);

    GString *text = g_string_new((*error)->message);
    if (remedies->len)
        g_string_append(text, remedies->len > 1 ? "\nEach of these would do:" : "\nThis would do:");
    for (guint i = 0; i < remedies->len; i++)
        g_string_append_printf(text, "\n  %s", (const char *)remedies->pdata[i]);
    if (advice.devices)
        g_string_append_printf(text, "\n%s", advice.devices);
    g_autofree char *boards = advice_on_boards(compilation->graph, options);
    bool has_bare_part = compilation->options->hardware.device != NULL;
    if (boards)
        g_string_append_printf(text, "\nWith DRAM it would fit these boards (%s): %s.",
                               has_bare_part ? "--board in place of --device" : "--board", boards);
    if (!remedies->len && !advice.devices && !boards)
        g_string_append(text, "\nIt fits none of the built-in devices. A smaller --input-shape, or "
                              "--stop-at, makes a smaller design.");
    g_free(advice.devices);
    g_free((*error)->message);
    (*error)->message = g_string_free(text, FALSE);
}
