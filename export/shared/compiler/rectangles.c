// The way of last resort, which works for a task of any size. Each rectangle of the output is
// computed from its own copy of the input, and stored. If even one fold of one tile is too large,
// its sum is cut into pieces by input chunks and by taps, which resume one another.
#include "export/shared/compiler/computation.h"
#include "export/shared/compiler/groups.h"

// The most that one instruction does.
typedef struct {
    int rows, columns;
    int output_chunks;
    int input_chunks, tap_rows, tap_columns;
} Cut;

typedef struct {
    Emitter *emitter;
    const Task *task;
    Cut cut;
    // Each has room for two rectangles, so that one is moved while the other is in use.
    Cache inputs, outputs, operands;
    Area last_input;
    Seat last_input_seat;
} Rectangles;

static int64_t area_words(const Emitter *emitter, int64_t rows, int64_t columns, int chunks,
                          int planes) {
    return banking_slots(emitter->layout->banking, rows, (int)columns) * chunks * planes;
}

static Seat take_seat(const Emitter *emitter, Cache *cache, Area area, int planes) {
    area.rows.count = MAX(area.rows.count, 1);
    area.columns.count = MAX(area.columns.count, 1);
    int64_t words =
        area_words(emitter, area.rows.count, area.columns.count, area.chunks.count, planes);
    return seat_new(emitter->layout->banking, cache_take(cache, words), words, area, planes);
}

// Loads an area of the input or the operand, part by part. `seated` is the same area in the seat.
static void load_area(Rectangles *rectangles, bool is_operand, Area area, const Seat *seat,
                      Area seated) {
    Emitter *emitter = rectangles->emitter;
    const Task *task = rectangles->task;
    for (int k = 0; k < task->read_count && area.rows.count && area.columns.count; k++) {
        Plain plain = emitter_part_plain(emitter, task->reads[k].part);
        int first = MAX(area.chunks.first, plain.first_chunk);
        int end = MIN(stretch_end(area.chunks),
                      plain.first_chunk + list_chunks(emitter->list, plain.shape.channels));
        if (task->reads[k].is_operand != is_operand || first >= end)
            continue;
        Area shared = area;
        seated.chunks = shared.chunks = (Stretch){first, end - first};
        emitter_load(emitter, task, plain_transfer(&plain, shared, emitter->engine->word_bytes),
                     plain.home.region, seat, seated);
    }
}

static bool steps_equal(Steps a, Steps b) {
    return a.first == b.first && a.count == b.count;
}

static Seat load_input(Rectangles *rectangles, Area area) {
    Area last = rectangles->last_input;
    if (!steps_equal(area.rows, last.rows) || !steps_equal(area.columns, last.columns) ||
        !stretch_equal(area.chunks, last.chunks)) {
        rectangles->last_input = area;
        rectangles->last_input_seat = take_seat(rectangles->emitter, &rectangles->inputs, area,
                                                bits_planes(rectangles->task->input.bits));
        load_area(rectangles, false, area, &rectangles->last_input_seat, area);
    }
    return rectangles->last_input_seat;
}

static Stretch next_piece(Stretch whole, int first, int most) {
    return (Stretch){first, MIN(most, stretch_end(whole) - first)};
}

static void emit_pieces(Rectangles *rectangles, Computation computation) {
    Batch whole = computation.batch;
    Cut cut = rectangles->cut;
    int64_t row_pieces = ceil_div(whole.tap_rows.count, cut.tap_rows);
    int64_t column_pieces = ceil_div(whole.tap_columns.count, cut.tap_columns);
    int64_t chunk_pieces = ceil_div(whole.inputs.count, cut.input_chunks);
    int64_t pieces = row_pieces * column_pieces * chunk_pieces;
    for (int64_t i = 0; i < pieces; i++) {
        Batch *piece = &computation.batch;
        int chunk = (int)(i % chunk_pieces), column = (int)(i / chunk_pieces % column_pieces);
        int row = (int)(i / chunk_pieces / column_pieces);
        piece->inputs = next_piece(whole.inputs, whole.inputs.first + chunk * cut.input_chunks,
                                   cut.input_chunks);
        piece->tap_columns = next_piece(
            whole.tap_columns, whole.tap_columns.first + column * cut.tap_columns, cut.tap_columns);
        piece->tap_rows =
            next_piece(whole.tap_rows, whole.tap_rows.first + row * cut.tap_rows, cut.tap_rows);
        computation.resumes = i > 0;
        computation.suspends = i + 1 < pieces;
        computation.input =
            load_input(rectangles, computation_input(rectangles->emitter, &computation));
        emit_computation(rectangles->emitter, &computation);
    }
}

