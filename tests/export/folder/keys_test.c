// design_keys.txt lists the current format, so that no key changes unnoticed. With UPDATE_DOCS set,
// the test rewrites the list instead of comparing it.
#include "base/json_fields.h"
#include "export/folder/folder.h"
#include "export/folder/stored/json_table.h"
#include "export/folder/stored/keys.h"
#include "frontend/recipe.h"
#include "ir/ops/operator.h"
#include "ir/store/record.h"
#include "ir/store/store.h"
#include "ir/whole_inputs.h"
#include "tests/export/folder/kept_folder.h"

#include <criterion/criterion.h>

TestSuite(keys, .init = kept_folder_unpack, .fini = kept_folder_remove);

// The lines of the list, sorted and each only once.
typedef GTree Lines;

G_GNUC_PRINTF(2, 3) static void add_line(Lines *lines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_tree_replace(lines, g_strdup_vprintf(format, arguments), NULL);
    va_end(arguments);
}

static void list_table(Lines *lines, const char *parent, const JsonKey *table) {
    static const char *const types[] = {
        [VALUE_BOOL] = "boolean",  [VALUE_INT] = "integer",   [VALUE_INT64] = "integer",
        [VALUE_WHOLE] = "integer", [VALUE_REAL] = "real",     [VALUE_TEXT] = "text",
        [VALUE_CHOICE] = "text",   [VALUE_OBJECT] = "object", [VALUE_JSON] = "object",
        [VALUE_UINT32] = "integer"};
    for (const JsonKey *row = table; row->key; row++) {
        if (row->type == VALUE_INLINED) {
            list_table(lines, parent, row->table);
            continue;
        }
        g_autofree char *path = g_strconcat(parent, "/", row->key, row->is_list ? "[]" : "", NULL);
        add_line(lines, "%s %s%s", path, types[row->type],
                 row->presence == KEY_REQUIRED ? "" : ", optional");
        for (int i = 0; i < row->choice_count; i++)
            add_line(lines, "%s = %s", path, row->choices[i]);
        if (row->table)
            list_table(lines, path, row->table);
    }
}

// The order of the arrays is that of graph.bin, so each has its number.
static void list_members(Lines *lines, const char *owner, const Member *members) {
    static const char *const types[] = {
        [MEMBER_BOOL] = "0 or 1",    [MEMBER_INT] = "int32",   [MEMBER_CODE] = "uint16",
        [MEMBER_INT16] = "int16",    [MEMBER_INT64] = "int64", [MEMBER_DOUBLE] = "double",
        [MEMBER_RESCALE] = "rescale"};
    int arrays = 0;
    add_line(lines, "/graph/nodes[%s] object", owner);
    for (const Member *member = members; member && member->c_name; member++) {
        if (member->type == MEMBER_FLOAT_ONLY)
            continue;
        g_autofree char *path = g_strdup_printf("/graph/nodes[%s]/%s", owner, member->key);
        if (member->count)
            add_line(lines, "%s array %d of %s", path, arrays++, types[member->type]);
        else if (!member->choices)
            add_line(lines, "%s %s", path, types[member->type]);
        for (int i = 0; member->choices && i <= member->high; i++)
            add_line(lines, "%s = %s", path, member->choices[i]);
    }
}

// An operator has the name of its file.
static void list_operators(Lines *lines) {
    g_autoptr(GDir) folder = g_dir_open(SOURCE_DIR "/ir/ops", 0, NULL);
    for (const char *file = g_dir_read_name(folder); file; file = g_dir_read_name(folder)) {
        g_autofree char *name = g_strndup(file, strcspn(file, "."));
        const Operator *op = operator_find(name);
        if (op)
            list_members(lines, op->name, op->members);
    }
}

