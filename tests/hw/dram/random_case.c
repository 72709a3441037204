#include "tests/hw/dram/random_case.h"

#include "export/shared/program/places.h"

// The scratch memory and the tensors in DRAM are each cut into PARTS, which instructions claim.
enum { PARTS = 3, PART_WORDS = 24, PART_BYTES = 1500, CONSTANT_BYTES = 4096, INSTRUCTIONS = 12 };
enum { CLAIM_SCRATCH, CLAIM_TENSOR = PARTS, CLAIM_WEIGHTS = 2 * PARTS, CLAIM_CONSTANTS, CLAIMS };

typedef struct {
    GRand *random;
    TrackCase *track_case;
    const SharedEngine *engine;
    Waits users[CLAIMS]; // of each track, the instructions up to the last that claimed it
} Author;

// Bytes in DRAM, in even and in odd frames.
typedef struct {
    int64_t address, odd_address, bytes;
} Area;

static int between(GRand *random, int64_t low, int64_t high) {
    return g_rand_int_range(random, (int)low, (int)high + 1);
}

// Small numbers are likely.
static int up_to(GRand *random, int64_t high) {
    return between(random, 1, between(random, 1, high));
}

static EngineStream random_stream(GRand *random) {
    return (EngineStream){1 << between(random, 0, 7), up_to(random, 700)};
}

static SharedEngine random_engine(GRand *random) {
    int beat_log = between(random, 2, 4);
    SharedEngine engine = {.pixels = between(random, 1, 5),
                           .word_bytes = 1 << between(random, 2, beat_log),
                           .fold_chunks = 2,
                           .sum_bits = 24,
                           .lanes = 1,
                           .epilogue.sum = {.multiplier_bits = 8, .total_bits = 32, .code_bits = 8},
                           .scratch_words = PARTS * PART_WORDS,
                           .weight_rows = 6,
                           .record_rows = 8,
                           .table_entries = 64,
                           .scratch_style = MEMORY_BLOCK,
                           .weight_style = MEMORY_BLOCK,
                           .dram = {.ports = between(random, 1, 3),
                                    .beat_bytes = 1 << beat_log,
                                    .address_bits = 40,
                                    .bytes_per_cycle = between(random, 8, 48),
                                    .latency = 1 + up_to(random, 40)},
                           .input_count = between(random, 1, 3),
                           .output_count = between(random, 1, 3)};
    engine.has_embedding = g_rand_boolean(random);
    engine.weight_ports = between(random, 1, MIN(engine.dram.ports, MAX_WEIGHT_PORTS));
    for (int k = 0; k < engine.input_count; k++)
        engine.inputs[k] = random_stream(random);
    for (int k = 0; k < engine.output_count; k++)
        engine.outputs[k] = random_stream(random);
    return engine;
}

// The track's next instruction waits for the other tracks' users of the thing.
static void claim(Author *author, Track track, int thing, Waits *waits) {
    uint32_t *users = author->users[thing].after;
    for (Track other = 0; other < TRACK_COUNT; other++)
        if (other != track)
            waits->after[other] = MAX(waits->after[other], users[other]);
    users[track] = (uint32_t)program_length(author->track_case->program, track) + 1;
}

static Place random_place(const Author *author, const Ring *ring) {
    int slots = ring->pixel_words ? (int)(ring->size / ring->pixel_words) : 1;
    return (Place){(uint32_t)between(author->random, 0, author->engine->pixels - 1),
                   ring->pixel_words * (uint32_t)between(author->random, 0, slots - 1)};
}

static Walk random_walk(const Author *author, int part, int used_words) {
    GRand *random = author->random;
    int pixel_words = MIN(used_words + between(random, 0, 1), PART_WORDS);
    int size = pixel_words * between(random, 1, PART_WORDS / pixel_words);
    int base = part * PART_WORDS + between(random, 0, PART_WORDS - size);
    Ring ring = {(uint32_t)base, (uint32_t)size, (uint32_t)pixel_words};
    if (between(random, 0, 9) == 0)
        ring = (Ring){(uint32_t)base, 1, 0};
    return (Walk){ring, random_place(author, &ring), random_place(author, &ring),
                  random_place(author, &ring)};
}

