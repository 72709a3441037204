#include "export/rtl/image.h"

#include "base/integers.h"

static uint8_t *word_bytes(const Image *image, int64_t word) {
    return image->bits + word * ceil_div(image->width, 8);
}

Image *image_new(const char *parameter, int64_t depth, int64_t width) {
    Image *image = g_new(Image, 1);
    *image =
        (Image){g_strdup(parameter), depth, width, .bits = g_malloc0(depth * ceil_div(width, 8))};
    return image;
}

void image_free(Image *image) {
    g_free(image->parameter);
    g_free(image->bits);
    g_free(image);
}

void image_put(Image *image, int64_t word, int64_t position, int count, int64_t value) {
    g_assert(word < image->depth && position + count <= image->width);
    uint8_t *bytes = word_bytes(image, word);
    uint64_t rest = (uint64_t)value;
    while (count > 0) {
        int offset = (int)(position % 8);
        int taken = MIN(count, 8 - offset);
        unsigned mask = ((1U << taken) - 1) << offset;
        bytes[position / 8] = (uint8_t)((bytes[position / 8] & ~mask) | ((rest << offset) & mask));
        rest >>= taken;
        position += taken;
        count -= taken;
    }
}

int image_slices(const Image *image) {
    return image->slice_bits ? (int)ceil_div(image->width, image->slice_bits) : 1;
}

Image *image_slice(const Image *image, int index) {
    int64_t first = index * image->slice_bits;
    int64_t width = index + 1 < image_slices(image) ? image->slice_bits : image->width - first;
    int64_t rows = image->tier_words ? image->tier_words : image->depth;
    int64_t tiers = ceil_div(image->depth, rows);
    Image *slice = image_new(image->parameter, rows, tiers * width);
    for (int64_t word = 0; word < tiers * rows; word++) {
        // The last word fills the last tier, so that a bit which never changes stays so.
        const uint8_t *bytes = word_bytes(image, MIN(word, image->depth - 1)) + first / 8;
        for (int64_t bit = 0; bit < width; bit += 8) {
            int count = (int)MIN(8, width - bit);
            unsigned next = first % 8 + count > 8 ? bytes[bit / 8 + 1] : 0;
            unsigned value = (next << 8 | bytes[bit / 8]) >> first % 8;
            image_put(slice, word % rows, word / rows * width + bit, count, value);
        }
    }
    return slice;
}

char *image_file_suffix(const Image *image, int index) {
    return image->slice_bits ? g_strdup_printf("%d.mem", index) : g_strdup("");
}

int64_t image_varying_bits(const Image *image) {
    int64_t count = 0;
    for (int64_t byte = 0; byte < ceil_div(image->width, 8); byte++) {
        unsigned varying = 0;
        for (int64_t word = 1; word < image->depth && varying != 255; word++)
            varying |= word_bytes(image, word)[byte] ^ image->bits[byte];
        count += __builtin_popcount(varying);
    }
    return count;
}

char *image_hex(const Image *image) {
    int64_t digits = ceil_div(image->width, 4);
    char *text = g_malloc(image->depth * (digits + 1) + 1);
    char *next = text;
    for (int64_t word = 0; word < image->depth; word++) {
        const uint8_t *bytes = word_bytes(image, word);
        for (int64_t digit = digits - 1; digit >= 0; digit--)
            *next++ = "0123456789abcdef"[bytes[digit / 2] >> (digit % 2 * 4) & 15];
        *next++ = '\n';
    }
    *next = '\0';
    return text;
}
