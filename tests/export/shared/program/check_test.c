// Plants one fault at a time in a small program that is safe.
#include "export/shared/program/check.h"

#include <criterion/criterion.h>

// The caller's buffer: two inputs, two outputs, the blob, and room for tensors.
enum {
    PAGE = DRAM_PAGE_BYTES,
    FIRST_INPUT = 0,
    SECOND_INPUT = 2 * PAGE,
    FIRST_OUTPUT = 4 * PAGE,
    SECOND_OUTPUT = 6 * PAGE,
    BLOB = 8 * PAGE,
    TENSORS = 9 * PAGE,
    BUFFER_END = 10 * PAGE,
};

// Each tensor is a row of 4 pixels of one word, so it takes two words of each bank.
enum { PIXELS = 4, WORD_BYTES = 4, TENSOR_BYTES = PIXELS * WORD_BYTES };
enum { SOURCE = 0, RESULT = 2, PAD = 4, UNUSED = 6 };

static const SharedEngine engine = {
    .pixels = 2,
    .word_bytes = WORD_BYTES,
    .fold_chunks = 1,
    .sum_bits = 24,
    .has_embedding = true,
    .lanes = 2,
    .epilogue.sum = {.multiplier_bits = 16, .total_bits = 32, .shift_bits = 5, .code_bits = 8},
    .scratch_words = 8,
    .weight_rows = 4,
    .record_rows = 2,
    .dram = {.ports = 2, .beat_bytes = 8},
    .weight_ports = 1,
    .input_count = 2,
    .output_count = 2,
    .inputs = {{1, TENSOR_BYTES}, {1, TENSOR_BYTES}},
    .outputs = {{1, TENSOR_BYTES}, {1, TENSOR_BYTES}},
};

// A convolution of the first input goes out on a detour and to DRAM. What comes back as the second
// input takes the first one's place, and is then sent out itself.
typedef struct {
    WeightsInstruction weights;
    LoadInstruction records, pad, first_input, second_input, tensor;
    ComputeInstruction convolution;
    StoreInstruction first_output, spill, second_output;
} Example;

static Walk walk_at(uint32_t base) {
    return (Walk){.ring = {base, 2, 1}, .column_step = {1, 0}, .row_step = {1, 0}};
}

static Transfer tensor_transfer(uint32_t address, uint32_t base) {
    uint32_t odd_address = address < BLOB ? address + PAGE : address;
    return (Transfer){.pattern = {address, odd_address, 1, 0, 1, 0, TENSOR_BYTES},
                      .piece_pixels = PIXELS,
                      .pixel_bytes = WORD_BYTES,
                      .planes = 1,
                      .walk = walk_at(base)};
}

static LoadInstruction constant_load(LoadTarget target, uint32_t base, uint32_t bytes) {
    return (LoadInstruction){.target = target,
                             .transfer = {.pattern = {BLOB, BLOB, 1, 0, 1, 0, bytes},
                                          .piece_pixels = 1,
                                          .pixel_bytes = bytes,
                                          .planes = 1,
                                          .walk.ring = {base, 1, 1}},
                             .is_checked = true};
}

static ComputeInstruction three_taps(void) {
    ComputeInstruction compute = {
        .waits.after = {[TRACK_WEIGHTS] = 1, [TRACK_LOAD] = 3},
        .rows = {.count = 1, .taps = 1, .extent = 1},
        .columns = {PIXELS, .first = 0xFFFF, .stride = 1, .taps = 3, .dilation = 1, PIXELS},
        .input = walk_at(SOURCE),
        .tap_column_step = {1, 0},
        .pad_address = PAD,
        .input_chunks = 1,
        .input_planes = 1,
        .digits = 1,
        .output_chunks = 1,
        .output_planes = 1,
        .output = walk_at(RESULT)};
    compute.input.first = (Place){1, 1}; // the pixel before the first
    return compute;
}

static Example safe_example(void) {
    return (Example){
        .weights = {.address = BLOB, .port_bytes = 3 * WORD_BYTES * WORD_BYTES},
        .records = constant_load(LOAD_RECORDS, 0, 2 * engine_record_row_bytes(&engine)),
        .pad = constant_load(LOAD_ALL_BANKS, PAD, WORD_BYTES),
        .first_input = {.awaited_inputs = 1, .transfer = tensor_transfer(FIRST_INPUT, SOURCE)},
        .convolution = three_taps(),
        .first_output = {.waits.after[TRACK_COMPUTE] = 1,
                         .posted_outputs = 1,
                         .transfer = tensor_transfer(FIRST_OUTPUT, RESULT)},
        .spill = {.transfer = tensor_transfer(TENSORS, RESULT)},
        // Only the detour puts this after the convolution.
        .second_input = {.awaited_inputs = 2, .transfer = tensor_transfer(SECOND_INPUT, SOURCE)},
        .tensor = {.waits.after[TRACK_STORE] = 2, .transfer = tensor_transfer(TENSORS, UNUSED)},
        .second_output = {.waits.after[TRACK_LOAD] = 4,
                          .posted_outputs = 2,
                          .transfer = tensor_transfer(SECOND_OUTPUT, SOURCE)}};
}

