// Memory images.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// The contents of a ROM, `depth` words of `width` bits, zero at first.
typedef struct {
    // NAME_FILE. It is not among the instance's `parameters`, as whoever writes it names the file.
    char *parameter;
    int64_t depth, width;
    uint8_t *bits; // each word starts on a byte, least significant first
    bool is_block_rom;
    // If not 0, the words are cut into slices of this many bits, the last possibly fewer. Each is a
    // memory with a file of its own, whose name is the parameter's value, a digit and ".mem".
    int64_t slice_bits;
    int tier_words; // if not 0, a memory's row has a word of each tier; see memory_tier_words
} Image;

Image *image_new(const char *parameter, int64_t depth, int64_t width);
void image_free(Image *image);

// Stores the low `count` bits of `value`, at most 64, from bit `position` of a word.
void image_put(Image *image, int64_t word, int64_t position, int count, int64_t value);

// The memories that hold the image, and a copy of what one of them holds.
int image_slices(const Image *image);
Image *image_slice(const Image *image, int index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

// How many bits of a word are not the same in all words.
int64_t image_varying_bits(const Image *image);

// What follows the parameter's value in the name of a slice's file; empty if it is not sliced.
char *image_file_suffix(const Image *image, int index);

// The image as $readmemh takes it.
char *image_hex(const Image *image);
