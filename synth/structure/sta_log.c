// `sta` prints a path from its end back to its start, with the time of arrival in picoseconds:
//
//   Latest arrival time in 'top' is 1054:
//       1054 total[3]$FDRE (FDRE.CE)
//              \enable
//        945 $abc$12 (LUT2.I0->O)
//              \valid
//        303 valid$FDRE (FDRE.C->Q)
//          0   \clk (<primary input>)
#include "synth/structure/sta_log.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

json_t *sta_source_name(const char *yosys_name) {
    g_autoptr(GRegex) decoration = g_regex_new("^\\$flatten|\\\\|\\$?FD.E$|\\.\\$.*", 0, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(decoration, yosys_name, -1, 0, "", 0, NULL);
    return json_string(name);
}

static json_t *read_path(const char *lines, double picoseconds) {
    g_autoptr(GRegex) step = g_regex_new(
        "^ +\\d+ +(\\S+) .*?\\((?:(?:stand_in_)?(\\w+)\\.\\w+(?:->\\w+)?|<primary input>)\\)$",
        G_REGEX_MULTILINE, 0, NULL);
    json_t *path = json_pack("{s:f, s:s, s:s, s:[]}", "ns", round(picoseconds / 10) / 100, "from",
                             "", "to", "", "cells");
    json_t *cells = json_object_get(path, "cells");
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(step, lines, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *type = g_match_info_fetch(match, 2);
        bool is_port = !type || !*type;
        if (json_array_size(cells) == 0)
            json_object_set_new(path, "to", sta_source_name(name));
        // A path from a register starts at the clock's port, which says nothing.
        if (!is_port || !g_pattern_match_simple("*clk*", name))
            json_object_set_new(path, "from", sta_source_name(name));
        if (!is_port)
            json_array_insert_new(cells, 0, json_string(type));
    }
    return path;
}

json_t *sta_log_paths(const char *log) {
    g_autoptr(GRegex) report = g_regex_new(
        "^Latest arrival time in '(.+)' is (\\d+):\\n((?:(?: |Warning: Critical).*\\n)*+)",
        G_REGEX_MULTILINE, 0, NULL);
    json_t *paths = json_object();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(report, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        json_object_set_new(paths, groups[1],
                            read_path(groups[3], g_ascii_strtod(groups[2], NULL)));
    }
    return paths;
}

json_t *sta_log_untimed_cells(const char *log) {
    g_autoptr(GRegex) warning =
        g_regex_new("^Warning: (?:Module|Cell type) '(.+)' ", G_REGEX_MULTILINE, 0, NULL);
    json_t *types = json_array();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(warning, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *type = g_match_info_fetch(match, 1);
        json_array_append_new(types, json_string(type));
    }
    return types;
}
