// A photograph is turned upright as its EXIF orientation says, as viewers and OpenCV do.
#include "frontend/data/picture.h"
#include "ir/vectorized.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, EXIF_PREFIX = 6, EXIF_ENTRY = 12, ORIENTATION_TAG = 0x112 };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    Picture *picture;
    GError **error;
} Decoder;

static void on_error(j_common_ptr jpeg) {
    Decoder *decoder = (Decoder *)jpeg;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    g_set_error(decoder->error, TOOL_ERROR, ERROR_JOB, "cannot decode the JPEG: %s", message);
    longjmp(decoder->escape, 1);
}

// For these warnings libjpeg would go on and make up the missing pixels.
static void on_message(j_common_ptr jpeg, int level G_GNUC_UNUSED) {
    int code = jpeg->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE)
        on_error(jpeg);
}

// A field of the TIFF structure in an EXIF marker; 0 past its end.
static size_t exif_field(jpeg_saved_marker_ptr exif, size_t offset, size_t size) {
    if (EXIF_PREFIX + offset + size > exif->data_length)
        return 0;
    const uint8_t *tiff = exif->data + EXIF_PREFIX;
    size_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | tiff[offset + (tiff[0] == 'M' ? i : size - 1 - i)];
    return value;
}

// 1 is upright.
static size_t find_orientation(jpeg_saved_marker_ptr exif) {
    for (; exif; exif = exif->next) {
        if (exif->data_length < EXIF_PREFIX || memcmp(exif->data, "Exif\0", EXIF_PREFIX) != 0)
            continue;
        size_t directory = exif_field(exif, 4, 4);
        for (size_t i = 0, count = exif_field(exif, directory, 2); i < count; i++)
            if (exif_field(exif, directory + 2 + i * EXIF_ENTRY, 2) == ORIENTATION_TAG)
                return exif_field(exif, directory + 2 + i * EXIF_ENTRY + 8, 2);
    }
    return 1;
}

VECTORIZED static void read_rows(struct jpeg_decompress_struct *jpeg, size_t orientation,
                                 Picture *picture) {
    int width = (int)jpeg->output_width, height = (int)jpeg->output_height;
    int channels = jpeg->output_components;
    bool flips_x = orientation == 2 || orientation == 3 || orientation >= 7;
    bool flips_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, width * channels, 1);
    bool turned = orientation >= 5;
    int64_t step = (turned ? (int64_t)height * channels : channels) * (flips_x ? -1 : 1);
    for (int y = 0; y < height; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        const JSAMPLE *levels = row[0];
        int down = flips_y ? height - 1 - y : y, across = flips_x ? width - 1 : 0;
        uint16_t *first =
            turned ? picture_pixel(picture, across, down) : picture_pixel(picture, down, across);
        if (step == channels) {
            for (int i = 0; i < width * channels; i++)
                first[i] = levels[i];
            continue;
        }
        for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++)
                first[x * step + c] = levels[x * channels + c];
    }
}

static bool decode(Decoder *decoder, const uint8_t *file, size_t size) {
    struct jpeg_decompress_struct *jpeg = &decoder->jpeg;
    if (setjmp(decoder->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file, size);
    jpeg_save_markers(jpeg, EXIF_MARKER, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->num_components != 1 && jpeg->num_components != 3)
        return fail(decoder->error, "the JPEG is neither grey nor RGB, perhaps CMYK; convert it");
    size_t orientation = find_orientation(jpeg->marker_list);
    if (orientation > 8)
        orientation = 1;
    bool turned = orientation >= 5;
    decoder->picture = picture_new(turned ? jpeg->image_width : jpeg->image_height,
                                   turned ? jpeg->image_height : jpeg->image_width,
                                   jpeg->num_components, 255, decoder->error);
    if (!decoder->picture)
        return false;
    jpeg_start_decompress(jpeg);
    read_rows(jpeg, orientation, decoder->picture);
    return true;
}

Picture *jpeg_decode(const uint8_t *file, size_t size, GError **error) {
    Decoder decoder = {.error = error};
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    if (!decode(&decoder, file, size))
        g_clear_pointer(&decoder.picture, picture_free);
    jpeg_destroy_decompress(&decoder.jpeg);
    return decoder.picture;
}
