// A cell is two lines of the netlist:
//
//   .subckt FDRE C=clk CE=enable D=next Q=total[3] R=$false
//   .cname total[3]$FDRE
#include "synth/structure/enables.h"

#include "synth/structure/sta_log.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    int loads;
    bool is_from_logic;
    const char *first_load; // the cell's name
} Net;

// Clock enables of flip-flops, shift registers and DSPs, and the enables of memories.
static bool is_enable(const char *pin) {
    return g_str_has_prefix(pin, "CE") || g_str_has_prefix(pin, "WE") ||
           g_str_has_prefix(pin, "EN");
}

// The outputs of LUTs, wide multiplexers, carry chains and memories.
static bool is_logic_output(const char *pin) {
    return pin[0] == 'O' ? !g_str_has_prefix(pin, "OPMODE")
                         : g_str_has_prefix(pin, "CO") || g_str_has_prefix(pin, "DO");
}

static Net *find_net(GHashTable *nets, char *name) {
    Net *net = g_hash_table_lookup(nets, name);
    if (!net) {
        net = g_new0(Net, 1);
        g_hash_table_insert(nets, name, net);
    }
    return net;
}

static void read_cell(GHashTable *nets, char *connections, const char *cell) {
    char *rest = NULL;
    for (char *pin = strtok_r(connections, " ", &rest); pin; pin = strtok_r(NULL, " ", &rest)) {
        char *equals = strchr(pin, '=');
        if (equals && is_logic_output(pin))
            find_net(nets, equals + 1)->is_from_logic = true;
        if (equals && is_enable(pin)) {
            Net *net = find_net(nets, equals + 1);
            if (net->loads++ == 0)
                net->first_load = cell;
        }
    }
}

json_t *enables_find_largest(char *blif) {
    g_autoptr(GHashTable) nets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    char *rest = NULL, *previous = NULL;
    for (char *line = strtok_r(blif, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (previous && g_str_has_prefix(line, ".cname "))
            read_cell(nets, previous, line + strlen(".cname "));
        previous = line;
    }

    const Net *largest = &(Net){0};
    const char *largest_name = NULL;
    GHashTableIter each;
    gpointer name, value;
    for (g_hash_table_iter_init(&each, nets); g_hash_table_iter_next(&each, &name, &value);) {
        const Net *net = value;
        if (net->is_from_logic && net->loads > largest->loads) {
            largest = net;
            largest_name = name;
        }
    }
    if (!largest_name)
        return NULL;
    return json_pack("{s:i, s:o, s:o}", "loads", largest->loads, "net",
                     sta_source_name(largest_name), "register",
                     sta_source_name(largest->first_load));
}
