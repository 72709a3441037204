#include "tests/support/machine.h"

#include "export/shared/program/places.h"

#include <string.h>

enum { MAX_OUTPUTS = 32, CENTRE = 128 };

static void *junk(int64_t bytes) {
    uint8_t *memory = g_malloc((size_t)bytes);
    uint32_t state = 1;
    for (int64_t i = 0; i < bytes; i++) {
        state = state * 1664525 + 1013904223;
        memory[i] = (uint8_t)(state >> 24);
    }
    return memory;
}

Machine *machine_new(const SharedEngine *engine, int64_t dram_bytes) {
    Machine *machine = g_new(Machine, 1);
    *machine = (Machine){
        .engine = *engine,
        .dram = junk(dram_bytes),
        .dram_bytes = dram_bytes,
        .scratch = junk((int64_t)engine->pixels * engine->scratch_words * engine->word_bytes),
        .weights = junk((int64_t)engine->weight_rows * engine_weight_row_bytes(engine)),
        .records = junk((int64_t)engine->record_rows * engine_record_row_bytes(engine)),
        .tables = junk((int64_t)engine->table_entries * (int64_t)sizeof(Code)),
        .sums = g_new0(int64_t, (size_t)engine->pixels * engine_outputs(engine))};
    return machine;
}

void machine_free(Machine *machine) {
    if (!machine)
        return;
    g_free(machine->dram);
    g_free(machine->scratch);
    g_free(machine->weights);
    g_free(machine->records);
    g_free(machine->tables);
    g_free(machine->sums);
    g_free(machine);
}

uint8_t *machine_word(const Machine *machine, uint32_t bank, int64_t address) {
    const SharedEngine *engine = &machine->engine;
    g_assert(bank < (uint32_t)engine->pixels && address < engine->scratch_words);
    return machine->scratch +
           ((int64_t)bank * engine->scratch_words + address) * engine->word_bytes;
}

uint8_t *machine_dram(const Machine *machine, int64_t address, int64_t bytes) {
    g_assert(address + bytes <= machine->dram_bytes);
    return machine->dram + address;
}

static int8_t *weight_row(const Machine *machine, int64_t row) {
    g_assert(row < machine->engine.weight_rows);
    return machine->weights + row * engine_weight_row_bytes(&machine->engine);
}

static uint8_t *record_rows(const Machine *machine, int64_t first, int64_t count) {
    g_assert(first + count <= machine->engine.record_rows);
    return machine->records + first * engine_record_row_bytes(&machine->engine);
}

// Transfers

static void load_weights(Machine *machine, const WeightsInstruction *weights) {
    const SharedEngine *engine = &machine->engine;
    int64_t share = engine_weight_row_bytes(engine) / engine->weight_ports;
    for (int64_t port = 0; port < engine->weight_ports; port++) {
        const uint8_t *bytes = machine_dram(machine, weights->address + port * weights->port_stride,
                                            weights->port_bytes);
        for (int64_t done = 0; done < weights->port_bytes; done += share)
            memcpy(weight_row(machine, weights->first_row + done / share) + port * share,
                   bytes + done, (size_t)MIN(share, weights->port_bytes - done));
    }
}

typedef enum { INTO_BANK, INTO_ALL_BANKS, OUT_OF_BANK } Direction;

static void move_pixel(Machine *machine, const Transfer *transfer, Place place, uint8_t *plain,
                       Direction direction) {
    uint32_t word_bytes = (uint32_t)machine->engine.word_bytes, planes = transfer->planes;
    int64_t first_word = (int64_t)transfer->walk.ring.base + place.offset;
    for (uint32_t index = 0; index < transfer_pixel_words(transfer, (int)word_bytes); index++) {
        uint8_t *word = machine_word(machine, place.bank, first_word + index);
        for (uint32_t k = 0; k < word_bytes; k++) {
            uint32_t byte = (index / planes * word_bytes + k) * planes + index % planes;
            if (direction != OUT_OF_BANK)
                word[k] = byte < transfer->pixel_bytes ? plain[byte] : 0;
            else if (byte < transfer->pixel_bytes)
                plain[byte] = word[k];
        }
        if (direction == INTO_ALL_BANKS)
            for (uint32_t bank = 0; bank < (uint32_t)machine->engine.pixels; bank++)
                memmove(machine_word(machine, bank, first_word + index), word, word_bytes);
    }
}

static uint8_t *piece_of(const Machine *machine, const Pattern *pattern, uint32_t row,
                         uint32_t piece) {
    return machine_dram(machine, piece_address(pattern, machine->frame % 2, row, piece),
                        pattern->piece_bytes);
}

