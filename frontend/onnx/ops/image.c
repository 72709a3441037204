#include "frontend/onnx/ops/image.h"

#include "base/integers.h"
#include "ir/ops/operator.h"

const Value *as_image(Importer *im, const Value *value) {
    const int64_t *sizes = value->dims.sizes;
    if (value->dims.rank == 5)
        refuse(im,
               "it is a 3-D convolution or pooling, on a tensor of shape %s, and only 1-D signals "
               "and 2-D images are supported; make the depth part of the channels and use a 2-D "
               "layer, or end the network before it",
               shape_in_words(im, &value->dims));
    if (value->dims.rank != 3 && value->dims.rank != 4)
        refuse(im, "it takes 1-D signals and 2-D images, not a tensor of shape %s",
               shape_in_words(im, &value->dims));
    if (value_size(value) == 0)
        refuse(im, "a tensor of shape %s has no elements", shape_in_words(im, &value->dims));
    return value->dims.rank == 4 ? value
                                 : value_reshape(im, value, DIMS(sizes[0], sizes[1], 1, sizes[2]));
}

const Value *image_with_rank(Importer *im, const Value *image, int rank) {
    const int64_t *sizes = image->dims.sizes;
    return rank == 4 ? image : value_reshape(im, image, DIMS(sizes[0], sizes[1], sizes[3]));
}

// Reads an attribute that has `groups` entries per spatial axis, as `pads` has two, into pairs of
// (rows, columns). A 1-D signal sets only the columns. An absent attribute changes nothing.
static void read_pairs(Importer *im, const char *name, int rank, int groups, int64_t least,
                       int64_t *pairs) {
    Integers list = integers_attribute(im, name);
    int axes = rank - 2;
    if (list.count && list.count != groups * axes)
        refuse(im, "its %s must have %d entries", name, groups * axes);
    for (int i = 0; i < list.count; i++) {
        if (list.at[i] < least || list.at[i] > MAX_WINDOW_SIZE)
            refuse(im, "its %s must lie between %d and the limit of %d", name, (int)least,
                   MAX_WINDOW_SIZE);
        pairs[axes == 2 ? i : 2 * i + 1] = list.at[i];
    }
}

void read_spatial(Importer *im, const char *name, int rank, int64_t least, int64_t values[2]) {
    read_pairs(im, name, rank, 1, least, values);
}

AutoPad read_auto_pad(Importer *im) {
    return choice_attribute(im, "auto_pad", "NOTSET VALID SAME_UPPER SAME_LOWER", PAD_NOTSET);
}

AutoPad read_window(Importer *im, int rank, const Value *weights, Slide slides[2]) {
    int64_t sizes[] = {1, 1}, strides[] = {1, 1}, dilations[] = {1, 1}, pads[4] = {0};
    if (weights)
        memcpy(sizes, weights->dims.sizes + 2, sizeof sizes);
    else
        require_attribute(im, "kernel_shape");
    read_spatial(im, "kernel_shape", rank, 1, sizes);
    if (weights && memcmp(sizes, weights->dims.sizes + 2, sizeof sizes) != 0)
        refuse(im, "its kernel_shape does not match its weights");
    read_spatial(im, "strides", rank, 1, strides);
    read_spatial(im, "dilations", rank, 1, dilations);
    read_pairs(im, "pads", rank, 2, 0, pads);
    AutoPad mode = read_auto_pad(im);
    if (mode != PAD_NOTSET)
        memset(pads, 0, sizeof pads);
    for (int i = 0; i < 2; i++) {
        slides[i] = (Slide){sizes[i], strides[i], dilations[i], pads[i], pads[2 + i], 0};
        if (slide_span(&slides[i]) > MAX_WINDOW_SIZE || sizes[0] * sizes[1] > MAX_WINDOW_SIZE)
            refuse(im, "its window is larger than the limit of %d", MAX_WINDOW_SIZE);
    }
    return mode;
}

