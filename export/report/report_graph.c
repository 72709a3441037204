// Rows lie on one vertical line. An edge that skips rows runs beside it, in the nearest free lane.
#include "export/report/report_graph.h"

#include "ir/loops.h"
#include "ir/ops/feedback.h"

enum { MARGIN = 12, LANE_PIXELS = 11, WIDEST = 150 };

typedef struct {
    int from, to; // rows
    int lane;     // 0 is the line of the rows
} Edge;

// The row whose stream carries `node`. A node without hardware of its own passes its input on.
static void find_source_rows(const Graph *graph, const Schedule *schedule, int *rows) {
    for (guint id = 0; id < graph->nodes->len; id++)
        rows[id] = -1;
    for (guint k = 0; k < graph->inputs->len; k++)
        rows[graph_input(graph, k)->node->id] = (int)k;
    for (int i = 0; i < schedule->layer_count; i++)
        rows[schedule->layers[i].node] = (int)graph->inputs->len + i;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        if (rows[id] < 0 && node->input_count)
            rows[id] = rows[node->inputs[0]->id];
    }
}

// An edge may also lead upwards: to a feedback, or from a detour, which is listed after the engine.
static void add_edge(GArray *edges, int from, int to) {
    if (from >= 0 && to >= 0 && from != to)
        g_array_append_vals(edges, &(Edge){MIN(from, to), MAX(from, to), 0}, 1);
}

static int compare_ends(const void *a, const void *b) {
    const Edge *first = a, *second = b;
    return first->to != second->to ? first->to - second->to : second->from - first->from;
}

static GArray *find_edges(const Graph *graph, const Schedule *schedule) {
    g_autofree int *rows = g_new(int, graph->nodes->len);
    find_source_rows(graph, schedule, rows);
    g_autofree Node **partners = graph_edge_partners(graph);
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        for (int k = 0; k < node->input_count; k++)
            add_edge(edges, rows[node->inputs[k]->id], rows[id]);
        if (node->op == &feedback_operator)
            add_edge(edges, rows[partners[id]->id], rows[id]);
    }
    int first_output = (int)graph->inputs->len + schedule->layer_count;
    for (guint k = 0; k < graph->outputs->len; k++)
        add_edge(edges, rows[graph_output(graph, k)->node->id], first_output + (int)k);
    g_array_sort(edges, compare_ends);
    return edges;
}

// Returns the number of lanes beside the line. Edges from one row may share theirs.
static int assign_lanes(GArray *edges) {
    g_autoptr(GArray) last = g_array_new(FALSE, FALSE, sizeof(Edge)); // in each lane
    for (guint i = 0; i < edges->len; i++) {
        Edge *edge = &g_array_index(edges, Edge, i);
        if (edge->to == edge->from + 1)
            continue;
        guint lane = 0;
        while (lane < last->len && g_array_index(last, Edge, lane).to > edge->from &&
               g_array_index(last, Edge, lane).from != edge->from)
            lane++;
        g_array_set_size(last, MAX(last->len, lane + 1));
        g_array_index(last, Edge, lane) = *edge;
        edge->lane = (int)lane + 1;
    }
    return (int)last->len;
}

static int row_centre(int row) {
    return row * REPORT_ROW_PIXELS + REPORT_ROW_PIXELS / 2;
}

static void draw_edge(GString *page, Edge edge, int line, int lane_x) {
    int top = row_centre(edge.from), bottom = row_centre(edge.to), bend = REPORT_ROW_PIXELS / 2;
    if (!edge.lane)
        g_string_append_printf(page, "<path d=\"M%d %dV%d\"/>\n", line, top, bottom);
    else
        g_string_append_printf(
            page, "<path class=\"skip\" d=\"M%d %dQ%d %d %d %dV%dQ%d %d %d %d\"/>\n", line, top,
            lane_x, top, lane_x, top + bend, bottom - bend, lane_x, bottom, line, bottom);
}

void report_draw_graph(GString *page, const Graph *graph, const Schedule *schedule,
                       int bottleneck) {
    g_autoptr(GArray) edges = find_edges(graph, schedule);
    int lanes = assign_lanes(edges);
    int spread = MIN(lanes * LANE_PIXELS, WIDEST);
    int line = MARGIN + spread;
    int first_layer = (int)graph->inputs->len;
    int first_output = first_layer + schedule->layer_count;
    int rows = first_output + (int)graph->outputs->len;
    g_string_append_printf(page,
                           "<svg id=\"graph\" role=\"img\" aria-label=\"Dataflow graph\" "
                           "width=\"%d\" height=\"%d\">\n",
                           line + MARGIN, rows * REPORT_ROW_PIXELS);
    for (guint i = 0; i < edges->len; i++) {
        Edge edge = g_array_index(edges, Edge, i);
        draw_edge(page, edge, line, line - edge.lane * spread / MAX(lanes, 1));
    }
    for (int row = 0; row < rows; row++) {
        bool is_port = row < first_layer || row >= first_output;
        const char *kind = is_port ? "port" : "layer";
        if (!is_port && row - first_layer == bottleneck)
            kind = "slowest";
        g_string_append_printf(page, "<circle class=\"%s\" cx=\"%d\" cy=\"%d\" r=\"5\"/>\n", kind,
                               line, row_centre(row));
    }
    g_string_append(page, "</svg>\n");
}
