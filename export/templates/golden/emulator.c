// Runs the network bit for bit as the hardware does, on the samples that were exported with it.
#include "emulator.h"

#include "ir/ops/feedback.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: emulator [--samples FOLDER] [--dump N]\n"
    "  --samples FOLDER  holds inputK.bin, outputK.bin and maybe labels.txt; default ../sim\n"
    "  --dump N          prints every layer of sample N, from 0, instead of scoring all samples\n";

typedef struct {
    const char *folder;
    Arena arena;
    const void **prepared; // by node id
    Code **codes;          // by node id
    StepLoop **loops;      // by node id, as Step.loop
    FILE **inputs;
    long frames; // that have run
} Emulator;

static _Noreturn void give_up(const char *subject, const char *reason) {
    fprintf(stderr, "emulator: %s: %s\n", subject, reason);
    exit(1);
}

void *kernel_allocate(size_t bytes) {
    void *block =
        aligned_alloc(KERNEL_ALIGNMENT, (bytes / KERNEL_ALIGNMENT + 1) * KERNEL_ALIGNMENT);
    if (!block)
        give_up(network.name, "out of memory");
    return block;
}

static FILE *open_frames(const char *folder, const char *stem, int index) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s%d.bin", folder, stem, index);
    FILE *file = fopen(path, "rb");
    if (!file)
        give_up(path, strerror(errno));
    return file;
}

// Returns false at the end of the file.
static bool read_frame(FILE *file, const Node *node, Code *codes) {
    for (int64_t i = 0; i < shape_size(node->shape); i++) {
        int low = getc(file), high = node->format.bits > 8 ? getc(file) : 0;
        if (low == EOF && i == 0)
            return false;
        if (low == EOF || high == EOF || (low + 256 * high) >> node->format.bits)
            give_up("the samples", "a frame is cut short, or is not for this design");
        codes[i] = (Code)(low + 256 * high);
    }
    return true;
}

static const void *prepare(Emulator *emulator, const Node *node) {
    const Kernel *kernel = network.steps[node->id].kernel;
    return kernel && kernel->prepare ? kernel->prepare(node, &emulator->arena) : NULL;
}

static StepLoop *prepare_loop(Emulator *emulator, Step first) {
    StepLoop *loop = step_loop_new(first.loop, first.loop_size, &emulator->arena);
    for (int i = 0; i < loop->count; i++)
        loop->nodes[i].prepared = prepare(emulator, &loop->nodes[i].pixel);
    return loop;
}

static void start(Emulator *emulator) {
    emulator->prepared = kernel_allocate(network.step_count * sizeof(void *));
    emulator->codes = kernel_allocate(network.step_count * sizeof(Code *));
    emulator->loops = kernel_allocate(network.step_count * sizeof(StepLoop *));
    for (int id = 0; id < network.step_count; id++) {
        Step step = network.steps[id];
        emulator->prepared[id] = prepare(emulator, step.node);
        emulator->loops[id] = step.loop ? prepare_loop(emulator, step) : NULL;
        emulator->codes[id] = kernel_allocate(shape_size(step.node->shape) * sizeof(Code));
    }
    emulator->inputs = kernel_allocate(network.input_count * sizeof(FILE *));
    for (int k = 0; k < network.input_count; k++)
        emulator->inputs[k] = open_frames(emulator->folder, "input", k);
}

static bool read_inputs(const Emulator *emulator) {
    for (int k = 0; k < network.input_count; k++)
        if (!read_frame(emulator->inputs[k], network.inputs[k],
                        emulator->codes[network.inputs[k]->id]))
            return false;
    return network.input_count > 0;
}

static void compute_step(const void *context, const StepNode *node, const void *const *inputs,
                         void *result) {
    (void)context;
    network.steps[node->pixel.id].kernel->run(&node->pixel, node->prepared,
                                              (const Code *const *)inputs, result);
}

// Gives a feedback its codes. Returns false for state in the first frame, which its kernel makes.
static bool feed_back(const Emulator *emulator, Step step) {
    int id = step.node->id;
    if (step.loop)
        step_loop_run(emulator->loops[id], compute_step, NULL, sizeof(Code),
                      (void *const *)emulator->codes);
    if (((const Feedback *)step.node->params)->steps > 0)
        return true;
    if (emulator->frames > 0)
        memcpy(emulator->codes[id], emulator->codes[step.carry->id],
               shape_size(step.node->shape) * sizeof(Code));
    return emulator->frames > 0;
}