void read_slides(Importer *im, const Value *image, int rank, const Value *weights,
                 Slide slides[2]) {
    AutoPad mode = read_window(im, rank, weights, slides);
    bool rounds_up = flag_attribute(im, "ceil_mode", false);
    for (int i = 0; i < 2; i++) {
        Slide *slide = &slides[i];
        int64_t length = image->dims.sizes[2 + i];
        int64_t span = slide_span(slide);
        if (mode == PAD_SAME_UPPER || mode == PAD_SAME_LOWER) {
            int64_t total = (ceil_div(length, slide->stride) - 1) * slide->stride + span - length;
            // A stride beyond the window can make this negative. ONNX Runtime then skips the first
            // inputs, and halves a total that is one nearer to zero for a convolution than for a
            // pool.
            int64_t to_halve = total < 0 && weights ? total + 1 : total;
            if (mode == PAD_SAME_LOWER) // an odd pixel goes to the start
                to_halve++;
            slide->pad_before = to_halve / 2;
            slide->pad_after = total - slide->pad_before;
        }
        int64_t travel = length + slide->pad_before + slide->pad_after - span;
        if (rounds_up)
            travel += slide->stride - 1;
        if (travel < 0)
            refuse(im, "its window is larger than its padded input of shape %s",
                   shape_in_words(im, &image->dims));
        slide->outputs = travel / slide->stride + 1;
        // Rounding up must not add a window that starts behind the input.
        if (rounds_up && (slide->outputs - 1) * slide->stride >= length + slide->pad_before)
            slide->outputs--;
    }
}

int64_t images_per_sample(Importer *im, const Value *image) {
    if (image->dims.sizes[0] % im->batch)
        refuse_interacting_samples(im);
    return image->dims.sizes[0] / im->batch;
}

const Value *image_in_order(Importer *im, const Value *image) {
    return value_transpose(im, image,
                           im->options->transpose ? ORDER(0, 3, 2, 1) : ORDER(0, 2, 3, 1));
}

// Which of the node's axes the file's spatial axis `i` is, and the other way round.
static int node_axis(const Importer *im, int i) {
    return im->options->transpose ? 1 - i : i;
}

Window image_window(const Importer *im, const Slide slides[2]) {
    WindowAxis axes[2];
    for (int i = 0; i < 2; i++)
        axes[node_axis(im, i)] =
            (WindowAxis){(int)slides[i].size, (int)slides[i].stride, (int)slides[i].dilation,
                         (int)MAX(slides[i].pad_before, 0)};
    return (Window){axes[0], axes[1]};
}

Node *add_sliding_node(Importer *im, const Operator *op, const Value *image, const Slide slides[2],
                       int64_t channels) {
    int64_t images = images_per_sample(im, image);
    for (int i = 0; i < 2; i++) {
        int64_t skipped = -slides[i].pad_before;
        if (skipped > 0)
            image = value_slice(im, image, 2 + i, skipped, image->dims.sizes[2 + i] - skipped, 1);
    }
    const int64_t *sizes = image->dims.sizes;
    image = value_reshape(im, image, DIMS(im->batch, images * sizes[1], sizes[2], sizes[3]));
    image = image_in_order(im, image);
    sizes = image->dims.sizes;
    Node *source = value_stream(im, image, shape_checked(im, sizes[1], sizes[2], sizes[3]));
    Shape shape = shape_checked(im, slides[node_axis(im, 0)].outputs,
                                slides[node_axis(im, 1)].outputs, images * channels);
    return import_add_node(im, op, shape, &source, 1);
}

const Value *image_result(Importer *im, Node *node, const Value *image) {
    Shape shape = node->shape;
    const Value *result = value_of_node(im, node, image->type,
                                        DIMS(im->batch, shape.height, shape.width, shape.channels));
    result =
        value_transpose(im, result, im->options->transpose ? ORDER(0, 3, 2, 1) : ORDER(0, 3, 1, 2));
    Dims dims = result->dims;
    dims.sizes[0] = image->dims.sizes[0];
    dims.sizes[1] /= images_per_sample(im, image);
    return value_reshape(im, result, dims);
}