static void move_pixels(Machine *machine, const Transfer *transfer, Direction direction) {
    const Pattern *pattern = &transfer->pattern;
    g_assert(pattern->piece_bytes == transfer->piece_pixels * transfer->pixel_bytes);
    Place place = transfer->walk.first;
    for (uint32_t row = 0; row < pattern->rows; row++)
        for (uint32_t piece = 0; piece < pattern->pieces; piece++) {
            uint8_t *plain = piece_of(machine, pattern, row, piece);
            for (size_t pixel = 0; pixel < transfer->piece_pixels; pixel++) {
                move_pixel(machine, transfer, place, plain + pixel * transfer->pixel_bytes,
                           direction);
                bool ends_row = piece + 1 == pattern->pieces && pixel + 1 == transfer->piece_pixels;
                place = walk_next(&transfer->walk, place, ends_row, machine->engine.pixels);
            }
        }
}

// As the hardware does, a pixel is written to the rest of its block too: as zeros to the later
// terms, and as it is to the later outputs.
static void place_weights(Machine *machine, const LoadInstruction *load, int64_t pixel,
                          const uint8_t *plain) {
    const Transfer *transfer = &load->transfer;
    int terms = machine->engine.word_bytes, outputs = engine_outputs(&machine->engine);
    bool is_term = load->target == LOAD_TERM_WEIGHTS;
    int64_t planes = transfer->planes, block = is_term ? terms : outputs;
    for (int64_t byte = 0; byte < (int64_t)transfer->walk.ring.pixel_words * terms; byte++) {
        int weight = (byte < transfer->pixel_bytes ? plain[byte] : 0) - CENTRE;
        for (int64_t place = pixel; place / block == pixel / block; place++) {
            int64_t term = is_term ? place : byte / planes,
                    output = is_term ? byte / planes : place;
            int8_t *row = weight_row(machine, transfer->walk.ring.base +
                                                  output / outputs * transfer->walk.ring.size +
                                                  term / terms * planes + byte % planes);
            row[term % terms * outputs + output % outputs] =
                (int8_t)(is_term && place > pixel ? 0 : weight);
        }
    }
}

static void load_indices(Machine *machine, const Transfer *transfer) {
    g_assert(machine->engine.has_embedding && transfer->piece_pixels <= ENGINE_INDICES);
    const uint8_t *bytes = piece_of(machine, &transfer->pattern, 0, 0);
    for (uint32_t k = 0; k < transfer->piece_pixels; k++, bytes += transfer->pixel_bytes)
        machine->indices[k] = (Code)(bytes[0] | (transfer->pixel_bytes > 1 ? bytes[1] << 8 : 0));
}

static void load_rows(Machine *machine, const LoadInstruction *load) {
    const Transfer *transfer = &load->transfer;
    const Pattern *pattern = &transfer->pattern;
    g_assert(pattern->rows == 1 && pattern->pieces <= ENGINE_INDICES);
    Place place = transfer->walk.first;
    for (uint32_t k = 0; k < pattern->pieces; k++) {
        uint8_t *plain = piece_of(machine, pattern, 0, MIN(machine->indices[k], load->last_index));
        for (size_t pixel = 0; pixel < transfer->piece_pixels; pixel++) {
            move_pixel(machine, transfer, place, plain + pixel * transfer->pixel_bytes, INTO_BANK);
            place = walk_next(&transfer->walk, place, false, machine->engine.pixels);
        }
    }
}

static void load_tensor_weights(Machine *machine, const LoadInstruction *load) {
    const Transfer *transfer = &load->transfer;
    int64_t pixel = 0;
    for (uint32_t row = 0; row < transfer->pattern.rows; row++)
        for (uint32_t piece = 0; piece < transfer->pattern.pieces; piece++)
            for (size_t i = 0; i < transfer->piece_pixels; i++)
                place_weights(machine, load, pixel++,
                              piece_of(machine, &transfer->pattern, row, piece) +
                                  i * transfer->pixel_bytes);
}

static void load(Machine *machine, const LoadInstruction *load) {
    const Pattern *pattern = &load->transfer.pattern;
    int64_t first = load->transfer.walk.ring.base, bytes = pattern->piece_bytes;
    if (load->target == LOAD_RECORDS) {
        int row_bytes = engine_record_row_bytes(&machine->engine);
        g_assert(bytes % row_bytes == 0);
        memcpy(record_rows(machine, first, bytes / row_bytes), piece_of(machine, pattern, 0, 0),
               (size_t)bytes);
    } else if (load->target == LOAD_INDICES) {
        load_indices(machine, &load->transfer);
    } else if (load->target == LOAD_ROWS) {
        load_rows(machine, load);
    } else if (load->target == LOAD_TABLE) {
        g_assert(first + bytes / (int64_t)sizeof(Code) <= machine->engine.table_entries);
        memcpy(machine->tables + first, piece_of(machine, pattern, 0, 0), (size_t)bytes);
    } else if (target_is_weights(load->target)) {
        load_tensor_weights(machine, load);
    } else {
        move_pixels(machine, &load->transfer,
                    load->target == LOAD_ALL_BANKS ? INTO_ALL_BANKS : INTO_BANK);
    }
}