static void emit_batch(Rectangles *rectangles, Computation computation) {
    Emitter *emitter = rectangles->emitter;
    const Task *task = rectangles->task;
    if (task->operand.tensor != NONE) {
        Area area = computation_result(&computation, task->operand);
        Area seated = area_of(computation.rows, computation.columns, area.chunks);
        computation.operand =
            take_seat(emitter, &rectangles->operands, seated, bits_planes(task->operand.bits));
        load_area(rectangles, true, area, &computation.operand, seated);
    }
    Area area = computation_result(&computation, task->output);
    Area seated = area_of(computation.rows, computation.columns, area.chunks);
    Plain plain = emitter_part_plain(emitter, task->output_part);
    computation.output = take_seat(emitter, &rectangles->outputs, seated, plain.planes);
    emit_pieces(rectangles, computation);
    emitter_store(emitter, task, plain_transfer(&plain, area, emitter->engine->word_bytes),
                  plain.home.region, &computation.output, seated);
}

static GArray *cut_batches(const Rectangles *rectangles) {
    const SharedEngine *engine = rectangles->emitter->engine;
    BatchLimits limits = batch_limits(engine);
    limits.output_chunks = MIN(limits.output_chunks, rectangles->cut.output_chunks);
    return task_batches(rectangles->task, engine, limits);
}

// Input positions from the first tap of so many outputs to the last, padding included.
static int64_t input_span(WindowAxis axis, int outputs, int taps) {
    return (int64_t)(outputs - 1) * axis.stride + (int64_t)(taps - 1) * axis.dilation + 1;
}

static bool batch_fits(const Rectangles *rectangles, Batch batch) {
    const Emitter *emitter = rectangles->emitter;
    const Task *task = rectangles->task;
    Cut cut = rectangles->cut;
    batch.inputs.count = MIN(batch.inputs.count, cut.input_chunks);
    batch.tap_rows.count = MIN(batch.tap_rows.count, cut.tap_rows);
    batch.tap_columns.count = MIN(batch.tap_columns.count, cut.tap_columns);
    int64_t rows = input_span(task->window.rows, cut.rows, batch.tap_rows.count);
    int64_t columns = input_span(task->window.columns, cut.columns, batch.tap_columns.count);
    int chunks = batch_all_inputs(task, emitter->engine, &batch).count;
    int planes = bits_planes(task->input.bits);
    int result_planes = bits_planes(MAX(task->output.bits, task->operand.bits));
    int64_t input_words = area_words(emitter, rows, columns, chunks, planes);
    int64_t output_words =
        area_words(emitter, cut.rows, cut.columns, batch.outputs.count, result_planes);
    return MAX(MAX(rows, columns), chunks) <= MAX_INSTRUCTION_COUNT &&
           (!task->is_padded || chunks * planes <= emitter->layout->pad_words) &&
           2 * input_words <= rectangles->inputs.size &&
           2 * output_words <= rectangles->outputs.size &&
           batch_weight_rows(task, emitter->engine, &batch) <= emitter->engine->weight_rows;
}

static bool cut_fits(const Rectangles *rectangles) {
    g_autoptr(GArray) batches = cut_batches(rectangles);
    for (guint i = 0; i < batches->len; i++)
        if (!batch_fits(rectangles, g_array_index(batches, Batch, i)))
            return false;
    return true;
}

static bool halve(int *size, int least) {
    if (*size <= least)
        return false;
    *size = MAX(least, (*size + 1) / 2);
    return true;
}

