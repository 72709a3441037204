// What the host does to an image before the model or the hardware sees it.
#pragma once

#include "frontend/data/picture.h"

#include <jansson.h>

enum { MAX_PICTURE_STEPS = 16 };

// All zero takes images as they are, in RGB or grey as the input's channels say.
typedef struct {
    int step_count;
    PictureStep steps[MAX_PICTURE_STEPS];
    bool bgr;
} Preprocessing;

// Decodes an image file and takes it through the steps. Errors name the file.
Picture *preprocessing_read(const Preprocessing *preprocessing, const char *path, GError **error);
// Fills one sample of `port` from such a picture. White is 255, or 65535 for a uint16 port.
bool preprocessing_fill(const Preprocessing *preprocessing, const Picture *picture,
                        const Port *port, float *values, GError **error);

json_t *preprocessing_store(const Preprocessing *preprocessing);
// False if `stored` is damaged.
bool preprocessing_load(json_t *stored, Preprocessing *preprocessing);