// The array

// What a register of so many bits holds.
static int64_t wrapped(int bits, int64_t sum) {
    return (int64_t)((uint64_t)sum << (64 - bits)) >> (64 - bits);
}

// Adds one beat. `weight_index` counts the instruction's beats, but for their planes.
static void multiply(const Machine *machine, const ComputeInstruction *compute, const uint8_t *word,
                     int64_t weight_index, int centre, int shift, int64_t *sums) {
    int terms = machine->engine.word_bytes, outputs = engine_outputs(&machine->engine);
    int32_t products[MAX_OUTPUTS] = {0};
    if (compute->weight_mode == WEIGHTS_DENSE) {
        const int8_t *row = weight_row(machine, compute->weight_row + weight_index);
        for (int k = 0; k < terms; k++) {
            int16_t value = (int16_t)(word[k] - centre);
#pragma omp simd
            for (int m = 0; m < outputs; m++)
                products[m] += (int16_t)(value * row[k * outputs + m]);
        }
    } else if (compute->weight_mode == WEIGHTS_DIAGONAL) {
        const int8_t *row = weight_row(machine, compute->weight_row + weight_index / outputs);
        for (int k = 0; k < terms; k++)
            products[k] = (word[k] - centre) * row[k * outputs + weight_index % outputs];
    } else {
        for (int k = 0; k < terms; k++)
            products[k] = word[k] - centre;
    }
    for (int m = 0; m < outputs; m++)
        sums[m] += products[m] * ((int64_t)1 << 8 * shift);
}

// `weight_index` is that of its first digit.
static void add_chunk(const Machine *machine, const ComputeInstruction *compute, uint32_t bank,
                      int64_t address, int64_t weight_index, int64_t *sums) {
    for (uint32_t digit = 0; digit < compute->digits; digit++)
        for (uint32_t plane = 0; plane < compute->input_planes; plane++) {
            const uint8_t *word = machine_word(machine, bank, address + plane);
            int centre = plane == 0 || compute->centres_high_plane ? CENTRE : 0;
            for (int k = 0; k < machine->engine.word_bytes && !centre; k++)
                g_assert(word[k] < CENTRE); // the array takes it as a signed byte
            multiply(machine, compute, word, weight_index + digit, centre, (int)(plane + digit),
                     sums);
        }
}

// Leaves the sums or maxima of one pixel's fold in `results`, which has those to resume from.
static void accumulate(const Machine *machine, const ComputeInstruction *compute,
                       const PixelPlaces *pixel, int64_t fold, int64_t *results) {
    const SharedEngine *engine = &machine->engine;
    int outputs = engine_outputs(engine);
    int64_t taps = (int64_t)compute->rows.taps * compute->columns.taps;
    for (int m = 0; m < outputs && !compute->resumes; m++)
        results[m] = compute->takes_maximum ? INT64_MIN : 0;
    Place distance = {0, 0};
    for (uint32_t tap = 0; tap < taps; tap++) {
        uint32_t tap_row = tap / compute->columns.taps, tap_column = tap % compute->columns.taps;
        Place place = place_after(&compute->input.ring, pixel->input, distance, engine->pixels);
        bool is_padding = is_padding_tap(&compute->rows, pixel->row, tap_row) ||
                          is_padding_tap(&compute->columns, pixel->column, tap_column);
        int64_t address =
            is_padding ? compute->pad_address : (int64_t)compute->input.ring.base + place.offset;
        address += fold * compute->fold_input_words;
        for (int64_t chunk = 0; chunk < compute->input_chunks; chunk++) {
            int64_t sums[MAX_OUTPUTS] = {0};
            add_chunk(machine, compute, place.bank, address + chunk * compute->input_planes,
                      ((fold * taps + tap) * compute->input_chunks + chunk) * compute->digits,
                      sums);
            for (int m = 0; m < outputs; m++)
                results[m] =
                    compute->takes_maximum
                        ? MAX(results[m], wrapped(MIN(engine->sum_bits, MAXIMUM_BITS), sums[m]))
                        : wrapped(engine->sum_bits, results[m] + sums[m]);
        }
        distance = next_tap_distance(compute, distance, tap_column, engine->pixels);
    }
}

// Term k of a plane of a chunk.
static uint8_t *byte_of(const Machine *machine, const Walk *walk, Place place, int64_t word,
                        int k) {
    return machine_word(machine, place.bank, (int64_t)walk->ring.base + place.offset + word) + k;
}

