#include "export/software/emulator.h"

#include "export/rtl/template.h"
#include "ir/loops.h"
#include "ir/ops/feedback.h"
#include "ir/ops/operator.h"
#include "ir/store/record.h"

#include <inttypes.h>
#include <string.h>

static const char *const shipped_folders[] = {"export/templates/golden", "ir/golden", "ir/ops"};

// The folder is flat, so that `cc *.c` builds it.
static void add_source(Files *files, const char *path) {
    GString *text = g_string_new(template_text(path));
    g_string_replace(text, "#include \"ir/golden/", "#include \"", 0);
    g_string_replace(text, "#include \"ir/ops/", "#include \"", 0);
    g_string_replace(text, "#include \"ir/", "#include \"", 0);
    files_add_text(files, g_string_free(text, FALSE), "golden/%s", strrchr(path, '/') + 1);
}

// Everything but letters, digits and a few safe marks is written in octal.
static void append_string(GString *text, const char *string) {
    g_string_append_c(text, '"');
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        if (g_ascii_isalnum(*c) || strchr("_-.:/ ", *c))
            g_string_append_c(text, (char)*c);
        else
            g_string_append_printf(text, "\\%03o", *c);
    g_string_append_c(text, '"');
}

// Weights come by the million, and printf would take most of the time.
static void append_integer(GString *text, int64_t value) {
    char digits[24], *first = digits + sizeof digits;
    for (int64_t rest = value; rest || first == digits + sizeof digits; rest /= 10)
        *--first = (char)('0' + ABS(rest % 10));
    if (value < 0)
        *--first = '-';
    g_string_append_len(text, first, digits + sizeof digits - first);
}

static void append_element(GString *text, MemberType type, const void *array, int64_t i) {
    if (type == MEMBER_DOUBLE) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(text, g_ascii_dtostr(digits, sizeof digits, ((const double *)array)[i]));
    } else if (type == MEMBER_RESCALE) {
        const ChannelRescale *rescale = (const ChannelRescale *)array + i;
        g_string_append_printf(text, "{%" PRId64 ",%d,%d,%d,%d,%d}", rescale->offset,
                               rescale->multiplier, rescale->shift, rescale->zero, rescale->low,
                               rescale->high);
    } else if (type == MEMBER_INT16) {
        append_integer(text, ((const int16_t *)array)[i]);
    } else if (type == MEMBER_CODE) {
        append_integer(text, ((const Code *)array)[i]);
    } else if (type == MEMBER_INT) {
        append_integer(text, ((const int32_t *)array)[i]);
    } else {
        append_integer(text, ((const int64_t *)array)[i]);
    }
}

static void append_array(GString *text, const Member *member, const void *array, int64_t count) {
    static const char *const types[] = {
        [MEMBER_INT] = "int32_t",   [MEMBER_CODE] = "Code",
        [MEMBER_INT16] = "int16_t", [MEMBER_INT64] = "int64_t",
        [MEMBER_DOUBLE] = "double", [MEMBER_RESCALE] = "ChannelRescale"};
    g_string_append_printf(text, "(%s[]){", types[member->type]);
    gsize line = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || text->len - line > 80) {
            g_string_append(text, "\n        ");
            line = text->len;
        }
        append_element(text, member->type, array, i);
        g_string_append_c(text, ',');
    }
    g_string_append_c(text, '}');
}

static void append_record(GString *text, const Node *node, Record record) {
    for (const Member *member = record.members; member->c_name; member++)
        if (member_is_scalar(member)) {
            g_string_append_printf(text, "    .%s = %d,\n", member->c_name,
                                   record_scalar(record, member));
        } else if (member->count && member->count(node)) {
            g_string_append_printf(text, "    .%s = ", member->c_name);
            append_array(text, member, *record_array(record, member), member->count(node));
            g_string_append(text, ",\n");
        }
}