// NULL if the program is safe.
static GError *check_example(const Example *example) {
    g_autoptr(Program) program = program_new();
    program_append(program, TRACK_WEIGHTS, &example->weights, 0);
    program_append(program, TRACK_LOAD, &example->records, 0);
    program_append(program, TRACK_LOAD, &example->pad, 0);
    program_append(program, TRACK_LOAD, &example->first_input, 0);
    program_append(program, TRACK_LOAD, &example->second_input, 0);
    program_append(program, TRACK_LOAD, &example->tensor, 0);
    program_append(program, TRACK_COMPUTE, &example->convolution, 0);
    program_append(program, TRACK_STORE, &example->first_output, 0);
    program_append(program, TRACK_STORE, &example->spill, 0);
    program_append(program, TRACK_STORE, &example->second_output, 0);
    Surroundings surroundings = {.detours = &(Detour){.output = 0, .input = 1}, .detour_count = 1};
    GError *error = NULL;
    bool is_safe = program_check(program, &engine, &surroundings, PAGE, BUFFER_END, &error);
    cr_assert_eq(is_safe, !error);
    return error;
}

static void expect_refusal(const Example *example, const char *message) {
    g_autoptr(GError) error = check_example(example);
    cr_assert(error, "accepted, but expected: %s", message);
    cr_expect(strstr(error->message, message), "%s\nexpected: %s", error->message, message);
}

// `change` assigns to a member of the example.
#define EXPECT_FAULT(change, message)                                                              \
    do {                                                                                           \
        Example example = safe_example();                                                          \
        example.change;                                                                            \
        expect_refusal(&example, message);                                                         \
    } while (0)

Test(check, accepts_a_safe_program_and_a_result_in_the_place_of_its_operand) {
    Example example = safe_example();
    GError *error = check_example(&example);
    cr_assert(!error, "%s", error->message);

    example.convolution.columns.taps = 1;
    example.convolution.columns.extent = 0; // it reads only padding
    example.convolution.operand_planes = 1;
    example.convolution.operand = example.convolution.output = walk_at(SOURCE);
    example.first_output.transfer.walk = example.spill.transfer.walk = walk_at(SOURCE);
    example.second_input.waits.after[TRACK_STORE] = 2;
    error = check_example(&example);
    cr_assert(!error, "%s", error->message);
    example.convolution.operand.first.offset = 1;
    expect_refusal(&example, "while compute instruction 0 may still read it");
}

// The bytes of the first input become indices, and the rows that they name are the tensor.
static Example embedding_example(void) {
    Example example = safe_example();
    example.pad = example.first_input;
    example.pad.target = LOAD_INDICES;
    example.pad.transfer.pixel_bytes = 1;
    example.pad.transfer.pattern.piece_bytes = PIXELS;
    example.first_input = (LoadInstruction){.waits.after[TRACK_LOAD] = 2,
                                            .target = LOAD_ROWS,
                                            .transfer = tensor_transfer(BLOB, SOURCE),
                                            .last_index = PAGE / 8 - 1};
    example.first_input.transfer.pattern = (Pattern){BLOB, BLOB, 1, 0, PIXELS, 8, WORD_BYTES};
    example.first_input.transfer.piece_pixels = 1;
    example.convolution.columns = (InstructionAxis){PIXELS, 0, 1, 1, 1, PIXELS};
    example.convolution.input = walk_at(SOURCE);
    return example;
}

Test(check, refuses_indexed_loads_that_could_leave_the_blob_or_miss_their_indices) {
    const Example safe = embedding_example();
    GError *error = check_example(&safe);
    cr_assert(!error, "%s", error->message);

    Example example = safe;
    example.first_input.last_index++;
    expect_refusal(&example, "not all in the blob");
    example = safe;
    example.first_input.waits.after[TRACK_LOAD] = 1;
    expect_refusal(&example, "before load 1 has ended");
    example = safe;
    example.first_input.transfer.pattern.pieces++;
    expect_refusal(&example, "only 4 were loaded");
    example = safe;
    example.first_input.transfer.pattern.piece_stride = 4;
    expect_refusal(&example, "no multiple of 8");
}

