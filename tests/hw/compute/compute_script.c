#include "tests/hw/compute/compute_script.h"

#include "export/shared/engine/compute_time.h"
#include "export/shared/epilogue/record.h"
#include "export/shared/epilogue/settings.h"
#include "tests/hw/compute/random_instruction.h"
#include "tests/support/machine.h"

#include <string.h>

enum { CODE_BITS = 16, HASH_BITS = 12, REGIONS = 4 };

typedef struct {
    GRand *rand;
    Machine *machine;
    GArray *words;
} Script;

static void put(Script *script, int64_t value) {
    uint32_t word = (uint32_t)value;
    g_array_append_val(script->words, word);
}

static void put_bytes(Script *script, const void *bytes, size_t count) {
    g_array_append_vals(script->words, bytes, (guint)(count / sizeof(uint32_t)));
}

// Both rescales multiply by an odd number and keep the top bits of what is left after wrapping.
// The first keeps 16. The second gives 8 for an output of one plane, or else all of them.
void give_hashing_epilogue(SharedEngine *engine) {
    RescaleShape sum = {.multiplier_bits = engine->sum_bits - HASH_BITS,
                        .total_bits = engine->sum_bits,
                        .shift_bits = 5,
                        .code_bits = CODE_BITS,
                        .zero_bits = CODE_BITS + 1};
    RescaleShape result = sum;
    result.multiplier_bits = HASH_BITS;
    result.total_bits = CODE_BITS;
    result.shift_bits = 4;
    engine->epilogue = (EpilogueShape){.sum = sum,
                                       .terms = {.chained_bits = CODE_BITS,
                                                 .operand_bits = CODE_BITS,
                                                 .factor_bits = 2,
                                                 .gain_bits = 2,
                                                 .combined_bits = CODE_BITS},
                                       .result = result};
    engine->record_rows = 2 * (MOST_OUTPUT_CHUNKS + 1) * engine->word_bytes / engine->lanes;
}

static void put_field(uint8_t *row, int *position, int bits, int64_t value) {
    for (int bit = 0; bit < bits; bit++, (*position)++)
        row[*position / 8] |= (uint8_t)((value >> bit & 1) << *position % 8);
}

static void put_rescale(GRand *rand, uint8_t *row, int *position, const RescaleShape *shape,
                        int code_bits) {
    int64_t large_and_odd = INT64_C(1) << (shape->multiplier_bits - 2) | 1;
    int64_t multiplier = g_rand_int_range(rand, 0, (gint32)large_and_odd) | large_and_odd;
    put_field(row, position, shape->multiplier_bits, multiplier);
    put_field(row, position, shape->total_bits, g_rand_int(rand));
    put_field(row, position, shape->shift_bits, shape->total_bits - code_bits);
    put_field(row, position, shape->zero_bits, 1 << (code_bits - 1));
}

// The lower half of the rows serves outputs of one plane, and the upper half those of two.
static void put_records(Script *script) {
    const SharedEngine *engine = &script->machine->engine;
    const EpilogueShape *shape = &engine->epilogue;
    size_t row_bytes = (size_t)engine_record_row_bytes(engine);
    size_t bytes = row_bytes * (size_t)engine->record_rows;
    memset(script->machine->records, 0, bytes);
    for (int index = 0; index < engine->record_rows; index++) {
        uint8_t *row = script->machine->records + (size_t)index * row_bytes;
        int position = 0;
        for (int lane = 0; lane < engine->lanes; lane++) {
            put_field(row, &position, 1, true);
            put_rescale(script->rand, row, &position, &shape->sum, CODE_BITS);
            put_field(row, &position, shape->terms.factor_bits, 1);
            put_field(row, &position, shape->terms.gain_bits, 1);
            put_rescale(script->rand, row, &position, &shape->result,
                        index < engine->record_rows / 2 ? 8 : CODE_BITS);
        }
        g_assert(position == engine->lanes * channel_record_bits(shape));
    }
    put(script, (int64_t)bytes / engine->word_bytes);
    put_bytes(script, script->machine->records, bytes);
}

// The ends of the range come often, and sometimes fill all bytes, to make the largest sums.
static void fill_bytes(GRand *rand, uint8_t *bytes, int count, uint8_t lowest) {
    int common_kind = g_rand_int_range(rand, 0, 8);
    for (int k = 0; k < count; k++) {
        int kind = common_kind < 2 ? common_kind : g_rand_int_range(rand, 0, 6);
        bytes[k] = (uint8_t)(kind < 2 ? lowest - kind : (int)g_rand_int(rand));
    }
}

static void put_weights(Script *script) {
    const SharedEngine *engine = &script->machine->engine;
    int row_bytes = engine_weight_row_bytes(engine), beat_bytes = engine->dram.beat_bytes;
    int beats = row_bytes / beat_bytes, parts = beats / engine->weight_ports;
    put(script, (int64_t)USED_WEIGHT_ROWS * beats);
    for (int64_t row = engine->weight_rows - USED_WEIGHT_ROWS; row < engine->weight_rows; row++) {
        uint8_t *bytes = (uint8_t *)script->machine->weights + row * row_bytes;
        fill_bytes(script->rand, bytes, row_bytes, (uint8_t)INT8_MIN);
        for (int64_t beat = 0; beat < beats; beat++) {
            put(script, beat / parts);
            put(script, row);
            put(script, beat % parts);
            put_bytes(script, bytes + beat * beat_bytes, (size_t)beat_bytes);
        }
    }
}