static void append_node(GString *text, const Node *node) {
    // An affine has only float parameters.
    g_autoptr(GString) params = g_string_new(NULL);
    append_record(params, node, node_record(node, RECORD_OF_PARAMS));
    if (params->len)
        g_string_append_printf(text, "\nstatic %s params%d = {\n%s};\n", node->op->params_type,
                               node->id, params->str);
    g_string_append_printf(text, "\nstatic Node node%d = {\n    .id = %d,\n    .name = ", node->id,
                           node->id);
    append_string(text, node->name);
    g_string_append_printf(text, ",\n    .input_count = %d,\n", node->input_count);
    for (int k = 0; k < node->input_count; k++)
        g_string_append_printf(text, "%s&node%d%s", k ? "" : "    .inputs = (Node *[]){",
                               node->inputs[k]->id, k + 1 < node->input_count ? ", " : "},\n");
    if (params->len)
        g_string_append_printf(text, "    .params = &params%d,\n", node->id);
    append_record(text, node, node_record(node, RECORD_OF_NODE));
    g_string_append(text, "};\n");
}

static void append_ports(GString *text, const char *side, const GPtrArray *ports) {
    g_string_append_printf(text, "    .%s_count = %u,\n    .%ss = (const Node *const[]){", side,
                           ports->len, side);
    for (guint i = 0; i < ports->len; i++)
        g_string_append_printf(text, "&node%d, ", ((const Port *)ports->pdata[i])->node->id);
    g_string_append(text, "NULL},\n");
}

static void append_includes(GString *text, const Graph *graph) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_string_append(text, "#include \"emulator.h\"\n");
    g_hash_table_add(seen, (void *)&carry_operator); // it is in its feedback's header
    for (guint id = 0; id < graph->nodes->len; id++)
        if (g_hash_table_add(seen, (void *)graph_node(graph, id)->op))
            g_string_append_printf(text, "#include \"%s.h\"\n", node_kind(graph_node(graph, id)));
}

static void append_loop(GString *text, const GPtrArray *loop, Node *const *partners) {
    g_autofree LoopMember *members = loop_members(loop, partners);
    g_string_append_printf(text, ", .loop_size = %u, .loop = (const LoopMember[]){", loop->len);
    for (guint i = 0; i < loop->len; i++)
        g_string_append_printf(text, "\n        {&node%d, %d},", members[i].node->id,
                               members[i].carry);
    g_string_append_c(text, '}');
}

static void append_steps(GString *text, const Graph *graph) {
    g_autofree Node **partners = graph_edge_partners(graph);
    g_autoptr(GPtrArray) loops = graph_step_loops(graph);
    guint next_loop = 0;
    g_string_append(text, "\nstatic const Step steps[] = {\n");
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        const GPtrArray *loop = next_loop < loops->len ? loops->pdata[next_loop] : NULL;
        g_string_append_printf(text, "    {.node = &node%u", id);
        if (node->op->kernel)
            g_string_append_printf(text, ", .kernel = &%s_kernel", node_kind(node));
        if (node->op == &feedback_operator)
            g_string_append_printf(text, ", .carry = &node%d", partners[id]->id);
        if (loop && loop->pdata[0] == node) {
            append_loop(text, loop, partners);
            next_loop++;
        }
        g_string_append(text, "},\n");
    }
    g_string_append(text, "};\n");
}

static char *network_source(const Graph *graph, const char *design_name) {
    GString *text = g_string_new("// The network in fixed point. Generated by onnx2hw.\n");
    append_includes(text, graph);
    for (guint id = 0; id < graph->nodes->len; id++)
        append_node(text, graph_node(graph, id));
    append_steps(text, graph);
    g_string_append(text, "\nconst Network network = {\n    .name = ");
    append_string(text, design_name);
    g_string_append_printf(text, ",\n    .step_count = %u,\n    .steps = steps,\n",
                           graph->nodes->len);
    g_string_append_printf(text, "    .has_state = %d,\n", graph_has_state(graph));
    append_ports(text, "input", graph->inputs);
    append_ports(text, "output", graph->outputs);
    g_string_append(text, "};\n");
    return g_string_free(text, FALSE);
}

void emulator_emit(const Graph *graph, const char *design_name, Files *files) {
    add_source(files, "ir/node.h");
    for (size_t i = 0; i < G_N_ELEMENTS(shipped_folders); i++) {
        g_auto(GStrv) paths = template_list(shipped_folders[i]);
        for (char **path = paths; *path; path++)
            add_source(files, *path);
    }
    files_add_text(files, network_source(graph, design_name), "golden/network.c");
}
