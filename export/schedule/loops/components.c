// Tarjan's algorithm. It follows the arrows backward, so that sources are numbered first. In a
// graph whose vertices are nearly in order, that also keeps the recursion shallow.
#include "export/schedule/loops/components.h"

enum { UNKNOWN = -1 };

typedef struct {
    int first_arrow; // of those that lead here
    int visit;       // its number in the order of the search
    int below;       // the next vertex on the stack
} Vertex;

typedef struct {
    const Arrow *arrows;
    int *next_arrows; // to the same vertex
    Vertex *vertices;
    int visits, top;
    Components found;
} Search;

// Returns the earliest visit that it reaches among the vertices that have no component yet.
static int visit(Search *search, int index) {
    Vertex *vertex = &search->vertices[index];
    int earliest = vertex->visit = search->visits++;
    vertex->below = search->top;
    search->top = index;
    for (int a = vertex->first_arrow; a != UNKNOWN; a = search->next_arrows[a]) {
        int from = search->arrows[a].from;
        int reached = search->vertices[from].visit;
        if (reached == UNKNOWN)
            reached = visit(search, from);
        if (search->found.of_vertex[from] == UNKNOWN)
            earliest = MIN(earliest, reached);
    }
    if (earliest < vertex->visit)
        return earliest;
    for (; search->top != vertex->below; search->top = search->vertices[search->top].below)
        search->found.of_vertex[search->top] = search->found.count;
    search->found.count++;
    return earliest;
}

Components components_find(int vertex_count, const GArray *arrows) {
    g_autofree int *next_arrows = g_new(int, arrows->len);
    g_autofree Vertex *vertices = g_new0(Vertex, vertex_count);
    Search search = {.arrows = (const Arrow *)arrows->data,
                     .next_arrows = next_arrows,
                     .vertices = vertices,
                     .top = UNKNOWN,
                     .found = {0, g_new0(int, vertex_count), g_new0(bool, vertex_count)}};
    int *component = search.found.of_vertex;
    for (int v = 0; v < vertex_count; v++) {
        vertices[v] = (Vertex){UNKNOWN, UNKNOWN, UNKNOWN};
        component[v] = UNKNOWN;
    }
    for (guint a = 0; a < arrows->len; a++) {
        next_arrows[a] = vertices[search.arrows[a].to].first_arrow;
        vertices[search.arrows[a].to].first_arrow = (int)a;
    }
    for (int v = 0; v < vertex_count; v++)
        if (vertices[v].visit == UNKNOWN)
            visit(&search, v);
    for (guint a = 0; a < arrows->len; a++)
        if (component[search.arrows[a].from] == component[search.arrows[a].to])
            search.found.has_cycle[component[search.arrows[a].to]] = true;
    return search.found;
}

void components_clear(Components *components) {
    g_free(components->of_vertex);
    g_free(components->has_cycle);
}
