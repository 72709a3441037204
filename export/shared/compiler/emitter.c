#include "export/shared/compiler/emitter.h"

// The ledger of the DRAM has at most this many cells, of at least so many bytes.
enum { DRAM_CELLS = 4096, LEAST_DRAM_CELL_BYTES = 256 };

static void place_regions(Emitter *emitter) {
    for (int i = 0; i < (int)emitter->list->regions->len; i++) {
        const Region *region = list_region(emitter->list, i);
        if (region->kind == REGION_INPUT)
            emitter->addresses[i] = engine_input_address(emitter->engine, region->stream);
        else if (region->kind == REGION_OUTPUT)
            emitter->addresses[i] = engine_output_address(emitter->engine, region->stream);
        else if (region->kind == REGION_CONSTANT)
            emitter->addresses[i] = NONE; // until it is read
    }
}

Emitter *emitter_new(const TaskList *list, const SharedEngine *engine, const Layout *layout,
                     Blob *blob, int64_t *addresses, int64_t work_bytes) {
    int64_t tracked_bytes = engine_blob_address(engine) + work_bytes;
    int pads = layout->tensor_words, broadcasts = pads + layout->pad_words;
    Emitter *emitter = g_new(Emitter, 1);
    *emitter = (Emitter){.list = list,
                         .engine = engine,
                         .layout = layout,
                         .program = program_new(),
                         .blob = blob,
                         .addresses = addresses,
                         .work_bytes = work_bytes,
                         .scratch = ledger_new((int64_t)engine->pixels * engine->scratch_words),
                         .weights = ledger_new(engine->weight_rows),
                         .weights_port = ledger_new(1),
                         .records = ledger_new(engine->record_rows),
                         .table = ledger_new(engine->table_entries),
                         .dram = ledger_new(DRAM_CELLS),
                         .dram_cell_bytes =
                             MAX(LEAST_DRAM_CELL_BYTES, ceil_div(tracked_bytes, DRAM_CELLS)),
                         .weight_cache = cache_new(0, engine->weight_rows),
                         .record_cache = cache_new(0, engine->record_rows),
                         .table_cache = cache_new(0, engine->table_entries),
                         .pad_cache = cache_new(pads, layout->pad_words),
                         .broadcast_cache = cache_new(broadcasts, layout->broadcast_words)};
    for (Track track = 0; track < TRACK_COUNT; track++)
        emitter->work_users[track] = g_array_new(FALSE, FALSE, sizeof(int));
    place_regions(emitter);
    return emitter;
}

static Pattern *pattern_of(const Program *program, Track track, int index) {
    void *instruction = program_instruction(program, track, index);
    return track == TRACK_LOAD ? &((LoadInstruction *)instruction)->transfer.pattern
                               : &((StoreInstruction *)instruction)->transfer.pattern;
}

Program *emitter_finish(Emitter *emitter, int64_t *dram_bytes) {
    Program *program = emitter->program;
    int64_t work_address = blob_end(emitter->blob);
    for (Track track = 0; track < TRACK_COUNT; track++)
        work_address +=
            program_length(program, track) * (int64_t)instruction_bytes(track) + DRAM_LINE_BYTES;
    work_address = ceil_div(work_address, DRAM_PAGE_BYTES) * DRAM_PAGE_BYTES;
    *dram_bytes = work_address + ceil_div(emitter->work_bytes, DRAM_PAGE_BYTES) * DRAM_PAGE_BYTES;
    for (Track track = 0; track < TRACK_COUNT; track++) {
        for (guint i = 0; i < emitter->work_users[track]->len; i++) {
            Pattern *pattern =
                pattern_of(program, track, g_array_index(emitter->work_users[track], int, i));
            pattern->odd_address = pattern->address += (uint32_t)work_address;
        }
        g_array_unref(emitter->work_users[track]);
    }
    for (int k = 0; k < emitter->engine->output_count; k++) {
        StoreInstruction *last = program_instruction(program, TRACK_STORE, emitter->last_stores[k]);
        last->posted_outputs |= UINT32_C(1) << k;
    }
    Ledger *ledgers[] = {emitter->scratch, emitter->weights, emitter->records,
                         emitter->table,   emitter->dram,    emitter->weights_port};
    Cache *caches[] = {&emitter->weight_cache, &emitter->record_cache, &emitter->table_cache,
                       &emitter->pad_cache, &emitter->broadcast_cache};
    for (size_t i = 0; i < G_N_ELEMENTS(ledgers); i++)
        g_free(ledgers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(caches); i++)
        cache_clear(caches[i]);
    g_free(emitter->addresses);
    g_free(emitter);
    return program;
}

