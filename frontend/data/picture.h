// Decoded images, and the geometry that prepares them for a model.
#pragma once

#include "ir/graph.h"

#define PICTURE_EXTENSIONS "png|jpg|jpeg|jpe|jfif|pnm|ppm|pgm|pbm"
enum { MAX_PICTURE_PIXELS = 1 << 27, MAX_PICTURE_SIDE = 1 << 15 };

// Channels last: grey, grey and alpha, RGB or RGBA. Levels run from 0 to `white`.
typedef struct {
    Shape shape;
    int white;
    uint16_t *levels;
} Picture;

// A black picture, or an error past the limits.
Picture *picture_new(int64_t height, int64_t width, int channels, int white, GError **error);
void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

static inline uint16_t *picture_pixel(const Picture *picture, int64_t y, int64_t x) {
    return picture->levels + (y * picture->shape.width + x) * picture->shape.channels;
}

// Tells the format by the first bytes.
Picture *picture_decode(GBytes *contents, GError **error);
Picture *png_decode(const uint8_t *file, size_t size, GError **error);
Picture *jpeg_decode(const uint8_t *file, size_t size, GError **error);
Picture *pnm_decode(const uint8_t *file, size_t size, GError **error);

typedef enum {
    STEP_STRETCH,      // resize to exactly this size
    STEP_FIT,          // keep the proportions, and lie within this size
    STEP_COVER,        // keep the proportions, and cover this size
    STEP_CROP,         // take the centre, padding with black
    STEP_CROP_REFLECT, // the same, padding with the mirror image
    STEP_KIND_COUNT,
} PictureStepKind;

typedef struct {
    PictureStepKind kind;
    int width, height;
} PictureStep;

// Resizing is bilinear between pixel centres, as OpenCV's INTER_LINEAR.
Picture *picture_apply(const Picture *picture, PictureStep step, GError **error);
