// A copy loads pieces of DRAM into the scratch memory, each as one pixel, and stores them
// elsewhere.
#include "export/shared/compiler/boxes.h"
#include "export/shared/compiler/groups.h"

typedef struct {
    Emitter *emitter;
    const Task *task;
    int code_bytes;
    Cache room;
} Copier;

// Two loops over pieces, in bytes.
typedef struct {
    Home source, result;
    BoxLoop rows, pieces;
    int64_t piece_bytes;
} Sheet;

static Transfer sheet_transfer(const Sheet *sheet, Home home, int64_t row_step,
                               int64_t piece_step) {
    return (Transfer){.pattern = {.address = (uint32_t)home.offset,
                                  .rows = (uint32_t)sheet->rows.count,
                                  .row_stride = (uint32_t)row_step,
                                  .pieces = (uint32_t)sheet->pieces.count,
                                  .piece_stride = (uint32_t)piece_step,
                                  .piece_bytes = (uint32_t)sheet->piece_bytes},
                      .piece_pixels = 1,
                      .pixel_bytes = (uint32_t)sheet->piece_bytes,
                      .planes = 1};
}

// Keeps the loop's first half, and returns the sheet of the second.
static Sheet split_loop(Sheet *sheet, BoxLoop *loop) {
    int64_t count = loop->count, half = count / 2;
    loop->count = count - half;
    Sheet second = *sheet;
    second.source.offset += half * loop->source_step;
    second.result.offset += half * loop->result_step;
    loop->count = half;
    return second;
}

// Keeps the first half of the sheet, and returns the second.
static Sheet split_sheet(Sheet *sheet, bool has_long_pieces) {
    if (!has_long_pieces)
        return split_loop(sheet, sheet->rows.count > 1 ? &sheet->rows : &sheet->pieces);
    int64_t half = sheet->piece_bytes / 2;
    if (half > DRAM_LINE_BYTES)
        half -= half % DRAM_LINE_BYTES;
    Sheet second = *sheet;
    second.source.offset += half;
    second.result.offset += half;
    second.piece_bytes -= half;
    sheet->piece_bytes = half;
    return second;
}

static void copy_sheet(Copier *copier, Sheet sheet) {
    Emitter *emitter = copier->emitter;
    int banks = emitter->engine->pixels;
    int64_t most_words = copier->room.size / 2;
    int64_t piece_words = ceil_div(sheet.piece_bytes, emitter->engine->word_bytes);
    int64_t words = ceil_div(sheet.rows.count * sheet.pieces.count, banks) * piece_words;
    if (words > most_words) {
        Sheet second = split_sheet(&sheet, piece_words > most_words);
        copy_sheet(copier, sheet);
        copy_sheet(copier, second);
        return;
    }
    Area area = area_of((Stretch){0, (int)sheet.rows.count}, (Stretch){0, (int)sheet.pieces.count},
                        (Stretch){0, (int)piece_words});
    Seat seat =
        seat_new((Banking){banks, GAPLESS}, cache_take(&copier->room, words), words, area, 1);
    emitter_load(
        emitter, copier->task,
        sheet_transfer(&sheet, sheet.source, sheet.rows.source_step, sheet.pieces.source_step),
        sheet.source.region, &seat, area);
    emitter_store(
        emitter, copier->task,
        sheet_transfer(&sheet, sheet.result, sheet.rows.result_step, sheet.pieces.result_step),
        sheet.result.region, &seat, area);
}

// Goes through the outer loops, which no instruction has room for.
static void copy_loops(Copier *copier, Sheet sheet, const BoxLoop *loops, int count) {
    if (count == 0) {
        copy_sheet(copier, sheet);
        return;
    }
    for (int64_t i = 0; i < loops->count; i++) {
        copy_loops(copier, sheet, loops + 1, count - 1);
        sheet.source.offset += loops->source_step;
        sheet.result.offset += loops->result_step;
    }
}

// Removes the loop with the most turns, and returns it. Without any, that is a single turn.
static BoxLoop take_longest(BoxLoop *loops, int *count) {
    if (*count == 0)
        return (BoxLoop){.count = 1};
    int longest = 0;
    for (int i = 1; i < *count; i++)
        longest = loops[i].count > loops[longest].count ? i : longest;
    BoxLoop taken = loops[longest];
    loops[longest] = loops[--*count];
    return taken;
}

static void copy_box(void *context, const Box *box) {
    Copier *copier = context;
    const Task *task = copier->task;
    int bytes = copier->code_bytes;
    Sheet sheet = {.source = box->is_fill ? task->fill : task->source,
                   .result = task->destination,
                   .piece_bytes = bytes};
    sheet.source.offset += box->source * bytes;
    sheet.result.offset += box->result * bytes;
    BoxLoop loops[MOST_BOX_LOOPS];
    int count = 0;
    for (int i = box->loop_count - 1; i >= 0; i--) { // from the innermost on
        BoxLoop loop = box->loops[i];
        loop.source_step *= bytes;
        loop.result_step *= bytes;
        if (loop.source_step == sheet.piece_bytes && loop.result_step == sheet.piece_bytes)
            sheet.piece_bytes *= loop.count;
        else
            loops[count++] = loop;
    }
    sheet.pieces = take_longest(loops, &count);
    sheet.rows = take_longest(loops, &count);
    copy_loops(copier, sheet, loops, count);
}

void emit_copy(Emitter *emitter, const Group *group) {
    const Task *task = list_task(emitter->list, group->first_task);
    Copier copier = {emitter, task, 1, cache_new(group->room_address, group->room_words)};
    if (task->gather) {
        copier.code_bytes = bits_planes(task->gather->format.bits);
        gather_visit_boxes(task->gather, copy_box, &copier);
    } else {
        copy_box(&copier, &(Box){.loops = {{task->bytes, 1, 1}}, .loop_count = 1});
    }
    cache_clear(&copier.room);
}
