#include "api/commands/host_work.h"

#include "base/json_fields.h"
#include "ir/port_blocks.h"

// What the driver's pack_codes and unpack_codes took on video frames, built with gcc -O2, on one
// core of an AMD EPYC server.
static const double nanoseconds_per_value = 4;

// Whether the layout's digits from `first` on count up in steps of `step`.
static bool counts_up(const Port *port, int first, int64_t step) {
    for (int digit = port->layout_rank - 1; digit >= first; digit--) {
        if (port->layout_dims[digit] > 1 && port->layout_strides[digit] != step)
            return false;
        step *= port->layout_dims[digit];
    }
    return true;
}

// NULL if the orders are the same.
static const char *reordering(const Port *port, bool is_output) {
    if (counts_up(port, 0, 1))
        return NULL;
    if (port->layout_dims[0] == port->dims[0] && counts_up(port, 1, port->dims[0]))
        return is_output ? "channels to planes" : "planes to channels";
    g_autoptr(PortBlocks) blocks = is_output ? port_blocks_find(port) : NULL;
    return blocks ? "depth to space" : "transpose";
}

static void append_ports(json_t *list, const GPtrArray *ports, bool are_outputs) {
    for (guint i = 0; i < ports->len; i++) {
        const Port *port = g_ptr_array_index(ports, i);
        const char *work = reordering(port, are_outputs);
        json_int_t values = shape_size(port->node->shape);
        if (work)
            json_array_append_new(list, json_pack("{ss so ss sI sf}", "side",
                                                  are_outputs ? "output" : "input", "port",
                                                  json_valid_string(port->name), "work", work,
                                                  "values", values, "estimated_ms",
                                                  (double)values * nanoseconds_per_value / 1e6));
    }
}

json_t *host_work_list(const Graph *graph) {
    json_t *list = json_array();
    append_ports(list, graph->inputs, false);
    append_ports(list, graph->outputs, true);
    return list;
}
