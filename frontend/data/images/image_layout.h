// Reads the shape of a port as an image: which axes are its rows, columns and channels, and which
// holds the class scores of a pixel. The port's tensor is in the model's layout; the node's tensor
// is the same data in the order of the hardware's stream.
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

// The axis of an output that holds the scores of one pixel.
typedef struct {
    int64_t count;  // 1 if there is no such axis
    int64_t stride; // in the port's tensor
} ClassAxis;

// Finds it as the port's axis that runs along the channels of its node. It need not take all of
// them: the node of a transposed convolution holds several of the port's pixels in each of its own.
ClassAxis port_class_axis(const Port *port);

// The place in the port's tensor of a pixel's first score. Pixels count in the model's order.
static inline int64_t class_axis_start(ClassAxis axis, int64_t pixel) {
    return pixel / axis.stride * axis.count * axis.stride + pixel % axis.stride;
}
