#include "export/shared/compiler/fetch.h"

#include "ir/ops/product.h"

// A load of one pixel from the blob. Records and tables count as such.
static LoadInstruction constant_load(LoadTarget target, int64_t source, int64_t bytes, int planes,
                                     int64_t destination, int64_t words) {
    return (LoadInstruction){
        .target = target,
        .transfer = {.pattern = {.address = (uint32_t)source,
                                 .odd_address = (uint32_t)source,
                                 .rows = 1,
                                 .pieces = 1,
                                 .piece_bytes = (uint32_t)bytes},
                     .piece_pixels = 1,
                     .pixel_bytes = (uint32_t)bytes,
                     .planes = (uint32_t)planes,
                     .walk.ring = {(uint32_t)destination, (uint32_t)words, (uint32_t)words}},
        .is_checked = true};
}

uint32_t fetch_constants(Emitter *emitter, const Task *task, Claimant reader, LoadTarget target,
                         int64_t source, int64_t items) {
    bool is_table = target == LOAD_TABLE;
    Cache *cache = is_table ? &emitter->table_cache : &emitter->record_cache;
    Ledger *ledger = is_table ? emitter->table : emitter->records;
    int item_bytes = is_table ? (int)sizeof(Code) : engine_record_row_bytes(emitter->engine);
    int64_t first;
    if (!cache_find(cache, source, items, &first)) {
        LoadInstruction load = constant_load(target, source, items * item_bytes, 1, first, items);
        ledger_note(ledger, emitter_claimant(emitter, TRACK_LOAD, &load.waits), ACCESS_WRITE, first,
                    items);
        program_append(emitter->program, TRACK_LOAD, &load, task->node->id);
    }
    ledger_note(ledger, reader, ACCESS_READ, first, items);
    return (uint32_t)first;
}

static void note_new_weights(Emitter *emitter, Track track, Waits *waits, int64_t first,
                             int64_t rows) {
    Claimant writer = emitter_claimant(emitter, track, waits);
    ledger_note(emitter->weights_port, writer, ACCESS_WRITE, 0, 1);
    ledger_note(emitter->weights, writer, ACCESS_WRITE, first, rows);
}

uint32_t fetch_weights(Emitter *emitter, const Task *task, const Batch *batch, Claimant reader) {
    const SharedEngine *engine = emitter->engine;
    int64_t rows = batch_weight_rows(task, engine, batch);
    int64_t source = blob_weights(emitter->blob, task, batch);
    int64_t first;
    if (!cache_find(&emitter->weight_cache, source, rows, &first)) {
        WeightsInstruction load = {
            .address = (uint32_t)source,
            .port_stride = (uint32_t)blob_port_stride(engine, rows),
            .port_bytes = (uint32_t)(rows * engine_weight_row_bytes(engine) / engine->weight_ports),
            .first_row = (uint32_t)first};
        note_new_weights(emitter, TRACK_WEIGHTS, &load.waits, first, rows);
        program_append(emitter->program, TRACK_WEIGHTS, &load, task->node->id);
    }
    ledger_note(emitter->weights, reader, ACCESS_READ, first, rows);
    return (uint32_t)first;
}

// All but the first row of the weight memory, and the waits.
static LoadInstruction second_operand_load(const SharedEngine *engine, const Task *task,
                                           const Batch *batch, int row) {
    const Node *second = task->product->inputs[1];
    bool is_transposed = ((const MatrixProduct *)task->product->params)->is_transposed;
    Stretch pixel_chunks = is_transposed ? batch->outputs : batch->inputs;
    int first_pixel = pixel_chunks.first * engine->word_bytes;
    Stretch pixels = {first_pixel, MIN(pixel_chunks.count * engine->word_bytes,
                                       second->shape.width - first_pixel)};
    Area area = area_of((Stretch){row, 1}, pixels, is_transposed ? batch->inputs : batch->outputs);
    Plain plain = {task->second_operand, second->shape, task->digits, 0};
    LoadInstruction load = {.target = is_transposed ? LOAD_OUTPUT_WEIGHTS : LOAD_TERM_WEIGHTS,
                            .transfer = plain_transfer(&plain, area, engine->word_bytes)};
    load.transfer.walk.ring = (Ring){.size = (uint32_t)(batch->inputs.count * task->digits),
                                     .pixel_words = (uint32_t)(area.chunks.count * task->digits)};
    return load;
}

uint32_t fetch_second_operand(Emitter *emitter, const Task *task, const Batch *batch, int row,
                              Claimant reader) {
    LoadInstruction load = second_operand_load(emitter->engine, task, batch, row);
    int64_t rows = batch_weight_rows(task, emitter->engine, batch);
    // Negative, unlike the addresses that name weights from the blob.
    int64_t key = ~((int64_t)task->output_part << 32 | load.transfer.pattern.address);
    int64_t first;
    if (!cache_find(&emitter->weight_cache, key, rows, &first)) {
        load.transfer.walk.ring.base = (uint32_t)first;
        note_new_weights(emitter, TRACK_LOAD, &load.waits, first, rows);
        emitter_add_load(emitter, task, load, task->second_operand.region);
    }
    ledger_note(emitter->weights, reader, ACCESS_READ, first, rows);
    return (uint32_t)first;
}

uint32_t fetch_pads(Emitter *emitter, const Task *task, const Batch *batch, Claimant reader) {
    int word_bytes = emitter->engine->word_bytes, planes = bits_planes(task->input.bits);
    Stretch chunks = batch_all_inputs(task, emitter->engine, batch);
    int64_t words = (int64_t)chunks.count * planes;
    int64_t source = blob_pads(emitter->blob, task) + (int64_t)chunks.first * planes * word_bytes;
    int64_t address;
    if (!cache_find(&emitter->pad_cache, source, words, &address)) {
        LoadInstruction load =
            constant_load(LOAD_ALL_BANKS, source, words * word_bytes, planes, address, words);
        emitter_note_all_banks(emitter, emitter_claimant(emitter, TRACK_LOAD, &load.waits),
                               ACCESS_WRITE, address, words);
        program_append(emitter->program, TRACK_LOAD, &load, task->node->id);
    }
    emitter_note_all_banks(emitter, reader, ACCESS_READ, address, words);
    return (uint32_t)address;
}

Walk fetch_broadcast(Emitter *emitter, const Task *task, const Batch *batch, Claimant reader) {
    int planes = bits_planes(task->operand.bits);
    int64_t words = (int64_t)batch->outputs.count * planes;
    int64_t key = (int64_t)task->output_part << 32 | batch->outputs.first;
    int64_t address;
    if (!cache_find(&emitter->broadcast_cache, key, words, &address)) {
        Plain plain = {task->broadcast, {1, 1, task->operand.channels}, planes, 0};
        Area pixel = area_of((Stretch){0, 1}, (Stretch){0, 1}, batch->outputs);
        LoadInstruction load = {.target = LOAD_ALL_BANKS,
                                .transfer =
                                    plain_transfer(&plain, pixel, emitter->engine->word_bytes)};
        load.transfer.walk.ring = (Ring){(uint32_t)address, (uint32_t)words, (uint32_t)words};
        emitter_note_all_banks(emitter, emitter_claimant(emitter, TRACK_LOAD, &load.waits),
                               ACCESS_WRITE, address, words);
        emitter_add_load(emitter, task, load, task->broadcast.region);
    }
    emitter_note_all_banks(emitter, reader, ACCESS_READ, address, words);
    return (Walk){.ring = {.base = (uint32_t)address, .size = 1}};
}
