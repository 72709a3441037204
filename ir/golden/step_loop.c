#include "ir/golden/step_loop.h"

#include "ir/ops/feedback.h"

#include <stdlib.h>
#include <string.h>

static Node one_pixel(const Node *node) {
    Node pixel = *node;
    pixel.shape.height = pixel.shape.width = 1;
    return pixel;
}

static int compare_with_member(const void *node, const void *member) {
    return ((const Node *)node)->id - ((const LoopMember *)member)->node->id;
}

StepLoop *step_loop_new(const LoopMember *members, int count, Arena *arena) {
    StepLoop *loop = arena_new(arena, StepLoop, 1);
    loop->count = count;
    loop->nodes = arena_new(arena, StepNode, count);
    for (int i = 0; i < count; i++) {
        const Node *node = members[i].node;
        StepNode *own = &loop->nodes[i];
        *own = (StepNode){.member = members[i],
                          .pixel = one_pixel(node),
                          .sources = arena_new(arena, int, node->input_count),
                          .offset = loop->channels};
        loop->channels += node->shape.channels;
        own->pixel.inputs = arena_new(arena, Node *, node->input_count);
        for (int k = 0; k < node->input_count; k++) {
            own->pixel.inputs[k] = arena_new(arena, Node, 1);
            *own->pixel.inputs[k] = one_pixel(node->inputs[k]);
            const LoopMember *source =
                bsearch(node->inputs[k], members, count, sizeof *members, compare_with_member);
            own->sources[k] = source ? (int)(source - members) : -1;
        }
    }
    return loop;
}

typedef struct {
    const StepLoop *loop;
    StepFunction *compute;
    const void *context;
    int64_t element_size;
    void *const *values;
    char *pixels;        // the latest of each member
    const void **inputs; // room for those of any member
} LoopRun;

static char *latest_pixel(const LoopRun *run, int member) {
    return run->pixels + run->loop->nodes[member].offset * run->element_size;
}

static char *pixel_of_tensor(const LoopRun *run, const Node *node, int64_t pixel) {
    return (char *)run->values[node->id] + pixel * node->shape.channels * run->element_size;
}

// `outside_pixel` is the one to read of the inputs that are not in the loop.
static void compute_member(const LoopRun *run, int member, int64_t outside_pixel) {
    const StepNode *own = &run->loop->nodes[member];
    const Node *node = own->member.node;
    for (int k = 0; k < node->input_count; k++)
        run->inputs[k] = own->sources[k] < 0 ? pixel_of_tensor(run, node->inputs[k], outside_pixel)
                                             : latest_pixel(run, own->sources[k]);
    run->compute(run->context, own, run->inputs, latest_pixel(run, member));
}

// The carry comes after its feedback, so it still holds the step before.
static void feed_back(const LoopRun *run, int member, int64_t pixel) {
    LoopMember feedback = run->loop->nodes[member].member;
    int steps = ((const Feedback *)feedback.node->params)->steps;
    size_t bytes = feedback.node->shape.channels * run->element_size;
    if (pixel % steps == 0)
        compute_member(run, member, pixel / steps);
    else
        memcpy(latest_pixel(run, member), latest_pixel(run, feedback.carry), bytes);
    memcpy(pixel_of_tensor(run, feedback.node, pixel), latest_pixel(run, member), bytes);
}

void step_loop_run(const StepLoop *loop, StepFunction *compute, const void *context,
                   size_t element_size, void *const *values) {
    size_t all_inputs = 0;
    for (int member = 0; member < loop->count; member++)
        all_inputs += loop->nodes[member].pixel.input_count;
    LoopRun run = {.loop = loop,
                   .compute = compute,
                   .context = context,
                   .element_size = (int64_t)element_size,
                   .values = values,
                   .pixels = kernel_allocate(loop->channels * element_size),
                   .inputs = kernel_allocate(all_inputs * sizeof(void *))};
    for (int64_t pixel = 0; pixel < shape_pixels(loop->nodes[0].member.node->shape); pixel++)
        for (int member = 0; member < loop->count; member++)
            if (loop->nodes[member].member.carry == NO_CARRY)
                compute_member(&run, member, pixel);
            else
                feed_back(&run, member, pixel);
    free(run.pixels);
    free(run.inputs);
}
