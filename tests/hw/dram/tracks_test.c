// Random programs on o2h_engine, against the interpreter.
#include "tests/hw/dram/random_case.h"
#include "tests/hw/dram/track_bench.h"

#include <criterion/criterion.h>
#include <string.h>

enum { FRAMES = 3 }; // so that the first buffers are used again
enum { DAMAGED_PROGRAM = 2, DAMAGED_DATA = 4 };

typedef struct {
    GRand *random;
    const TrackCase *track_case;
    const Machine *machine;
    GString *text;
} Script;

static void run_seed(guint32 seed, void (*write_script)(const Script *)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(TrackCase) track_case = random_case_new(random);
    g_autoptr(Machine) machine = track_case_start(track_case, random);
    g_autoptr(GString) text = g_string_new("");
    write_script(&(Script){random, track_case, machine, text});
    g_autofree char *label = g_strdup_printf("seed %u", seed);
    cr_assert_gt(track_bench_run(track_case, machine, FRAMES, text->str, label), 0);
}

static void reset_in_mid_frame(const Script *script) {
    GRand *random = script->random;
    for (int i = 0; i < 2; i++)
        g_string_append_printf(script->text, "restart(%d); pause(%d);\n", 20 * i,
                               g_rand_int_range(random, 3, 700));
    int stall = g_rand_boolean(random) ? 0 : g_rand_int_range(random, 1, 50);
    g_string_append_printf(script->text, "restart(%d); expect_results();\n", stall);
}

Test(tracks, random_programs_match_the_interpreter_after_resets) {
    for (guint32 seed = 1; seed <= 6; seed++)
        run_seed(seed, reset_in_mid_frame);
}

static void damage(const Script *script, int64_t address, size_t bytes, int error,
                   int most_probes) {
    int at = (int)address + g_rand_int_range(script->random, 0, (int)bytes);
    g_string_append_printf(script->text, "restart(0); expect_damage(%d, %d, %d, %d);\n", at,
                           1 << g_rand_int_range(script->random, 0, 8), error, most_probes);
}

static void damage_each_part(const Script *script) {
    const Program *program = script->track_case->program;
    int64_t blob_at = engine_blob_address(&script->track_case->engine);
    int probes = program_length(program, TRACK_COMPUTE);
    for (Track track = 0; track < TRACK_COUNT; track++) {
        int64_t header_at = blob_at + (int64_t)track * TRACK_HEADER_STRIDE;
        TrackHeader header;
        memcpy(&header, machine_dram(script->machine, header_at, sizeof header), sizeof header);
        damage(script, header_at, sizeof header, DAMAGED_PROGRAM, probes);

        // A store that posts an output may come before a damaged one.
        int count = track == TRACK_STORE ? 1 : (int)header.count;
        int index = g_rand_int_range(script->random, 0, count);
        damage(script, header.address + index * (int64_t)instruction_bytes(track),
               instruction_bytes(track), DAMAGED_PROGRAM, track == TRACK_COMPUTE ? index : probes);
    }

    const WeightsInstruction *weights = program_instruction(program, TRACK_WEIGHTS, 0);
    for (int64_t port = 0; port < script->track_case->engine.weight_ports; port++)
        damage(script, weights->address + port * weights->port_stride, weights->port_bytes,
               DAMAGED_DATA, probes);
    const LoadInstruction *constants = program_instruction(program, TRACK_LOAD, 0);
    damage(script, constants->transfer.pattern.address, constants->transfer.pixel_bytes,
           DAMAGED_DATA, probes);
    g_string_append(script->text, "restart(0); expect_results();\n");
}

Test(tracks, damage_stops_the_frame_until_a_reset) {
    run_seed(101, damage_each_part);
}

static void fail_bursts(const Script *script) {
    for (int i = 0; i < 6; i++)
        g_string_append_printf(script->text, "restart(0); expect_bus_error(%d, %d);\n", i % 2,
                               g_rand_int_range(script->random, 0, 1 + 200 * i));
    g_string_append(script->text, "restart(0); expect_results();\n");
}

Test(tracks, a_bus_error_stops_the_frame_until_a_reset) {
    run_seed(201, fail_bursts);
}
