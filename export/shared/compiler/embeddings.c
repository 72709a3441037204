// An embedding goes through its pixels in runs. For each run, one load brings the indices, the next
// ones fetch the rows that those name into the scratch memory, and stores send the rows on.
#include "export/shared/compiler/groups.h"
#include "ir/ops/embedding.h"

typedef struct {
    Emitter *emitter;
    const Task *task;
    Cache room;
    int64_t table;          // its address
    uint32_t awaited_loads; // up to that of the run's indices
} Fetcher;

static int64_t row_bytes(const Node *node) {
    return (int64_t)node->shape.channels * bits_planes(node->format.bits);
}

static void load_indices(Fetcher *fetcher, Stretch run) {
    const Task *task = fetcher->task;
    int64_t index_bytes = bits_planes(task->node->inputs[0]->format.bits);
    Pattern pattern = {.address = (uint32_t)(task->source.offset + run.first * index_bytes),
                       .rows = 1,
                       .pieces = 1,
                       .piece_bytes = (uint32_t)(run.count * index_bytes)};
    LoadInstruction load = {.target = LOAD_INDICES,
                            .transfer = {.pattern = pattern,
                                         .piece_pixels = (uint32_t)run.count,
                                         .pixel_bytes = (uint32_t)index_bytes,
                                         .planes = 1,
                                         .walk.ring.size = 1}};
    emitter_add_load(fetcher->emitter, task, load, task->source.region);
    fetcher->awaited_loads = (uint32_t)program_length(fetcher->emitter->program, TRACK_LOAD);
}

// `bytes` of each of `count` rows, every one of them as a pixel.
static Transfer rows_transfer(int64_t address, int count, int64_t stride, int bytes) {
    return (Transfer){.pattern = {.address = (uint32_t)address,
                                  .odd_address = (uint32_t)address,
                                  .rows = 1,
                                  .pieces = (uint32_t)count,
                                  .piece_stride = (uint32_t)stride,
                                  .piece_bytes = (uint32_t)bytes},
                      .piece_pixels = 1,
                      .pixel_bytes = (uint32_t)bytes,
                      .planes = 1};
}

// Moves these bytes of each row of the run.
static void move_rows(Fetcher *fetcher, Stretch run, Stretch bytes) {
    Emitter *emitter = fetcher->emitter;
    const SharedEngine *engine = emitter->engine;
    const Task *task = fetcher->task;
    const Node *node = task->node;
    int row_words = (int)ceil_div(bytes.count, engine->word_bytes);
    int64_t words = ceil_div(run.count, engine->pixels) * row_words;
    Area area = area_of((Stretch){0, 1}, (Stretch){0, run.count}, (Stretch){0, row_words});
    Seat seat = seat_new((Banking){engine->pixels, GAPLESS}, cache_take(&fetcher->room, words),
                         words, area, 1);

    LoadInstruction load = {.target = LOAD_ROWS,
                            .transfer =
                                rows_transfer(fetcher->table + bytes.first, run.count,
                                              blob_embedding_stride(engine, node), bytes.count),
                            .last_index = (uint32_t)((const Embedding *)node->params)->rows - 1};
    load.transfer.walk = seat_walk(&seat, area);
    seat_note(&seat, area, emitter->scratch, engine->scratch_words,
              emitter_claimant(emitter, TRACK_LOAD, &load.waits), ACCESS_WRITE);
    // Its requests would otherwise go out while the indices are still on their way.
    load.waits.after[TRACK_LOAD] = fetcher->awaited_loads;
    program_append(emitter->program, TRACK_LOAD, &load, node->id);

    int64_t result = task->destination.offset + run.first * row_bytes(node) + bytes.first;
    emitter_store(emitter, task, rows_transfer(result, run.count, row_bytes(node), bytes.count),
                  task->destination.region, &seat, area);
}

void emit_embedding(Emitter *emitter, const Group *group) {
    const SharedEngine *engine = emitter->engine;
    const Task *task = list_task(emitter->list, group->first_task);
    const Node *node = task->node;
    Fetcher fetcher = {.emitter = emitter,
                       .task = task,
                       .room = cache_new(group->room_address, group->room_words),
                       .table = blob_embedding(emitter->blob, node)};
    // One half of the room is stored while the other is loaded. A longer row goes in parts.
    int64_t most_words = fetcher.room.size / 2;
    int64_t part_words = MIN(ceil_div(row_bytes(node), engine->word_bytes), most_words);
    int64_t part_bytes = part_words * engine->word_bytes;
    int64_t longest_run = MIN(ENGINE_INDICES, most_words / part_words * engine->pixels);
    int64_t pixels = shape_pixels(node->shape);
    for (int64_t first = 0; first < pixels; first += longest_run) {
        Stretch run = {(int)first, (int)MIN(longest_run, pixels - first)};
        load_indices(&fetcher, run);
        for (int64_t byte = 0; byte < row_bytes(node); byte += part_bytes)
            move_rows(&fetcher, run,
                      (Stretch){(int)byte, (int)MIN(part_bytes, row_bytes(node) - byte)});
    }
    cache_clear(&fetcher.room);
}