Test(check, refuses_fields_out_of_range) {
    EXPECT_FAULT(weights.address += 8, "no multiple of 64");
    EXPECT_FAULT(weights.port_bytes = 24, "no multiple of 16");
    EXPECT_FAULT(first_input.awaited_inputs = 4, "awaited_inputs = 4");
    EXPECT_FAULT(first_input.transfer.pattern.piece_bytes++, "piece_bytes = 17");
    EXPECT_FAULT(spill.transfer.walk.first.bank = 2, "store instruction 1 has place.bank = 2");
    EXPECT_FAULT(convolution.tap_row_step.offset = 2, "offset = 2");
    EXPECT_FAULT(convolution.rows.count = 0, "count = 0");
    EXPECT_FAULT(convolution.digits = 2, "digits = 2");
    EXPECT_FAULT(convolution.takes_maximum = 1, "takes_maximum = 1");
    EXPECT_FAULT(convolution.suspends = 1, "more than one tile");
}

Test(check, refuses_accesses_outside_their_memory) {
    EXPECT_FAULT(weights.first_row = 2, "reaches weight row 4");
    EXPECT_FAULT(records.transfer.walk.ring.base = 1, "reaches record row 2");
    EXPECT_FAULT(pad.target = LOAD_TABLE, "reaches table entry");
    EXPECT_FAULT(convolution.output.ring.base = 7, "reaches scratch word 8");
    EXPECT_FAULT(weights.address = TENSORS, "not all in the blob");
    EXPECT_FAULT(first_input.transfer = tensor_transfer(1, SOURCE), "not all in an input");
    EXPECT_FAULT(spill.transfer = tensor_transfer(BUFFER_END - 8, RESULT), "not all in the buffer");
    EXPECT_FAULT(spill.transfer = tensor_transfer(TENSORS - 8, RESULT), "writes to the blob");
    EXPECT_FAULT(spill.transfer = tensor_transfer(FIRST_INPUT, RESULT), "writes to an input");
    EXPECT_FAULT(first_input.transfer.pattern.odd_address = 0, "wrong address for odd frames");
    EXPECT_FAULT(tensor.is_checked = true, "checks the CRC");
}

Test(check, refuses_waits_that_never_end) {
    EXPECT_FAULT(convolution.waits.after[TRACK_WEIGHTS] = 2, "waits for ever");
    EXPECT_FAULT(convolution.waits.after[TRACK_STORE] = 1, "waits for ever");
    EXPECT_FAULT(convolution.waits.after[TRACK_LOAD] = 4, "load instruction 3 waits for ever");
}

Test(check, refuses_accesses_that_no_wait_orders) {
    EXPECT_FAULT(convolution.waits.after[TRACK_WEIGHTS] = 0,
                 "reads weight row 0 while weights instruction 0 may still write it");
    EXPECT_FAULT(convolution.waits.after[TRACK_LOAD] = 0, "reads record row 0 while load");
    EXPECT_FAULT(convolution.waits.after[TRACK_LOAD] = 2, "while load instruction 2 may still");
    EXPECT_FAULT(first_output.waits.after[TRACK_COMPUTE] = 0, "while compute instruction 0");
    EXPECT_FAULT(tensor.waits.after[TRACK_STORE] = 1, "reads DRAM byte 36864 while store");
    EXPECT_FAULT(second_input.transfer.walk = walk_at(RESULT),
                 "writes scratch word 2 while store instruction 1 may still read it");
    EXPECT_FAULT(convolution.output = walk_at(SOURCE),
                 "while compute instruction 0 may still read");
}

Test(check, refuses_reads_of_what_nothing_wrote) {
    EXPECT_FAULT(convolution.weight_row = 1, "reads weight row 3 before it is written");
    EXPECT_FAULT(pad.target = LOAD_PIXELS, "reads scratch word 4 before it is written");
    EXPECT_FAULT(tensor.transfer = tensor_transfer(TENSORS + 1, UNUSED), "reads DRAM byte 36880");
}

Test(check, refuses_streams_out_of_turn) {
    EXPECT_FAULT(first_input.awaited_inputs = 0, "reads input 0, which may not have arrived");
    EXPECT_FAULT(second_output.posted_outputs = 0, "output 1 is never posted");
    EXPECT_FAULT(spill.posted_outputs = 1, "posts output 0 again");
    EXPECT_FAULT(spill.posted_outputs = 2, "posts output 1, whose stream reads DRAM byte");
    EXPECT_FAULT(spill.transfer = tensor_transfer(FIRST_OUTPUT, RESULT), "which is posted");
}

Test(check, refuses_sums_that_are_lost_or_missing) {
    Example example = safe_example();
    example.convolution.columns.count = 2;
    example.convolution.resumes = true;
    expect_refusal(&example, "resumes sums that the one before has not left");
}
