#include "tests/hw/compute/random_instruction.h"

#include "base/integers.h"

static uint32_t between(GRand *rand, int64_t least, int64_t most) {
    return (uint32_t)g_rand_int_range(rand, (gint32)least, (gint32)most + 1);
}

static bool one_in(GRand *rand, int count) {
    return between(rand, 1, count) == 1;
}

// Often 1, since the shortest loops are the hardest.
static uint32_t loop_count(GRand *rand, int most) {
    return one_in(rand, 2) ? 1 : between(rand, 1, most);
}

static Place random_place(GRand *rand, const Ring *ring, int banks) {
    uint32_t pixels = ring->pixel_words ? ring->size / ring->pixel_words : 1;
    return (Place){between(rand, 0, banks - 1), between(rand, 0, pixels - 1) * ring->pixel_words};
}

// A walk within a region, over pixels that have at least `words` words.
static Walk random_walk(GRand *rand, int banks, uint32_t region, uint32_t words, bool goes_round) {
    uint32_t pixel_words = between(rand, words, MIN(words + 1, REGION_WORDS));
    Ring ring = {.size = pixel_words * between(rand, 1, REGION_WORDS / pixel_words),
                 .pixel_words = pixel_words};
    ring.base = region + between(rand, 0, REGION_WORDS - ring.size);
    if (one_in(rand, 16))
        ring = (Ring){.base = ring.base, .size = 1};
    Walk walk = {ring, random_place(rand, &ring, banks), random_place(rand, &ring, banks),
                 random_place(rand, &ring, banks)};
    if (goes_round || one_in(rand, 2))
        walk.column_step.bank = 1 % banks;
    if (goes_round)
        walk.row_step.bank = 1 % banks;
    return walk;
}

static void choose_window(GRand *rand, InstructionAxis *axis) {
    axis->first = (uint16_t)(between(rand, 0, 3) - 2);
    axis->stride = between(rand, 0, 2);
    axis->taps = loop_count(rand, 3);
    axis->dilation = between(rand, 1, 2);
    axis->extent = between(rand, 1, 2 * axis->count + 6);
}

// All that an instruction shares with the one that resumes it.
static void choose_outputs(GRand *rand, const SharedEngine *engine, ComputeInstruction *compute) {
    compute->suspends = one_in(rand, 8);
    compute->takes_maximum = engine->has_maximum && one_in(rand, 5);
    bool is_dense = !one_in(rand, 3);
    bool has_ones = compute->takes_maximum || one_in(rand, 3);
    compute->weight_mode = is_dense ? WEIGHTS_DENSE : has_ones ? WEIGHTS_ONES : WEIGHTS_DIAGONAL;
    if (compute->suspends) {
        compute->columns.count = between(rand, 1, engine->pixels);
        compute->rows.count = between(rand, 1, engine->pixels / compute->columns.count);
        compute->output_chunks = between(rand, 1, is_dense ? engine->fold_chunks : 1);
    } else {
        bool fills_queues = one_in(rand, 6);
        compute->columns.count = fills_queues ? between(rand, 17, 24) : between(rand, 1, 6);
        compute->rows.count = loop_count(rand, 4);
        compute->output_chunks = loop_count(rand, fills_queues ? 2 : MOST_OUTPUT_CHUNKS);
    }
    if (is_dense && compute->takes_maximum)
        compute->output_chunks = 1;
}

// Returns the words of a pixel that the instruction reads, or 0 if it needs too much room.
static uint32_t choose_beats(GRand *rand, const SharedEngine *engine, const InstructionRoom *room,
                             ComputeInstruction *compute) {
    bool is_dense = compute->weight_mode == WEIGHTS_DENSE;
    choose_window(rand, &compute->rows);
    choose_window(rand, &compute->columns);
    compute->input_chunks = is_dense || compute->takes_maximum ? loop_count(rand, 3) : 1;
    compute->input_planes = between(rand, 1, MIN(engine->most_shift + 1, 2));
    compute->centres_high_plane = !room->input_is_seven_bits || one_in(rand, 3);
    int most_digits = MIN(engine->most_shift + 2 - (int)compute->input_planes, 3);
    compute->digits = compute->takes_maximum ? 1 : between(rand, 1, most_digits);
    compute->fold_input_words = between(rand, 0, 3);

    int64_t folds = ceil_div(compute->output_chunks, is_dense ? engine->fold_chunks : 1);
    int64_t weights = folds * compute->rows.taps * compute->columns.taps * compute->input_chunks *
                      compute->digits;
    if (weights > USED_WEIGHT_ROWS)
        return 0;
    compute->weight_row = room->first_weight_row + between(rand, 0, USED_WEIGHT_ROWS - weights);
    return (uint32_t)(folds - 1) * compute->fold_input_words +
           compute->input_chunks * compute->input_planes;
}

ComputeInstruction random_instruction(GRand *rand, const SharedEngine *engine,
                                      const InstructionRoom *room,
                                      const ComputeInstruction *previous) {
    ComputeInstruction compute = {0};
    if (previous->suspends) {
        compute = *previous;
        compute.resumes = true;
        compute.suspends = one_in(rand, 3);
    } else {
        choose_outputs(rand, engine, &compute);
    }
    uint32_t input_words;
    do
        input_words = choose_beats(rand, engine, room, &compute);
    while (!input_words);

    int banks = engine->pixels;
    bool goes_round = compute.resumes || compute.suspends || one_in(rand, 4);
    compute.input = random_walk(rand, banks, room->input, input_words, goes_round);
    compute.tap_column_step = random_place(rand, &compute.input.ring, banks);
    compute.tap_row_step = random_place(rand, &compute.input.ring, banks);
    compute.pad_address = room->input + between(rand, 0, REGION_WORDS - input_words);

    compute.output_planes = between(rand, 1, 2);
    compute.output = random_walk(rand, banks, room->output,
                                 compute.output_chunks * compute.output_planes, goes_round);
    if (compute.resumes)
        compute.output.first.bank = previous->output.first.bank;
    compute.operand_planes = between(rand, 0, 2);
    compute.operand = random_walk(rand, banks, room->operand,
                                  compute.output_chunks * MAX(compute.operand_planes, 1), false);

    uint32_t record_rows = compute.output_chunks * (uint32_t)(engine->word_bytes / engine->lanes);
    compute.record_row = between(rand, 0, engine->record_rows - (int64_t)record_rows);
    compute.last_chunk_channels = between(rand, 1, engine->word_bytes);
    return compute;
}
