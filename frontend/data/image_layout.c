#include "frontend/data/image_layout.h"

static bool is_channel_count(int64_t size) {
    return size == 1 || size == 3 || size == 4;
}

bool image_layout_of(const Port *port, ImageLayout *layout) {
    const int64_t *dims = port->dims;
    if (port->rank == 2)
        *layout = (ImageLayout){{(int)dims[0], (int)dims[1], 1}, false};
    if (port->rank != 3)
        return port->rank == 2;
    bool first = is_channel_count(dims[0]), last = is_channel_count(dims[2]);
    if (first && (!last || port->node->shape.channels == dims[0]))
        *layout = (ImageLayout){{(int)dims[1], (int)dims[2], (int)dims[0]}, true};
    else
        *layout = (ImageLayout){{(int)dims[0], (int)dims[1], (int)dims[2]}, false};
    return first || last;
}

int64_t port_node_position(const Port *port, int64_t index) {
    int64_t position = 0;
    for (int axis = port->layout_rank - 1; axis >= 0; axis--) {
        position += index % port->layout_dims[axis] * port->layout_strides[axis];
        index /= port->layout_dims[axis];
    }
    return position;
}
