#include "frontend/data/preprocessing.h"

#include "frontend/data/array.h"
#include "frontend/data/image_layout.h"
#include "frontend/text.h"

#include <math.h>

static const char *const step_names[STEP_KIND_COUNT] = {"stretch", "fit", "cover", "crop",
                                                        "crop-reflect"};

// Channel `channel` of a pixel as the model wants it, from 0 to the picture's white.
static float pixel_level(const Picture *picture, const uint16_t *pixel, int channel, int channels,
                         bool bgr) {
    int stored = picture->shape.channels;
    if (channel == 3)
        return stored % 2 ? (float)picture->white : pixel[stored - 1];
    if (stored < 3)
        return pixel[0];
    if (channels == 1) // ITU-R BT.601
        return roundf(0.299F * pixel[0] + 0.587F * pixel[1] + 0.114F * pixel[2]);
    return pixel[bgr ? 2 - channel : channel];
}

static bool find_layout(const Picture *picture, const Port *port, ImageLayout *layout,
                        GError **error) {
    Shape has = picture->shape;
    if (port->rank == 1 && port->dims[0] == shape_pixels(has)) {
        *layout = (ImageLayout){{has.height, has.width, 1}, false};
        return true;
    }
    g_autofree char *dims = dims_text(port->dims, port->rank);
    if (!image_layout_of(port, layout))
        return fail(error, "the image is %dx%d, and input '%s' of shape %s is not an image",
                    has.width, has.height, port->name, dims);
    Shape wants = layout->shape;
    if (has.height != wants.height || has.width != wants.width)
        return fail(error,
                    "the image is %dx%d (width x height), but input '%s' of shape %s needs %dx%d; "
                    "give --resize %dx%d or --crop %dx%d with the model",
                    has.width, has.height, port->name, dims, wants.width, wants.height, wants.width,
                    wants.height, wants.width, wants.height);
    return true;
}

bool preprocessing_fill(const Preprocessing *preprocessing, const Picture *picture,
                        const Port *port, float *values, GError **error) {
    ImageLayout layout;
    if (!find_layout(picture, port, &layout, error))
        return false;
    int channels = layout.shape.channels;
    int64_t pixels = shape_pixels(layout.shape), step = layout.planar ? 1 : channels;
    double gain = (port->type == TYPE_UINT16 ? 65535.0 : 255.0) / picture->white;
    bool rounds = gain != 1 && port->type != TYPE_FLOAT && port->type < TYPE_FLOAT16;
    for (int c = 0; c < channels; c++) {
        float *plane = values + image_layout_position(layout, c);
        for (int64_t i = 0; i < pixels; i++) {
            const uint16_t *pixel = picture_pixel(picture, 0, i);
            float value =
                (float)(gain * pixel_level(picture, pixel, c, channels, preprocessing->bgr));
            plane[i * step] = rounds ? roundf(value) : value;
        }
    }
    return true;
}

Picture *preprocessing_read(const Preprocessing *preprocessing, const char *path, GError **error) {
    g_autoptr(GBytes) contents = file_read(path, error);
    if (!contents)
        return NULL;
    Picture *picture = picture_decode(contents, error);
    for (int i = 0; picture && i < preprocessing->step_count; i++) {
        g_autoptr(Picture) before = picture;
        picture = picture_apply(before, preprocessing->steps[i], error);
    }
    if (!picture)
        g_prefix_error(error, "%s: ", path);
    return picture;
}

json_t *preprocessing_store(const Preprocessing *preprocessing) {
    json_t *steps = json_array();
    for (int i = 0; i < preprocessing->step_count; i++) {
        PictureStep step = preprocessing->steps[i];
        json_array_append_new(steps, json_pack("{sssisi}", "step", step_names[step.kind], "width",
                                               step.width, "height", step.height));
    }
    return json_pack("{sosb}", "steps", steps, "bgr", preprocessing->bgr);
}

static bool load_step(json_t *stored, PictureStep *step) {
    const char *name;
    if (json_unpack(stored, "{sssisi}", "step", &name, "width", &step->width, "height",
                    &step->height))
        return false;
    for (step->kind = 0; step->kind < STEP_KIND_COUNT; step->kind++)
        if (g_str_equal(name, step_names[step->kind]))
            return step->width > 0 && step->height > 0;
    return false;
}

bool preprocessing_load(json_t *stored, Preprocessing *preprocessing) {
    json_t *steps;
    int bgr;
    if (json_unpack(stored, "{sosb}", "steps", &steps, "bgr", &bgr) || !json_is_array(steps) ||
        json_array_size(steps) > MAX_PICTURE_STEPS)
        return false;
    *preprocessing = (Preprocessing){.step_count = (int)json_array_size(steps), .bgr = bgr};
    for (int i = 0; i < preprocessing->step_count; i++)
        if (!load_step(json_array_get(steps, i), &preprocessing->steps[i]))
            return false;
    return true;
}