Claimant emitter_claimant(const Emitter *emitter, Track track, Waits *waits) {
    return (Claimant){track, (uint32_t)program_length(emitter->program, track) + 1, waits};
}

void emitter_note_all_banks(Emitter *emitter, Claimant claimant, Access access, int64_t address,
                            int64_t words) {
    for (int64_t bank = 0; bank < emitter->engine->pixels; bank++)
        ledger_note(emitter->scratch, claimant, access,
                    bank * emitter->engine->scratch_words + address, words);
}

// Notes all that lies between the pattern's lowest byte and its highest.
static void note_dram(Emitter *emitter, Claimant claimant, const Pattern *pattern, int64_t start) {
    int64_t rows = (int64_t)(int32_t)pattern->row_stride * (pattern->rows - 1);
    int64_t pieces = (int64_t)(int32_t)pattern->piece_stride * (pattern->pieces - 1);
    int64_t low = start + MIN(rows, 0) + MIN(pieces, 0);
    int64_t high = start + MAX(rows, 0) + MAX(pieces, 0) + pattern->piece_bytes - 1;
    int64_t first = low / emitter->dram_cell_bytes, last = high / emitter->dram_cell_bytes;
    ledger_note(emitter->dram, claimant, claimant.track == TRACK_STORE ? ACCESS_WRITE : ACCESS_READ,
                first, last - first + 1);
}

// Moves the pattern into its region.
static void locate(Emitter *emitter, Claimant claimant, Pattern *pattern, int index) {
    const Region *region = list_region(emitter->list, index);
    if (emitter->addresses[index] == NONE)
        emitter->addresses[index] = blob_add(emitter->blob, region->data, region->bytes);
    int64_t address = emitter->addresses[index] + pattern->address;
    pattern->odd_address = pattern->address = (uint32_t)address;
    if (region->kind == REGION_INPUT || region->kind == REGION_OUTPUT)
        pattern->odd_address +=
            (uint32_t)engine_stream_stride(&(EngineStream){.frame_bytes = region->bytes});
    if (region->kind == REGION_OUTPUT)
        note_dram(emitter, claimant, pattern, address);
    if (region->kind == REGION_WORK) {
        note_dram(emitter, claimant, pattern, engine_blob_address(emitter->engine) + address);
        g_array_append_vals(emitter->work_users[claimant.track], &(int){(int)claimant.number - 1},
                            1);
    }
}

void emitter_add_load(Emitter *emitter, const Task *task, LoadInstruction load, int region) {
    const Region *source = list_region(emitter->list, region);
    locate(emitter, emitter_claimant(emitter, TRACK_LOAD, &load.waits), &load.transfer.pattern,
           region);
    load.is_checked = source->kind == REGION_CONSTANT;
    if (source->kind == REGION_INPUT)
        load.awaited_inputs = UINT32_C(1) << source->stream;
    program_append(emitter->program, TRACK_LOAD, &load, task->node->id);
}

void emitter_load(Emitter *emitter, const Task *task, Transfer transfer, int region,
                  const Seat *seat, Area area) {
    LoadInstruction load = {.target = LOAD_PIXELS, .transfer = transfer};
    load.transfer.walk = seat_walk(seat, area);
    seat_note(seat, area, emitter->scratch, emitter->engine->scratch_words,
              emitter_claimant(emitter, TRACK_LOAD, &load.waits), ACCESS_WRITE);
    emitter_add_load(emitter, task, load, region);
}

void emitter_store(Emitter *emitter, const Task *task, Transfer transfer, int region,
                   const Seat *seat, Area area) {
    StoreInstruction store = {.transfer = transfer};
    Claimant claimant = emitter_claimant(emitter, TRACK_STORE, &store.waits);
    store.transfer.walk = seat_walk(seat, area);
    seat_note(seat, area, emitter->scratch, emitter->engine->scratch_words, claimant, ACCESS_READ);
    locate(emitter, claimant, &store.transfer.pattern, region);
    int index = program_append(emitter->program, TRACK_STORE, &store, task->node->id);
    if (list_region(emitter->list, region)->kind == REGION_OUTPUT)
        emitter->last_stores[list_region(emitter->list, region)->stream] = index;
}

Plain emitter_part_plain(const Emitter *emitter, int part) {
    const Tensor *tensor = list_tensor(emitter->list, part);
    return (Plain){tensor->home, tensor->shape, tensor->planes, tensor->first_chunk};
}

Plain emitter_export_plain(const Emitter *emitter, const Task *task) {
    return (Plain){task->destination, task_shape(emitter->list, task),
                   bits_planes(task->input.bits), task->input.first_chunk};
}