// For the parts that have no table. With `are_choices`, the texts in them are part of the format.
static void list_values(Lines *lines, const char *path, json_t *value, bool are_choices) {
    const char *key;
    size_t index;
    json_t *inner;
    json_object_foreach(value, key, inner) {
        g_autofree char *inner_path = g_strconcat(path, "/", key, NULL);
        list_values(lines, inner_path, inner, are_choices);
    }
    json_array_foreach(value, index, inner) {
        g_autofree char *inner_path = g_strconcat(path, "[]", NULL);
        list_values(lines, inner_path, inner, are_choices);
    }
    if (json_is_string(value) && are_choices)
        add_line(lines, "%s = %s", path, json_string_value(value));
    else if (json_is_string(value))
        add_line(lines, "%s text", path);
    else if (json_is_number(value))
        add_line(lines, "%s %s", path, json_is_integer(value) ? "integer" : "real");
    else if (json_is_boolean(value))
        add_line(lines, "%s boolean", path);
}

static void list_graph(Lines *lines) {
    g_autoptr(Folder) folder = folder_open("design", NULL);
    cr_assert(folder);
    Port *input = graph_input(folder->graph, 0);
    input->range_is_assumed = true; // so that it has its optional keys
    input->least_peak = 1;
    port_set_limits(input, &(WholeLimits){0, 1}, 1);
    g_autoptr(GByteArray) arrays = g_byte_array_new();
    json_auto_t *graph = graph_store(folder->graph, arrays);
    const Member *common = node_record(input->node, RECORD_OF_NODE).members;
    list_members(lines, "", common);
    list_operators(lines);
    // What is left of a node without the members that the tables have.
    for (guint id = 0; id < folder->graph->nodes->len; id++)
        for (int r = 0; r < NODE_RECORDS; r++)
            for (const Member *member = node_record(graph_node(folder->graph, id), r).members;
                 member->c_name; member++)
                json_object_del(field_element(graph, "nodes", id), member->key);
    list_values(lines, "/graph", graph, false);
}

static void list_data_rules(Lines *lines) {
    for (int i = 0; i < MAX_PICTURE_STEPS; i++) { // more than any of the choices has values
        DataRules rules = {.preprocessing = {.step_count = 1,
                                             .steps = {{.kind = i % STEP_KIND_COUNT}},
                                             .turning = i % TURNING_COUNT,
                                             .map = i % PIXEL_MAP_COUNT}};
        json_auto_t *stored = data_rules_store(&rules);
        list_values(lines, "/data", stored, true);
    }
}

static void expect_among(Lines *lines, Lines *others, const char *change) {
    for (GTreeNode *line = g_tree_node_first(lines); line; line = g_tree_node_next(line))
        cr_expect(g_tree_lookup_node(others, g_tree_node_key(line)),
                  "%s \"%s\"; see \"Changing the format\" in docs/design-folder.md", change,
                  (char *)g_tree_node_key(line));
}

Test(keys, are_those_of_the_list) {
    static const char path[] = SOURCE_DIR "/tests/export/folder/design_keys.txt";
    g_autoptr(GTree) lines = g_tree_new_full(files_compare_paths, NULL, g_free, NULL);
    add_line(lines, "/" FORMAT_KEY " = %d", FOLDER_FORMAT);
    add_line(lines, "/" CHECKSUM_KEY " text");
    list_table(lines, "", stored_design_keys());
    list_graph(lines);
    list_data_rules(lines);
    if (g_getenv("UPDATE_DOCS")) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (GTreeNode *line = g_tree_node_first(lines); line; line = g_tree_node_next(line))
            g_string_append_printf(text, "%s\n", (char *)g_tree_node_key(line));
        cr_assert(g_file_set_contents(path, text->str, -1, NULL));
    }
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL));
    g_auto(GStrv) listed = g_strsplit(g_strstrip(text), "\n", 0);
    g_autoptr(GTree) kept = g_tree_new_full(files_compare_paths, NULL, NULL, NULL);
    for (char **line = listed; *line; line++)
        g_tree_insert(kept, g_strstrip(*line), NULL);
    expect_among(lines, kept, "the format has gained");
    expect_among(kept, lines, "the format has lost");
}