// Tries shapes until one fits the area.
static Transfer random_transfer(const Author *author, Area area, int part) {
    GRand *random = author->random;
    int word_bytes = author->engine->word_bytes;
    for (;;) {
        uint32_t planes = (uint32_t)between(random, 1, 2);
        Transfer transfer = {.piece_pixels = (uint32_t)up_to(random, 12),
                             .pixel_bytes = planes * (uint32_t)up_to(random, 4L * word_bytes),
                             .planes = planes};
        Pattern *pattern = &transfer.pattern;
        pattern->piece_bytes = transfer.piece_pixels * transfer.pixel_bytes;
        pattern->pieces = (uint32_t)up_to(random, 6);
        pattern->rows = (uint32_t)up_to(random, 3);
        pattern->piece_stride = pattern->piece_bytes + (uint32_t)up_to(random, 40) - 1;
        uint32_t row_bytes = (pattern->pieces - 1) * pattern->piece_stride + pattern->piece_bytes;
        pattern->row_stride = row_bytes + (uint32_t)up_to(random, 40) - 1;
        uint32_t to_last_row = (pattern->rows - 1) * pattern->row_stride;
        int64_t spare = area.bytes - to_last_row - row_bytes;
        if (spare < 0)
            continue;

        bool runs_backwards = between(random, 0, 3) == 0;
        int64_t start = between(random, 0, spare) + (runs_backwards ? to_last_row : 0);
        pattern->row_stride = runs_backwards ? -pattern->row_stride : pattern->row_stride;
        pattern->address = (uint32_t)(area.address + start);
        pattern->odd_address = (uint32_t)(area.odd_address + start);
        transfer.walk = random_walk(author, part, (int)transfer_pixel_words(&transfer, word_bytes));
        return transfer;
    }
}

static Area stream_area(const EngineStream *stream, int64_t address) {
    return (Area){address, address + engine_stream_stride(stream), stream->frame_bytes};
}

static Area constant_area(const Author *author) {
    int64_t address = author->track_case->constants_at;
    return (Area){address, address, CONSTANT_BYTES};
}

// Its two addresses lie in different lanes of a beat.
static Area claim_tensor(Author *author, Track track, Waits *waits) {
    int part = between(author->random, 0, PARTS - 1);
    int64_t address = author->track_case->tensors_at + (int64_t)part * PART_BYTES;
    claim(author, track, CLAIM_TENSOR + part, waits);
    return (Area){address, address + 3, PART_BYTES - 3};
}

static int claim_scratch(Author *author, Track track, Waits *waits) {
    int part = between(author->random, 0, PARTS - 1);
    claim(author, track, CLAIM_SCRATCH + part, waits);
    return part;
}

static void add_weights(Author *author) {
    GRand *random = author->random;
    const SharedEngine *engine = author->engine;
    int rows = up_to(random, 4);
    WeightsInstruction weights = {
        .address = (uint32_t)author->track_case->constants_at +
                   DRAM_LINE_BYTES * (uint32_t)between(random, 0, 15),
        .port_stride = DRAM_LINE_BYTES * (uint32_t)between(random, 0, 15),
        .port_bytes = (uint32_t)(rows * engine_weight_row_bytes(engine) / engine->weight_ports),
        .first_row = (uint32_t)between(random, 0, engine->weight_rows - rows)};
    claim(author, TRACK_WEIGHTS, CLAIM_WEIGHTS, &weights.waits);
    track_case_add(author->track_case, TRACK_WEIGHTS, &weights);
}

static void add_constants(Author *author) {
    GRand *random = author->random;
    const SharedEngine *engine = author->engine;
    bool is_table = g_rand_boolean(random);
    int unit_bytes = is_table ? engine->word_bytes : engine_record_row_bytes(engine);
    uint32_t bytes = (uint32_t)(unit_bytes * between(random, 1, 4));
    uint32_t address = (uint32_t)(author->track_case->constants_at + between(random, 0, 999));
    LoadInstruction load = {.target = is_table ? LOAD_TABLE : LOAD_RECORDS,
                            .transfer = {.pattern = {address, address, 1, 0, 1, 0, bytes},
                                         .piece_pixels = 1,
                                         .pixel_bytes = bytes,
                                         .planes = 1},
                            .is_checked = true};
    load.transfer.walk.ring.base = (uint32_t)between(random, 0, 4) * (is_table ? 8 : 1);
    claim(author, TRACK_LOAD, CLAIM_CONSTANTS, &load.waits);
    track_case_add(author->track_case, TRACK_LOAD, &load);
}

static void add_load(Author *author) {
    GRand *random = author->random;
    const SharedEngine *engine = author->engine;
    LoadInstruction load = {.target = between(random, 0, 4) ? LOAD_PIXELS : LOAD_ALL_BANKS};
    int source = between(random, -2, engine->input_count - 1);
    Area area = constant_area(author);
    if (source >= 0) {
        area = stream_area(&engine->inputs[source], engine_input_address(engine, source));
        load.awaited_inputs = 1U << source;
    } else if (source == -1) {
        area = claim_tensor(author, TRACK_LOAD, &load.waits);
    } else {
        load.is_checked = true;
    }
    load.transfer = random_transfer(author, area, claim_scratch(author, TRACK_LOAD, &load.waits));
    track_case_add(author->track_case, TRACK_LOAD, &load);
}

