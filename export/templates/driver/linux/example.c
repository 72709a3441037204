// Runs the self-test, then each sample on standard input: raw floats in the model's layout, one
// input after the other. Prints a line of values for each output. Build it and run it in driver/:
//   cc -I. *.c linux/*.c -o example
#include "o2h_linux.h"

#include <stdio.h>
#include <stdlib.h>

static float values[O2H_MAX_ELEMENTS];

static void check(o2h_result result) {
    if (result == O2H_OK)
        return;
    fprintf(stderr, "%s\n", o2h_result_text(result));
    exit(1);
}

static int read_sample(o2h_frame *frame) {
    for (const o2h_tensor *input = o2h_inputs; input < o2h_inputs + O2H_INPUTS; input++) {
        size_t count = fread(values, sizeof *values, input->elements, stdin);
        if (count == 0 && input == o2h_inputs)
            return 0;
        if (count != input->elements) {
            fprintf(stderr, "the input ends inside a sample of %s\n", input->name);
            exit(1);
        }
        long clipped = o2h_pack_float(frame, input, values);
        if (clipped == O2H_BAD_INDEX) {
            fprintf(stderr, "an index in %s is out of range\n", input->name);
            exit(1);
        }
        if (clipped)
            fprintf(stderr, "%ld values of %s were clipped\n", clipped, input->name);
    }
    return 1;
}

#if O2H_DRAM_BYTES || O2H_WEIGHT_BLOB_BYTES
// Returns how many bytes it read.
static size_t read_file(const char *path, void *memory, size_t size) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    size = fread(memory, 1, size, file);
    fclose(file);
    return size;
}
#endif

int main(void) {
    o2h_linux host;
    o2h_device device;
    if (o2h_linux_open(&host, "") != 0) {
        fprintf(stderr, "%s\n", host.problem);
        return 1;
    }
    check(o2h_open(&device, &host.platform, &O2H_BACKEND));
#if O2H_DRAM_BYTES
    uint8_t *blob = (uint8_t *)host.buffer.memory + O2H_BLOB_OFFSET; // its place, to spare a copy
    check(o2h_start(&device, &host.buffer, blob, read_file("../blob.bin", blob, O2H_BLOB_BYTES)));
#endif
#if O2H_WEIGHT_BLOB_BYTES
    static uint8_t weights[O2H_WEIGHT_BLOB_BYTES];
    check(
        o2h_load_weights(&device, weights, read_file("o2h_weights.bin", weights, sizeof weights)));
#endif
    check(o2h_self_test(&device, host.frames, O2H_TIMEOUT_US));
    while (read_sample(host.frames)) {
        check(o2h_infer(&device, host.frames, O2H_TIMEOUT_US));
        for (const o2h_tensor *output = o2h_outputs; output < o2h_outputs + O2H_OUTPUTS; output++) {
            o2h_unpack_float(host.frames, output, values);
            for (uint32_t i = 0; i < output->elements; i++)
                printf("%g%c", (double)values[i], i + 1 < output->elements ? ' ' : '\n');
        }
    }
#if O2H_DRAM_BYTES
    check(o2h_stop(&device));
#endif
    o2h_linux_close(&host);
    return 0;
}
