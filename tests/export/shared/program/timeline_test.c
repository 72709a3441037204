#include "export/shared/engine/compute_time.h"
#include "export/shared/program/timeline.h"

#include <criterion/criterion.h>

enum { MEGABYTE = 1 << 20 };

static const SharedEngine engine = {
    .pixels = 2,
    .word_bytes = 16,
    .fold_chunks = 1,
    .lanes = 4,
    .dram = {.ports = 3, .beat_bytes = 16, .bytes_per_cycle = 32, .latency = 80},
    .weight_ports = 2,
    .input_count = 2,
    .output_count = 1};
static const Surroundings alone = {0};

static Transfer pieces_of(uint32_t pieces, uint32_t piece_bytes) {
    return (Transfer){
        .pattern = {.rows = 1, .pieces = pieces, .piece_stride = 4096, .piece_bytes = piece_bytes},
        .piece_pixels = 1,
        .pixel_bytes = piece_bytes,
        .planes = 1};
}

static void add_weights(Program *program, uint32_t bytes) {
    program_append(program, TRACK_WEIGHTS, &(WeightsInstruction){.port_bytes = bytes / 2}, 0);
}

static void assert_near(int64_t cycles, double expected) {
    cr_assert(cycles >= expected && cycles < 1.02 * expected, "%ld against %g", cycles, expected);
}

static int64_t cycles_of(const Program *program, const Surroundings *surroundings) {
    g_autoptr(Timeline) timeline = timeline_new(program, &engine, surroundings);
    return timeline->cycles;
}

Test(timeline, transfers_share_the_bandwidth_with_each_other_and_with_the_streams) {
    g_autoptr(Program) program = program_new();
    add_weights(program, 2 * MEGABYTE);
    assert_near(cycles_of(program, &alone), 2.0 * MEGABYTE / 32);
    program_append(program, TRACK_LOAD, &(LoadInstruction){.transfer = pieces_of(1, MEGABYTE)}, 0);
    assert_near(cycles_of(program, &alone), 3.0 * MEGABYTE / 32);
    assert_near(cycles_of(program, &(Surroundings){.other_dram_bytes = MEGABYTE}),
                4.0 * MEGABYTE / 32);
}

Test(timeline, one_port_moves_a_beat_in_each_cycle) {
    g_autoptr(Program) program = program_new();
    program_append(program, TRACK_LOAD, &(LoadInstruction){.transfer = pieces_of(1, MEGABYTE)}, 0);
    assert_near(cycles_of(program, &alone), MEGABYTE / 16.0);
}

Test(timeline, short_pieces_cost_a_line_each_and_wait_for_the_latency) {
    g_autoptr(Program) program = program_new();
    program_append(program, TRACK_LOAD, &(LoadInstruction){.transfer = pieces_of(8000, 16)}, 0);
    g_autoptr(Timeline) timeline = timeline_new(program, &engine, &alone);
    cr_assert_eq(timeline->spans[TRACK_LOAD][0].dram_bytes, 8000 * DRAM_LINE_BYTES);
    cr_assert_geq(timeline->cycles, 8000 / DRAM_OPEN_BURSTS * 80);
    cr_assert_leq(timeline->cycles, 8000 / DRAM_OPEN_BURSTS * 100);
}

Test(timeline, an_instruction_starts_after_those_that_it_waits_for) {
    g_autoptr(Program) program = program_new();
    add_weights(program, 4096);
    add_weights(program, MEGABYTE);
    InstructionAxis axis = {.count = 8, .stride = 1, .taps = 1, .extent = 8};
    Walk walk = {.ring = {.size = 1}, .column_step.bank = 1, .row_step.bank = 1};
    ComputeInstruction compute = {.waits.after[TRACK_WEIGHTS] = 1,
                                  .rows = axis,
                                  .columns = axis,
                                  .input = walk,
                                  .output = walk,
                                  .input_chunks = 16,
                                  .input_planes = 1,
                                  .digits = 1,
                                  .output_chunks = 1,
                                  .output_planes = 1};
    program_append(program, TRACK_COMPUTE, &compute, 0);
    program_append(program, TRACK_COMPUTE, &compute, 0);
    g_autoptr(Timeline) timeline = timeline_new(program, &engine, &alone);
    const Span *spans = timeline->spans[TRACK_COMPUTE];
    cr_assert_geq(spans[0].start, timeline->spans[TRACK_WEIGHTS][0].end);
    cr_assert_eq(spans[0].held_by, TRACK_WEIGHTS);
    cr_assert_eq(spans[1].held_by, TRACK_COMPUTE);
    cr_assert_eq(spans[1].end - spans[0].start, 2 * compute_cycles(&engine, &compute));
    cr_assert_lt(spans[1].end, timeline->spans[TRACK_WEIGHTS][1].end);
}

Test(timeline, a_detour_holds_up_the_load_of_its_input) {
    g_autoptr(Program) program = program_new();
    program_append(program, TRACK_STORE,
                   &(StoreInstruction){.posted_outputs = 1, .transfer = pieces_of(1, 64)}, 0);
    program_append(program, TRACK_LOAD,
                   &(LoadInstruction){.awaited_inputs = 2, .transfer = pieces_of(1, 64)}, 0);
    Surroundings surroundings = {.detours = &(Detour){.output = 0, .input = 1, .cycles = 5000},
                                 .detour_count = 1};
    g_autoptr(Timeline) timeline = timeline_new(program, &engine, &surroundings);
    cr_assert_eq(timeline->spans[TRACK_LOAD][0].start, timeline->spans[TRACK_STORE][0].end + 5000);
}
