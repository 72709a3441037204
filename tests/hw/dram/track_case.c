#include "tests/hw/dram/track_case.h"

#include "base/integers.h"

#include <string.h>

enum { PROGRAM_ROOM = 8192 };

TrackCase *track_case_new(const SharedEngine *engine, int constant_bytes, int tensor_bytes) {
    TrackCase *track_case = g_new(TrackCase, 1);
    int64_t constants_at = engine_blob_address(engine) + BLOB_DATA_OFFSET;
    int64_t tensors_at = constants_at + constant_bytes + PROGRAM_ROOM;
    *track_case = (TrackCase){.engine = *engine,
                              .program = program_new(),
                              .order = g_array_new(FALSE, FALSE, sizeof(Turn)),
                              .constant_bytes = constant_bytes,
                              .constants_at = constants_at,
                              .tensors_at = tensors_at,
                              .dram_bytes = ceil_div(tensors_at + tensor_bytes, DRAM_LINE_BYTES) *
                                            DRAM_LINE_BYTES};
    return track_case;
}

void track_case_free(TrackCase *track_case) {
    program_free(track_case->program);
    g_array_unref(track_case->order);
    g_free(track_case);
}

ChipLayout chip_layout(const SharedEngine *engine) {
    ChipLayout layout = {.weights = engine->pixels * engine->scratch_words * engine->word_bytes};
    layout.records = layout.weights + engine->weight_rows * engine_weight_row_bytes(engine);
    layout.table = layout.records + engine->record_rows * engine_record_row_bytes(engine);
    layout.end = layout.table + engine->table_entries * (int)sizeof(Code);
    return layout;
}

void track_case_add(TrackCase *track_case, Track track, const void *instruction) {
    Turn turn = {track, program_append(track_case->program, track, instruction, 0)};
    g_array_append_val(track_case->order, turn);
}

Machine *track_case_start(TrackCase *track_case, GRand *random) {
    g_autoptr(GByteArray) blob = g_byte_array_new();
    for (int i = 0; i < BLOB_DATA_OFFSET + track_case->constant_bytes; i++)
        g_byte_array_append(blob, &(uint8_t){(uint8_t)g_rand_int(random)}, 1);
    program_seal(track_case->program, &track_case->engine, blob);

    int64_t blob_at = engine_blob_address(&track_case->engine);
    g_assert(blob_at + blob->len <= track_case->tensors_at);
    Machine *machine = machine_new(&track_case->engine, track_case->dram_bytes);
    memcpy(machine_dram(machine, blob_at, blob->len), blob->data, blob->len);
    return machine;
}

GByteArray *chip_bytes(const Machine *machine) {
    ChipLayout layout = chip_layout(&machine->engine);
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, machine->scratch, (guint)layout.weights);
    g_byte_array_append(bytes, (uint8_t *)machine->weights, layout.records - bytes->len);
    g_byte_array_append(bytes, machine->records, layout.table - bytes->len);
    g_byte_array_append(bytes, (uint8_t *)machine->tables, layout.end - bytes->len);
    return bytes;
}

static void execute_probe(Machine *machine, const Probe *probe) {
    g_autoptr(GByteArray) bytes = chip_bytes(machine);
    machine->scratch[probe->target] += bytes->data[probe->source];
    for (size_t i = 0; i < G_N_ELEMENTS(probe->noise); i++)
        machine->scratch[probe->target] += (uint8_t)probe->noise[i];
}

void track_case_execute(const TrackCase *track_case, Machine *machine) {
    for (guint i = 0; i < track_case->order->len; i++) {
        Turn turn = g_array_index(track_case->order, Turn, i);
        const void *instruction = program_instruction(track_case->program, turn.track, turn.index);
        if (turn.track == TRACK_COMPUTE)
            execute_probe(machine, instruction);
        else
            machine_execute(machine, turn.track, instruction);
    }
}