static void finish_chunk(Machine *machine, const ComputeInstruction *compute,
                         const PixelPlaces *pixel, int64_t chunk, const int64_t *sums) {
    const SharedEngine *engine = &machine->engine;
    for (int k = 0; k < engine->word_bytes; k++) {
        Code operand = 0;
        for (uint32_t plane = 0; plane < compute->operand_planes; plane++)
            operand |= *byte_of(machine, &compute->operand, pixel->operand,
                                chunk * compute->operand_planes + plane, k)
                       << 8 * plane;
        int64_t channel = chunk * engine->word_bytes + k;
        const uint8_t *row = record_rows(machine, compute->record_row + channel / engine->lanes, 1);
        Code code =
            epilogue_evaluate(&engine->epilogue, compute->epilogue, row,
                              (int)(channel % engine->lanes), machine->tables, sums[k], operand);
        for (uint32_t plane = 0; plane < compute->output_planes; plane++)
            *byte_of(machine, &compute->output, pixel->output,
                     chunk * compute->output_planes + plane, k) = (uint8_t)(code >> 8 * plane);
        if (chunk + 1 < compute->output_chunks || (uint32_t)k < compute->last_chunk_channels)
            machine->written_sum += code;
    }
}

static void compute(Machine *machine, const ComputeInstruction *compute) {
    const SharedEngine *engine = &machine->engine;
    int64_t fold_chunks = compute->weight_mode == WEIGHTS_DENSE ? engine->fold_chunks : 1;
    machine->written_sum = 0;
    for (PixelPlaces pixel = first_pixel_places(compute); pixel.row < compute->rows.count;
         next_pixel_places(compute, engine->pixels, &pixel)) {
        int64_t *sums = machine->sums + (size_t)pixel.output.bank * engine_outputs(engine);
        for (int64_t chunk = 0; chunk < compute->output_chunks; chunk++) {
            if (chunk % fold_chunks == 0)
                accumulate(machine, compute, &pixel, chunk / fold_chunks, sums);
            if (!compute->suspends)
                finish_chunk(machine, compute, &pixel, chunk,
                             sums + chunk % fold_chunks * engine->word_bytes);
        }
    }
}

// Frames

void machine_execute(Machine *machine, Track track, const void *instruction) {
    if (track == TRACK_WEIGHTS) {
        load_weights(machine, instruction);
    } else if (track == TRACK_LOAD) {
        load(machine, instruction);
    } else if (track == TRACK_COMPUTE) {
        compute(machine, instruction);
    } else {
        const StoreInstruction *store = instruction;
        move_pixels(machine, &store->transfer, OUT_OF_BANK);
        machine->posted_outputs |= store->posted_outputs;
    }
}

static uint8_t *stream_buffer(const Machine *machine, const EngineStream *stream, int64_t address) {
    return machine_dram(machine, address + machine->frame % 2 * engine_stream_stride(stream),
                        stream->frame_bytes);
}

void machine_receive(Machine *machine, int input, const uint8_t *bytes) {
    const EngineStream *stream = &machine->engine.inputs[input];
    memcpy(stream_buffer(machine, stream, engine_input_address(&machine->engine, input)), bytes,
           (size_t)stream->frame_bytes);
    machine->arrived_inputs |= 1U << input;
}

const uint8_t *machine_output(const Machine *machine, int output) {
    return stream_buffer(machine, &machine->engine.outputs[output],
                         engine_output_address(&machine->engine, output));
}

// Runs the track's next instruction, if there is one that need not wait.
static bool advance(Machine *machine, const Program *program, Track track) {
    if (machine->ended[track] == program_length(program, track))
        return false;
    const void *instruction = program_instruction(program, track, machine->ended[track]);
    const Waits *waits = instruction;
    for (Track other = 0; other < TRACK_COUNT; other++)
        if (waits->after[other] > (uint32_t)machine->ended[other])
            return false;
    if (track == TRACK_LOAD &&
        ((const LoadInstruction *)instruction)->awaited_inputs & ~machine->arrived_inputs)
        return false;
    machine_execute(machine, track, instruction);
    machine->ended[track]++;
    return true;
}

bool machine_run(Machine *machine, const Program *program, GRand *order) {
    // A track runs as far ahead as it can, since that is when a missing wait shows.
    for (bool moved = true; moved;) {
        moved = false;
        int first = g_rand_int_range(order, 0, TRACK_COUNT);
        for (int k = 0; k < TRACK_COUNT && !moved; k++)
            while (advance(machine, program, (first + k) % TRACK_COUNT))
                moved = true;
    }
    for (Track track = 0; track < TRACK_COUNT; track++)
        if (machine->ended[track] < program_length(program, track))
            return false;
    return true;
}

void machine_next_frame(Machine *machine) {
    machine->frame++;
    memset(machine->ended, 0, sizeof machine->ended);
    machine->arrived_inputs = machine->posted_outputs = 0;
}
