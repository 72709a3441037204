#include "api/pipeline/likely_state.h"

#include <string.h>

#define WORD(choices) "(?<![a-z])(" choices ")(?![a-z])"

static const char state_words[] = "state|cache|hidden|" WORD("h|c|hx|cx|cell|mem|memory|past");
// What tells the two names of one state apart, as in h_in and h_out, or h0 and hn.
static const char side_words[] =
    WORD("in|input|out|output|new|next|prev|init|initial|final|past|present") "|[^a-z0-9]|[0n]$";

static char *stem_of(const Port *port) {
    g_autoptr(GRegex) sides = g_regex_new(side_words, 0, 0, NULL);
    g_autofree char *name = g_ascii_strdown(port->name, -1);
    return g_regex_replace_literal(sides, name, -1, 0, "", 0, NULL);
}

static bool looks_like_state(const Port *input) {
    return input->starts_recurrence ||
           g_regex_match_simple(state_words, input->name, G_REGEX_CASELESS, 0);
}

static bool are_alike(const Port *input, const Port *output, bool by_name) {
    if (input->type != output->type || input->rank != output->rank ||
        memcmp(input->dims, output->dims, input->rank * sizeof *input->dims) != 0)
        return false;
    g_autofree char *own = by_name ? stem_of(input) : NULL;
    g_autofree char *other = by_name ? stem_of(output) : NULL;
    return g_strcmp0(own, other) == 0;
}

// State usually follows the data on both sides, in the same order, so pairs are made from the end.
static void pair_up(const Graph *graph, bool by_name, const Port **partners, bool *is_taken) {
    for (guint i = graph->inputs->len; i-- > 0;)
        for (guint k = graph->outputs->len; k-- > 0 && !partners[i];)
            if (!is_taken[k] && are_alike(graph_input(graph, i), graph_output(graph, k), by_name) &&
                looks_like_state(graph_input(graph, i))) {
                partners[i] = graph_output(graph, k);
                is_taken[k] = true;
            }
}

void note_likely_state(const Graph *graph, Listener *listener) {
    g_autofree const Port **partners = g_new0(const Port *, graph->inputs->len); // by input
    g_autofree bool *is_taken = g_new0(bool, graph->outputs->len);
    pair_up(graph, true, partners, is_taken);
    pair_up(graph, false, partners, is_taken);
    g_autoptr(GString) options = g_string_new(NULL);
    guint pairs = 0;
    for (guint i = 0; i < graph->inputs->len; i++)
        if (partners[i]) {
            g_autofree char *pair =
                g_strconcat(partners[i]->name, "=", graph_input(graph, i)->name, NULL);
            g_autofree char *word = g_shell_quote(pair);
            g_string_append_printf(options, " --state %s", word);
            pairs++;
        }
    // A stream needs data to go in and results to come out. Without the first, this is more likely
    // a layer of a transformer, from hidden states to hidden states.
    if (pairs > 0 && pairs < graph->inputs->len && pairs < graph->outputs->len)
        listener_note(listener,
                      "some inputs and outputs look like the state of a stream; to keep it inside "
                      "the design from frame to frame, add:%s",
                      options->str);
}
