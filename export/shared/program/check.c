// Takes the instructions in one order that the waits allow, and works out for each what is certain
// to have happened before it in every order. Each access is then held against the earlier ones.
#include "export/shared/program/check.h"

#include "base/error.h"
#include "export/shared/program/check/fields.h"
#include "export/shared/program/check/off_chip.h"
#include "export/shared/program/check/on_chip.h"

#include <string.h>

enum { MAX_TRACK_LENGTH = (1 << 24) - 1 }; // the width of the counts in hw/tracks/

// What is certain to have happened at some moment.
typedef struct {
    uint32_t ended[TRACK_COUNT];
    uint32_t arrived_inputs;
} Past;

typedef struct {
    const Program *program;
    const Surroundings *surroundings;
    OnChip chip;
    OffChip dram;
    int checked[TRACK_COUNT];
    Past *at_end[TRACK_COUNT];           // of each instruction that is checked
    Past at_posting[MAX_ENGINE_STREAMS]; // of each output that is posted
} Checker;

static bool name_instruction(Track track, int index, GError **error) {
    g_prefix_error(error, "%s instruction %d ", track_name(track), index);
    return false;
}

static void learn(Past *past, const Past *more) {
    for (Track track = 0; track < TRACK_COUNT; track++)
        past->ended[track] = MAX(past->ended[track], more->ended[track]);
    past->arrived_inputs |= more->arrived_inputs;
}

// False if one of the inputs needs an output that is not posted yet.
static bool await_inputs(const Checker *checker, uint32_t inputs, Past *past) {
    for (int k = 0; k < checker->surroundings->detour_count; k++) {
        const Detour *detour = &checker->surroundings->detours[k];
        if (!(inputs >> detour->input & 1))
            continue;
        if (!(checker->dram.posted_outputs >> detour->output & 1))
            return false;
        learn(past, &checker->at_posting[detour->output]);
    }
    past->arrived_inputs |= inputs;
    return true;
}

// The past at the start of the track's next instruction. False if there is none that can start.
static bool find_start(const Checker *checker, Track track, Past *past) {
    int index = checker->checked[track];
    if (index == program_length(checker->program, track))
        return false;
    const void *instruction = program_instruction(checker->program, track, index);
    const Waits *waits = instruction;
    *past = index > 0 ? checker->at_end[track][index - 1] : (Past){0};
    for (Track other = 0; other < TRACK_COUNT; other++) {
        if (waits->after[other] > (uint32_t)checker->checked[other])
            return false;
        if (waits->after[other] > 0)
            learn(past, &checker->at_end[other][waits->after[other] - 1]);
    }
    return track != TRACK_LOAD ||
           await_inputs(checker, ((const LoadInstruction *)instruction)->awaited_inputs, past);
}

static bool check_next(Checker *checker, Track track, Past past, GError **error) {
    int index = checker->checked[track]++;
    const void *instruction = program_instruction(checker->program, track, index);
    Accessor accessor = {.track = track, .index = (uint32_t)index};
    memcpy(accessor.ended, past.ended, sizeof past.ended);
    if (!off_chip_check(&checker->dram, &accessor, instruction, past.arrived_inputs, error) ||
        !on_chip_check(&checker->chip, &accessor, instruction, error))
        return name_instruction(track, index, error);
    past.ended[track] = (uint32_t)index + 1;
    checker->at_end[track][index] = past;
    if (track == TRACK_STORE)
        for (uint32_t left = ((const StoreInstruction *)instruction)->posted_outputs; left;
             left &= left - 1)
            checker->at_posting[__builtin_ctz(left)] = past;
    return true;
}

static bool check_frame(Checker *checker, GError **error) {
    for (bool moved = true; moved;) {
        moved = false;
        for (Track track = 0; track < TRACK_COUNT; track++)
            for (Past past; find_start(checker, track, &past); moved = true)
                if (!check_next(checker, track, past, error))
                    return false;
    }
    for (Track track = 0; track < TRACK_COUNT; track++)
        if (checker->checked[track] < program_length(checker->program, track))
            return fail(error, "%s instruction %d waits for ever", track_name(track),
                        checker->checked[track]);
    if (checker->chip.suspended)
        return fail(error, "the last compute instruction suspends");
    for (int output = 0; output < checker->chip.engine->output_count; output++)
        if (!(checker->dram.posted_outputs >> output & 1))
            return fail(error, "output %d is never posted", output);
    return true;
}

static bool check_all_fields(const Program *program, const SharedEngine *engine, GError **error) {
    for (Track track = 0; track < TRACK_COUNT; track++) {
        if (program_length(program, track) > MAX_TRACK_LENGTH)
            return fail(error, "the %s track is too long", track_name(track));
        for (int i = 0; i < program_length(program, track); i++)
            if (!check_fields(engine, track, program_instruction(program, track, i), error))
                return name_instruction(track, i, error);
    }
    return true;
}

static bool check_accesses(const Program *program, const SharedEngine *engine,
                           const Surroundings *surroundings, int64_t blob_bytes, int64_t dram_bytes,
                           GError **error) {
    if (engine_blob_address(engine) + blob_bytes > dram_bytes || dram_bytes > (int64_t)1 << 32)
        return fail(error, "the buffer is too small for the blob, or too large for an address");
    if (dram_bytes % engine->dram.beat_bytes != 0)
        return fail(error, "the buffer ends within a beat");
    Checker checker = {.program = program, .surroundings = surroundings};
    on_chip_init(&checker.chip, engine);
    off_chip_init(&checker.dram, program, engine, blob_bytes, dram_bytes);
    for (Track track = 0; track < TRACK_COUNT; track++)
        checker.at_end[track] = g_new(Past, program_length(program, track));
    bool is_safe = check_frame(&checker, error);
    for (Track track = 0; track < TRACK_COUNT; track++)
        g_free(checker.at_end[track]);
    off_chip_clear(&checker.dram);
    on_chip_clear(&checker.chip);
    return is_safe;
}

bool program_check(const Program *program, const SharedEngine *engine,
                   const Surroundings *surroundings, int64_t blob_bytes, int64_t dram_bytes,
                   GError **error) {
    if (check_all_fields(program, engine, error) &&
        check_accesses(program, engine, surroundings, blob_bytes, dram_bytes, error))
        return true;
    g_prefix_error(error, "a fault in onnx2hw made an unsafe program for the shared engine; "
                          "please report it, and try other --dsps meanwhile: ");
    return false;
}