// The indices are random bytes, so most of them lie beyond the table.
static int add_indices(Author *author) {
    GRand *random = author->random;
    const SharedEngine *engine = author->engine;
    int input = between(random, 0, engine->input_count - 1);
    Area area = stream_area(&engine->inputs[input], engine_input_address(engine, input));
    uint32_t index_bytes = (uint32_t)between(random, 1, MIN(2, area.bytes));
    uint32_t count = (uint32_t)between(random, 1, MIN(ENGINE_INDICES, area.bytes / index_bytes));
    uint32_t bytes = count * index_bytes, start = (uint32_t)between(random, 0, area.bytes - bytes);
    Pattern pattern = {
        (uint32_t)area.address + start, (uint32_t)area.odd_address + start, 1, 0, 1, 0, bytes};
    LoadInstruction load = {.awaited_inputs = 1U << input,
                            .target = LOAD_INDICES,
                            .transfer = {pattern, count, index_bytes, 1, {.ring.size = 1}}};
    track_case_add(author->track_case, TRACK_LOAD, &load);
    return (int)count;
}

static void add_rows(Author *author) {
    GRand *random = author->random;
    uint32_t beat_bytes = (uint32_t)author->engine->dram.beat_bytes;
    int indices = add_indices(author);
    LoadInstruction load = {.target = LOAD_ROWS};
    load.transfer = random_transfer(author, constant_area(author),
                                    claim_scratch(author, TRACK_LOAD, &load.waits));
    Pattern *pattern = &load.transfer.pattern;
    pattern->rows = 1;
    pattern->pieces = (uint32_t)between(random, 1, indices);
    pattern->piece_stride = beat_bytes * (uint32_t)up_to(random, 3);
    pattern->odd_address = pattern->address =
        (uint32_t)author->track_case->constants_at + (uint32_t)between(random, 0, 99);
    load.last_index = (CONSTANT_BYTES - 99 - pattern->piece_bytes) / pattern->piece_stride;
    load.waits.after[TRACK_LOAD] =
        (uint32_t)program_length(author->track_case->program, TRACK_LOAD);
    track_case_add(author->track_case, TRACK_LOAD, &load);
}

static void add_store(Author *author) {
    StoreInstruction store = {0};
    Area area = claim_tensor(author, TRACK_STORE, &store.waits);
    store.transfer =
        random_transfer(author, area, claim_scratch(author, TRACK_STORE, &store.waits));
    track_case_add(author->track_case, TRACK_STORE, &store);
}

static void add_probe(Author *author) {
    GRand *random = author->random;
    ChipLayout layout = chip_layout(author->engine);
    int part_bytes = PART_WORDS * author->engine->word_bytes;
    Probe probe = {.cycles = (uint32_t)up_to(random, 100),
                   .source = (uint32_t)between(random, layout.weights, layout.end - 1)};
    probe.target = (uint32_t)(claim_scratch(author, TRACK_COMPUTE, &probe.waits) * part_bytes +
                              between(random, 0, part_bytes - 1));
    for (size_t i = 0; i < G_N_ELEMENTS(probe.noise); i++)
        probe.noise[i] = g_rand_int(random);
    bool reads_weights = (int)probe.source < layout.records;
    claim(author, TRACK_COMPUTE, reads_weights ? CLAIM_WEIGHTS : CLAIM_CONSTANTS, &probe.waits);
    track_case_add(author->track_case, TRACK_COMPUTE, &probe);
}

static void add_post(Author *author, int output) {
    const SharedEngine *engine = author->engine;
    Area area = stream_area(&engine->outputs[output], engine_output_address(engine, output));
    StoreInstruction store = {
        .posted_outputs = 1U << output,
        .transfer = random_transfer(author, area, between(author->random, 0, PARTS - 1))};
    for (Track track = 0; track < TRACK_STORE; track++)
        store.waits.after[track] = (uint32_t)program_length(author->track_case->program, track);
    track_case_add(author->track_case, TRACK_STORE, &store);
}

TrackCase *random_case_new(GRand *random) {
    static void (*const kinds[])(Author *) = {add_weights, add_constants, add_probe, add_load,
                                              add_store,   add_load,      add_store, add_load};
    SharedEngine engine = random_engine(random);
    Author author = {.random = random,
                     .track_case = track_case_new(&engine, CONSTANT_BYTES, PARTS * PART_BYTES),
                     .engine = &engine};
    int last_kind = G_N_ELEMENTS(kinds) - 1;
    for (int i = 0; i < INSTRUCTIONS; i++) {
        kinds[i < 3 ? i : between(random, 0, last_kind)](&author);
        if (engine.has_embedding && i % 4 == 3)
            add_rows(&author);
    }
    for (int output = 0; output < engine.output_count; output++)
        add_post(&author, output);
    return author.track_case;
}
