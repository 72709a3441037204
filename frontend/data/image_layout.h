// How a picture lies in a port's own tensor.
#pragma once

#include "ir/graph.h"

typedef struct {
    Shape shape;
    bool planar; // channels first
} ImageLayout;

// False unless the port is HxW, CxHxW or HxWxC with 1, 3 or 4 channels.
bool image_layout_of(const Port *port, ImageLayout *layout);

// The place in the port's tensor of the picture's element `index`, counted channels last.
static inline int64_t image_layout_position(ImageLayout layout, int64_t index) {
    int channels = layout.shape.channels;
    return layout.planar ? index % channels * shape_pixels(layout.shape) + index / channels : index;
}

// The place in the node's tensor of the port's element `index`.
int64_t port_node_position(const Port *port, int64_t index);
