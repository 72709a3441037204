// An output that ends in a DepthToSpace, however the model spells it. The importer leaves such a
// move to the port's strides, so each pixel of the port's node is a block of pixels of the image.
#pragma once

#include "ir/graph.h"

typedef struct {
    int rows, columns; // of a block
    int channels;      // of the image
    bool is_planar;    // the model has those channels first
    // The node's channel for each element of a block, row by row with the channels last.
    int32_t *sources;
} PortBlocks;

// NULL unless the port is an image that is made of such blocks, of at least 2 x 2 pixels.
PortBlocks *port_blocks_find(const Port *port);
void port_blocks_free(PortBlocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PortBlocks, port_blocks_free)

static inline int port_blocks_size(const PortBlocks *blocks) {
    return blocks->rows * blocks->columns * blocks->channels;
}

// Appends nodes to a quantized graph that put the image into rows, and makes the last one the
// port's node. The model's results stay the same. Returns false, and changes nothing, if the port
// has no blocks or if the pixels of a block differ in their formats.
bool port_spread_blocks(Graph *graph, Port *port);
