#include "frontend/data/images/image_layout.h"

static bool is_channel_count(int64_t size) {
    return size == 1 || size == 3 || size == 4;
}

bool image_layout_of(const Port *port, ImageLayout *layout) {
    const int64_t *dims = port->dims;
    if (port->rank == 2) {
        *layout = (ImageLayout){{(int)dims[0], (int)dims[1], 1}, false};
        return true;
    }
    if (port->rank != 3)
        return false;
    bool first = is_channel_count(dims[0]);
    bool last = is_channel_count(dims[2]);
    // Where both ends could be the channels, the node decides.
    if (first && (!last || port->node->shape.channels == dims[0]))
        *layout = (ImageLayout){{(int)dims[1], (int)dims[2], (int)dims[0]}, true};
    else
        *layout = (ImageLayout){{(int)dims[0], (int)dims[1], (int)dims[2]}, false};
    return first || last;
}

static bool lies_within_pixel(const Port *port, ClassAxis axis, int channels) {
    for (int64_t i = 0; i < axis.count; i++)
        if (port_node_position(port, i * axis.stride) >= channels)
            return false;
    return true;
}

ClassAxis port_class_axis(const Port *port) {
    Shape shape = port->node->shape;
    if (shape_pixels(shape) == 1)
        return (ClassAxis){shape.channels, 1};
    ClassAxis best = {1, 1};
    int64_t stride = 1;
    for (int i = port->rank - 1; i >= 0; i--) {
        ClassAxis axis = {port->dims[i], stride};
        stride *= port->dims[i];
        if (axis.count <= 1 || !lies_within_pixel(port, axis, shape.channels))
            continue;
        // Of several such axes, take the one that is innermost in the node.
        if (best.count == 1 ||
            port_node_position(port, axis.stride) < port_node_position(port, best.stride))
            best = axis;
    }
    return best;
}
