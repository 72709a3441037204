// Finds the strongly connected components of a directed graph: the largest sets of vertices that
// all lead to one another.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int from, to;
} Arrow;

typedef struct {
    int count;
    int *of_vertex;  // numbered so that no arrow leads to a lower one
    bool *has_cycle; // by component
} Components;

// `arrows` is a GArray of Arrow.
Components components_find(int vertex_count, const GArray *arrows);
void components_clear(Components *components);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Components, components_clear)