static uint32_t region_address(const SharedEngine *engine, int region) {
    return (uint32_t)(engine->scratch_words - (region + 1) * REGION_WORDS);
}

// Loads a region, with the same words in all banks or with other words in each.
static void put_loads(Script *script, uint32_t region, bool to_all_banks, bool is_seven_bits) {
    const SharedEngine *engine = &script->machine->engine;
    uint32_t banks = (uint32_t)engine->pixels;
    for (uint32_t bank = 0; bank < (to_all_banks ? 1 : banks); bank++)
        for (uint32_t address = region; address < region + REGION_WORDS; address++) {
            uint8_t *word = machine_word(script->machine, bank, address);
            fill_bytes(script->rand, word, engine->word_bytes, 0);
            for (int k = 0; k < engine->word_bytes && is_seven_bits; k++)
                word[k] &= INT8_MAX;
            for (uint32_t other = 1; other < banks && to_all_banks; other++)
                memcpy(machine_word(script->machine, other, address), word,
                       (size_t)engine->word_bytes);
            put(script, to_all_banks ? (INT64_C(1) << banks) - 1 : INT64_C(1) << bank);
            put(script, address);
            put_bytes(script, word, (size_t)engine->word_bytes);
        }
}

static void put_reads(Script *script, uint32_t region) {
    const SharedEngine *engine = &script->machine->engine;
    for (uint32_t address = region; address < region + REGION_WORDS; address++)
        for (uint32_t bank = 0; bank < (uint32_t)engine->pixels; bank++) {
            put(script, bank);
            put(script, address);
            put_bytes(script, machine_word(script->machine, bank, address),
                      (size_t)engine->word_bytes);
        }
}

static void put_counts(Script *script, int instructions, int loaded_banks, int read_banks) {
    put(script, instructions);
    put(script, (int64_t)loaded_banks * REGION_WORDS);
    put(script, (int64_t)read_banks * REGION_WORDS);
}

static ComputeInstruction hashing_instruction(Script *script, const InstructionRoom *room,
                                              const ComputeInstruction *previous) {
    SharedEngine half = script->machine->engine;
    half.record_rows /= 2;
    ComputeInstruction compute = random_instruction(script->rand, &half, room, previous);
    compute.record_row += (compute.output_planes - 1) * (uint32_t)half.record_rows;
    EpilogueSettings settings = {.flags = COMBINES | (compute.operand_planes ? READS_OPERAND : 0),
                                 .sum.level_bits = CODE_BITS,
                                 .result.level_bits = (uint16_t)(8 * compute.output_planes)};
    memcpy(compute.epilogue, &settings, sizeof settings);
    return compute;
}

// Two regions take turns to be written by the instruction, and two to be loaded.
static void put_steps(Script *script, int count) {
    const SharedEngine *engine = &script->machine->engine;
    ComputeInstruction compute = {0};
    bool loaded_seven_bits = false;
    for (int step = 0; step < count; step++) {
        int now = step % 2, before = 1 - now;
        uint32_t written = region_address(engine, before);
        uint32_t loaded = region_address(engine, 2 + before);
        bool reads_loaded = g_rand_int_range(script->rand, 0, 3) > 0;
        InstructionRoom room = {
            .input = reads_loaded ? loaded : written,
            .operand = reads_loaded ? written : loaded,
            .output = region_address(engine, now),
            .input_is_seven_bits = reads_loaded && loaded_seven_bits,
            .first_weight_row = (uint32_t)(engine->weight_rows - USED_WEIGHT_ROWS),
        };
        compute = hashing_instruction(script, &room, &compute);
        machine_execute(script->machine, TRACK_COMPUTE, &compute);

        bool to_all_banks = g_rand_int_range(script->rand, 0, 4) == 0;
        loaded_seven_bits = g_rand_int_range(script->rand, 0, 3) == 0;
        put_counts(script, 1, to_all_banks ? 1 : engine->pixels, engine->pixels);
        put(script, compute_cycles(engine, &compute));
        put(script, script->machine->written_sum);
        put_bytes(script, &compute, sizeof compute);
        put_loads(script, region_address(engine, 2 + now), to_all_banks, loaded_seven_bits);
        put_reads(script, written);
    }
    put_counts(script, 0, 0, engine->pixels);
    put_reads(script, region_address(engine, (count - 1) % 2));
}

GArray *compute_script_new(GRand *rand, const SharedEngine *engine, int instructions) {
    g_autoptr(Machine) machine = machine_new(engine, 1);
    Script script = {rand, machine, g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    ComputeInstruction cut_short =
        hashing_instruction(&script, &(InstructionRoom){0}, &(ComputeInstruction){0});
    put_bytes(&script, &cut_short, sizeof cut_short);
    put_weights(&script);
    put_records(&script);
    for (int region = 0; region < REGIONS; region++) {
        put_counts(&script, 0, engine->pixels, 0);
        put_loads(&script, region_address(engine, region), false, false);
    }
    put_steps(&script, instructions);
    return script.words;
}