static void run_network(Emulator *emulator) {
    for (int id = 0; id < network.step_count; id++) {
        Step step = network.steps[id];
        if (step.carry && feed_back(emulator, step))
            continue;
        const Code **inputs = kernel_allocate(step.node->input_count * sizeof *inputs);
        for (int k = 0; k < step.node->input_count; k++)
            inputs[k] = emulator->codes[step.node->inputs[k]->id];
        if (step.kernel)
            step.kernel->run(step.node, emulator->prepared[id], inputs, emulator->codes[id]);
        free(inputs);
    }
    emulator->frames++;
}

static double value_of(const Node *node, const Code *codes, int64_t index) {
    int64_t channel = index % node->shape.channels;
    return node->format.scale[channel] * ((double)codes[index] - node->format.zero[channel]);
}

// A single value is the class itself, as an ArgMax yields it.
static int64_t predicted_class(const Node *node, const Code *codes) {
    if (shape_size(node->shape) == 1)
        return (int64_t)(value_of(node, codes, 0) + 0.5);
    int64_t best = 0;
    for (int64_t i = 1; i < shape_size(node->shape); i++)
        if (value_of(node, codes, i) > value_of(node, codes, best))
            best = i;
    return best;
}

static bool matches_file(FILE *file, const Node *node, const Code *codes) {
    size_t bytes = shape_size(node->shape) * sizeof(Code);
    Code *expected = kernel_allocate(bytes);
    bool matches = read_frame(file, node, expected) && memcmp(expected, codes, bytes) == 0;
    free(expected);
    return matches;
}

static int score(Emulator *emulator) {
    FILE **outputs = kernel_allocate(network.output_count * sizeof(FILE *));
    for (int k = 0; k < network.output_count; k++)
        outputs[k] = open_frames(emulator->folder, "output", k);
    char path[4096];
    snprintf(path, sizeof path, "%s/labels.txt", emulator->folder);
    FILE *labels = fopen(path, "r");
    long samples = 0, mismatches = 0, labelled = 0, correct = 0;
    for (; read_inputs(emulator); samples++) {
        run_network(emulator);
        bool matches = true;
        for (int k = 0; k < network.output_count; k++)
            matches &= matches_file(outputs[k], network.outputs[k],
                                    emulator->codes[network.outputs[k]->id]);
        mismatches += !matches;
        char label[32];
        if (labels && fgets(label, sizeof label, labels)) {
            const Node *scores = network.outputs[0];
            labelled++;
            correct +=
                strtol(label, NULL, 10) == predicted_class(scores, emulator->codes[scores->id]);
        }
    }
    free(outputs);
    printf("%s: %ld samples, %ld differ from the exported results\n", network.name, samples,
           mismatches);
    if (labelled)
        printf("top-1: %.2f%%\n", 100.0 * (double)correct / (double)labelled);
    return mismatches > 0 || samples == 0;
}

static void dump_node(const Node *node, const Code *codes) {
    Shape shape = node->shape;
    printf("# layer %d, %dx%dx%d, %d bits: ", node->id, shape.height, shape.width, shape.channels,
           node->format.bits);
    for (const unsigned char *c = (const unsigned char *)node->name; *c; c++)
        putchar(*c < ' ' || *c == 127 ? '?' : *c);
    putchar('\n');
    for (int64_t i = 0; i < shape_size(shape); i++)
        printf("%d%c", codes[i], (i + 1) % shape.channels ? ' ' : '\n');
}

static int dump(Emulator *emulator, long sample) {
    for (long i = 0; i <= sample; i++) {
        if (!read_inputs(emulator))
            give_up("--dump", "there are not that many samples");
        if (i == sample || network.has_state)
            run_network(emulator);
    }
    for (int id = 0; id < network.step_count; id++)
        dump_node(network.steps[id].node, emulator->codes[id]);
    return 0;
}

int main(int argc, char **argv) {
    static Emulator emulator = {.folder = "../sim"};
    long sample = -1;
    for (int i = 1; i < argc; i += 2) {
        const char *value = i + 1 < argc ? argv[i + 1] : "";
        if (*value && strcmp(argv[i], "--samples") == 0) {
            emulator.folder = value;
        } else if (*value && strcmp(argv[i], "--dump") == 0 &&
                   !value[strspn(value, "0123456789")]) {
            sample = strtol(value, NULL, 10);
        } else {
            fputs(usage, stderr);
            return 2;
        }
    }
    start(&emulator);
    return sample < 0 ? score(&emulator) : dump(&emulator, sample);
}