// Makes the cut a little smaller, giving up first what costs the least. Sums are cut last, when one
// tile and one fold are left. False if nothing is.
static bool shrink_cut(Cut *cut, int tile_columns) {
    if (cut->rows * 4 > cut->columns && halve(&cut->rows, 1))
        return true;
    return halve(&cut->columns, tile_columns) || halve(&cut->rows, 1) ||
           halve(&cut->output_chunks, 1) || halve(&cut->input_chunks, 1) ||
           halve(&cut->tap_rows, 1) || halve(&cut->tap_columns, 1) || halve(&cut->columns, 1);
}

// The cut of a task whose results are so many pixels in each phase.
static void choose_cut(Rectangles *rectangles, int rows, int columns) {
    const Task *task = rectangles->task;
    const TaskList *list = rectangles->emitter->list;
    int banks = rectangles->emitter->engine->pixels;
    int tile_columns = banks / (int)gcd(task->window.columns.stride, banks);
    Cut whole = {.rows = task->product ? 1 : rows,
                 .columns = columns,
                 .output_chunks = list_chunks(list, task->output.channels),
                 .input_chunks = list_chunks(list, task->input.channels),
                 .tap_rows = task->window.rows.size,
                 .tap_columns = task->window.columns.size};
    rectangles->cut = whole;
    while (!cut_fits(rectangles) && shrink_cut(&rectangles->cut, tile_columns))
        continue;
}

static void emit_compute_task(Rectangles *rectangles) {
    const Task *task = rectangles->task;
    Shape shape = task_shape(rectangles->emitter->list, task);
    Stretch rows = {0, shape.height / task->row_phases};
    Stretch columns = {0, shape.width / task->column_phases};
    choose_cut(rectangles, rows.count, columns.count);
    g_autoptr(GArray) batches = cut_batches(rectangles);
    Computation computation = {.task = task, .seats_phase = true};
    for (int y = 0; y < rows.count; y += rectangles->cut.rows)
        for (int x = 0; x < columns.count; x += rectangles->cut.columns)
            for (guint i = 0; i < batches->len; i++) {
                computation.rows = next_piece(rows, y, rectangles->cut.rows);
                computation.columns = next_piece(columns, x, rectangles->cut.columns);
                computation.batch = g_array_index(batches, Batch, i);
                emit_batch(rectangles, computation);
            }
}

static void emit_export_task(Rectangles *rectangles) {
    Emitter *emitter = rectangles->emitter;
    Plain plain = emitter_export_plain(emitter, rectangles->task);
    Stretch columns = {0, plain.shape.width};
    Stretch chunks = {plain.first_chunk, list_chunks(emitter->list, plain.shape.channels)};
    int64_t room = rectangles->inputs.size / 2 / plain.planes;
    int most_chunks = (int)MIN(chunks.count, room);
    int most_columns =
        (int)MIN(room / most_chunks * emitter->engine->pixels, MAX_INSTRUCTION_COUNT);
    for (int y = 0; y < plain.shape.height; y++)
        for (int x = 0; x < columns.count; x += most_columns)
            for (int chunk = chunks.first; chunk < stretch_end(chunks); chunk += most_chunks) {
                Area area = area_of((Stretch){y, 1}, next_piece(columns, x, most_columns),
                                    next_piece(chunks, chunk, most_chunks));
                Seat seat = load_input(rectangles, area);
                emitter_store(emitter, rectangles->task,
                              plain_transfer(&plain, area, emitter->engine->word_bytes),
                              plain.home.region, &seat, area);
            }
}

void emit_rectangles(Emitter *emitter, const Group *group) {
    const Task *task = list_task(emitter->list, group->first_task);
    int64_t quarter = group->room_words / 4;
    Rectangles rectangles = {.emitter = emitter,
                             .task = task,
                             .inputs = cache_new(group->room_address, 2 * quarter),
                             .outputs = cache_new(group->room_address + 2 * quarter, quarter),
                             .operands = cache_new(group->room_address + 3 * quarter, quarter)};
    if (task->kind == TASK_COMPUTE)
        emit_compute_task(&rectangles);
    else
        emit_export_task(&rectangles);
    cache_clear(&rectangles.inputs);
    cache_clear(&rectangles.outputs);
    cache_clear(&rectangles.operands);
}
