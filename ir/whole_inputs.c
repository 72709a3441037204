#include "ir/whole_inputs.h"

#include "base/range.h"

#include <string.h>

bool port_whole_numbers(const Port *port, int *low, int *high) {
    if (!port->limits)
        return element_type_codes(port->type, low, high);
    *low = 0; // padding reads a zero, and an index must be its own code
    *high = 1;
    for (int i = 0; i < port->limit_count; i++) {
        *low = MIN(*low, port->limits[i].low);
        *high = MAX(*high, port->limits[i].high);
    }
    return true;
}

static bool repeats(const WholeLimits *limits, int64_t count, int64_t period) {
    return count <= period ||
           memcmp(limits, limits + period, (count - period) * sizeof *limits) == 0;
}

void port_set_limits(Port *port, const WholeLimits *limits, int64_t count) {
    int channels = port->node->shape.channels;
    if (repeats(limits, count, 1))
        count = 1;
    else if (repeats(limits, count, channels))
        count = channels;
    g_free(port->limits);
    port->limits = g_memdup2(limits, count * sizeof *limits);
    port->limit_count = (int)count;
}

static bool refuse_value(const Port *port, WholeLimits limits, float value, int64_t sample,
                         GError **error) {
    const char *remedy = port->is_mask ? "it was taken for a mask; if it is none, compile again "
                                         "with --input-range LO:HI or with other samples"
                                       : "it indexes a table, so correct the data";
    return fail(error,
                "sample %" G_GINT64_FORMAT " of input '%s' holds %.9g, which is out of range: only "
                "the whole numbers from %d to %d are valid there; %s",
                sample, port->name, value, port->counts_from_end ? -limits.high - 1 : limits.low,
                limits.high, remedy);
}

bool port_accept_tensor(const Port *port, float *tensor, int64_t sample, GError **error) {
    for (int64_t i = 0; port->limits && i < shape_size(port->node->shape); i++) {
        WholeLimits limits = port_limits_at(port, i);
        double value = tensor[i];
        if (port->counts_from_end && value < 0)
            value += limits.high + 1;
        if (value != rint(value) || value < limits.low || value > limits.high)
            return refuse_value(port, limits, tensor[i], sample, error);
        tensor[i] = (float)value;
    }
    return true;
}

void port_make_valid(const Port *port, float *sample) {
    for (int64_t i = 0; port->limits && i < shape_size(port->node->shape); i++) {
        WholeLimits limits = port_limits_at(port, port_node_position(port, i));
        sample[i] = (float)range_nearest((Range){limits.low, limits.high}, rint((double)sample[i]));
    }
}
