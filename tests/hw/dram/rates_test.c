// The cycles that the tracks take, on the DRAM of the kv260. Each test compares a frame with a
// longer one, so that what it takes to start and to end drops out.
#include "tests/hw/dram/track_bench.h"

#include <criterion/criterion.h>

enum { BEAT = 16, ROW_BYTES = 256, CONSTANT_BYTES = 16384, TENSOR_BYTES = 16384, LATENCY = 80 };

static const SharedEngine engine = {
    .pixels = 3,
    .word_bytes = BEAT,
    .fold_chunks = 1,
    .sum_bits = 24,
    .lanes = 1,
    .epilogue.sum = {.multiplier_bits = 8, .total_bits = 32, .code_bits = 8},
    .scratch_words = 8,
    .weight_rows = 8,
    .record_rows = 2,
    .table_entries = 8,
    .scratch_style = MEMORY_BLOCK,
    .weight_style = MEMORY_BLOCK,
    .dram = {.ports = 3,
             .beat_bytes = BEAT,
             .address_bits = 40,
             .bytes_per_cycle = 32,
             .latency = LATENCY},
    .weight_ports = 2,
    .input_count = 1,
    .output_count = 1,
    .inputs = {{1, 1}},
    .outputs = {{1, 1}}};

// So many instructions of a track. A transfer has pieces of two planes, which start at odd bytes.
typedef struct {
    Track track;
    int instructions;
    uint32_t pieces, piece_pixels, pixel_bytes;
} Work;

static Transfer transfer_of(const Work *work, int64_t address) {
    uint32_t piece_bytes = work->piece_pixels * work->pixel_bytes;
    uint32_t stride = MAX(piece_bytes, DRAM_LINE_BYTES);
    uint32_t first = (uint32_t)address + 1;
    return (Transfer){.pattern = {first, first, 1, 0, work->pieces, stride, piece_bytes},
                      .piece_pixels = work->piece_pixels,
                      .pixel_bytes = work->pixel_bytes,
                      .planes = 2,
                      .walk = {.ring = {0, 8, 2}, .column_step = {1, 0}}};
}

static void add_instruction(TrackCase *track_case, const Work *work) {
    uint32_t constants_at = (uint32_t)track_case->constants_at;
    WeightsInstruction weights = {
        .address = constants_at, .port_stride = 4096, .port_bytes = 8 * ROW_BYTES / 2};
    LoadInstruction load = {.transfer = transfer_of(work, constants_at), .is_checked = true};
    StoreInstruction store = {.transfer = transfer_of(work, track_case->tensors_at)};
    Probe probe = {.cycles = 1};
    const void *instructions[] = {&weights, &load, &probe, &store};
    track_case_add(track_case, work->track, instructions[work->track]);
}

static int frame_cycles(Work work) {
    g_autoptr(TrackCase) track_case = track_case_new(&engine, CONSTANT_BYTES, TENSOR_BYTES);
    for (int i = 0; i < work.instructions; i++)
        add_instruction(track_case, &work);
    Work byte_pair = {.pieces = 1, .piece_pixels = 1, .pixel_bytes = 2};
    StoreInstruction post = {.posted_outputs = 1,
                             .transfer =
                                 transfer_of(&byte_pair, engine_output_address(&engine, 0))};
    post.waits.after[work.track] = (uint32_t)work.instructions;
    track_case_add(track_case, TRACK_STORE, &post);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Machine) machine = track_case_start(track_case, random);
    return track_bench_run(track_case, machine, 1, "restart(0); expect_results();", "rates");
}

static void expect_more_cycles(Work shorter, Work longer, int least, int most) {
    int cycles = frame_cycles(longer) - frame_cycles(shorter);
    cr_expect(cycles >= least && cycles <= most, "track %d takes %d more cycles, not %d to %d",
              longer.track, cycles, least, most);
}

// The fetches of the instructions take a little of the bandwidth.
Test(rates, weights_keep_two_ports_full_across_instructions) {
    int beats = 8 * 8 * ROW_BYTES / 2 / BEAT;
    expect_more_cycles((Work){.track = TRACK_WEIGHTS, .instructions = 2},
                       (Work){.track = TRACK_WEIGHTS, .instructions = 10}, beats,
                       beats * 104 / 100);
}

Test(rates, loads_and_stores_move_a_word_a_cycle) {
    for (Track track = TRACK_LOAD; track <= TRACK_STORE; track += TRACK_STORE - TRACK_LOAD)
        expect_more_cycles((Work){track, 1, 1, 100, 30}, (Work){track, 1, 1, 400, 30}, 595, 610);
}

Test(rates, short_pieces_keep_eight_bursts_open) {
    for (Track track = TRACK_LOAD; track <= TRACK_STORE; track += TRACK_STORE - TRACK_LOAD)
        expect_more_cycles((Work){track, 1, 8, 1, 6}, (Work){track, 1, 40, 1, 6}, 4 * LATENCY,
                           4 * (LATENCY + 12));
}

Test(rates, the_next_transfer_does_not_wait_for_the_dram) {
    for (Track track = TRACK_LOAD; track <= TRACK_STORE; track += TRACK_STORE - TRACK_LOAD)
        expect_more_cycles((Work){track, 2, 1, 80, 32}, (Work){track, 4, 1, 80, 32}, 2 * 160,
                           2 * (160 + 25));
}
