#include "export/shared/program/check/on_chip.h"

#include "base/error.h"
#include "base/integers.h"
#include "export/shared/program/places.h"

void on_chip_init(OnChip *chip, const SharedEngine *engine) {
    *chip = (OnChip){.engine = engine,
                     .weights = history_new("weight row", 0, engine->weight_rows, 0),
                     .weights_port = history_new("weight memory port", 0, 1, 0),
                     .records = history_new("record row", 0, engine->record_rows, 0),
                     .tables = history_new("table entry", 0, engine->table_entries, 0)};
    for (int bank = 0; bank < engine->pixels; bank++)
        chip->banks[bank] = history_new("scratch word", 0, engine->scratch_words, 0);
}

void on_chip_clear(OnChip *chip) {
    for (int bank = 0; bank < chip->engine->pixels; bank++)
        history_clear(&chip->banks[bank]);
    history_clear(&chip->weights);
    history_clear(&chip->weights_port);
    history_clear(&chip->records);
    history_clear(&chip->tables);
}

static int64_t first_word(const Walk *walk, Place place) {
    return (int64_t)walk->ring.base + place.offset;
}

static bool write_weights(OnChip *chip, const Accessor *accessor, int64_t first_row, int64_t rows,
                          GError **error) {
    return history_write(&chip->weights_port, accessor, 0, 1, error) &&
           history_write(&chip->weights, accessor, first_row, rows, error);
}

static bool check_weights(OnChip *chip, const Accessor *accessor, const WeightsInstruction *weights,
                          GError **error) {
    int64_t bytes = (int64_t)weights->port_bytes * chip->engine->weight_ports;
    return write_weights(chip, accessor, weights->first_row,
                         bytes / engine_weight_row_bytes(chip->engine), error);
}

// A load writes its pixels, and a store reads them.
static bool check_pixels(OnChip *chip, const Accessor *accessor, const Transfer *transfer,
                         bool in_all_banks, GError **error) {
    int banks = chip->engine->pixels;
    int64_t words = transfer_pixel_words(transfer, chip->engine->word_bytes);
    int64_t columns = (int64_t)transfer->pattern.pieces * transfer->piece_pixels;
    Place place = transfer->walk.first;
    for (uint32_t row = 0; row < transfer->pattern.rows; row++)
        for (int64_t column = 0; column < columns; column++) {
            int64_t first = first_word(&transfer->walk, place);
            History *bank = &chip->banks[in_all_banks ? 0 : place.bank];
            for (History *end = bank + (in_all_banks ? banks : 1); bank < end; bank++)
                if (accessor->track == TRACK_LOAD
                        ? !history_write(bank, accessor, first, words, error)
                        : !history_read(bank, accessor, first, words, error))
                    return false;
            place = walk_next(&transfer->walk, place, column + 1 == columns, banks);
        }
    return true;
}

// The load track keeps its order, but a load's requests go out before the one before it has ended.
// So this one hazard within a track takes a wait.
static bool check_indices(const OnChip *chip, const LoadInstruction *load, GError **error) {
    uint32_t count = load->transfer.pattern.pieces;
    if (count > chip->indices)
        return fail(error, "reads %u indices, but only %u were loaded", count, chip->indices);
    if (load->waits.after[TRACK_LOAD] <= chip->indices_load)
        return fail(error, "reads the indices before load %u has ended", chip->indices_load);
    return true;
}

static bool check_load(OnChip *chip, const Accessor *accessor, const LoadInstruction *load,
                       GError **error) {
    int64_t first = load->transfer.walk.ring.base, bytes = load->transfer.pattern.piece_bytes;
    if (target_is_weights(load->target)) {
        WeightsExtent extent = tensor_weights_extent(chip->engine, load);
        return write_weights(chip, accessor, first, extent.folds * extent.fold_rows, error);
    }
    if (load->target == LOAD_INDICES) {
        chip->indices = load->transfer.piece_pixels;
        chip->indices_load = accessor->index;
        return true;
    }
    if (load->target == LOAD_ROWS && !check_indices(chip, load, error))
        return false;
    if (load->target == LOAD_RECORDS)
        return history_write(&chip->records, accessor, first,
                             bytes / engine_record_row_bytes(chip->engine), error);
    if (load->target == LOAD_TABLE)
        return history_write(&chip->tables, accessor, first, bytes / (int64_t)sizeof(Code), error);
    return check_pixels(chip, accessor, &load->transfer, load->target == LOAD_ALL_BANKS, error);
}

static int64_t fold_count(const SharedEngine *engine, const ComputeInstruction *compute) {
    return ceil_div(compute->output_chunks,
                    compute->weight_mode == WEIGHTS_DENSE ? engine->fold_chunks : 1);
}

static bool read_constants(OnChip *chip, const Accessor *accessor,
                           const ComputeInstruction *compute, GError **error) {
    const SharedEngine *engine = chip->engine;
    // In floating point, since the largest counts would overflow.
    double beats = (double)fold_count(engine, compute) * compute->rows.taps *
                   compute->columns.taps * compute->input_chunks * compute->digits;
    int64_t rows = (int64_t)MIN(beats, UINT32_MAX);
    if (compute->weight_mode == WEIGHTS_DIAGONAL)
        rows = ceil_div(rows, engine_outputs(engine));
    if (compute->weight_mode != WEIGHTS_ONES &&
        !history_read(&chip->weights, accessor, compute->weight_row, rows, error))
        return false;
    if (compute->suspends)
        return true;
    int64_t record_rows = (int64_t)compute->output_chunks * engine->word_bytes / engine->lanes;
    int first_entry, entries;
    epilogue_table_span(compute->epilogue, &first_entry, &entries);
    return history_read(&chip->records, accessor, compute->record_row, record_rows, error) &&
           (!entries || history_read(&chip->tables, accessor, first_entry, entries, error));
}

// What one tap reads, over all folds.
typedef struct {
    int64_t runs, run_stride, run_words;
} TapWords;

static TapWords tap_words(const SharedEngine *engine, const ComputeInstruction *compute) {
    int64_t folds = fold_count(engine, compute);
    int64_t words = (int64_t)compute->input_chunks * compute->input_planes;
    if (compute->fold_input_words > words)
        return (TapWords){folds, compute->fold_input_words, words};
    return (TapWords){1, 0, (folds - 1) * compute->fold_input_words + words};
}

static bool read_window(OnChip *chip, const Accessor *accessor, const ComputeInstruction *compute,
                        const PixelPlaces *pixel, TapWords words, GError **error) {
    int banks = chip->engine->pixels;
    Place distance = {0, 0};
    for (uint32_t row = 0; row < compute->rows.taps; row++)
        for (uint32_t column = 0; column < compute->columns.taps; column++) {
            Place place = place_after(&compute->input.ring, pixel->input, distance, banks);
            bool is_padding = is_padding_tap(&compute->rows, pixel->row, row) ||
                              is_padding_tap(&compute->columns, pixel->column, column);
            int64_t first = is_padding ? compute->pad_address : first_word(&compute->input, place);
            for (int64_t run = 0; run < words.runs; run++)
                if (!history_read(&chip->banks[place.bank], accessor,
                                  first + run * words.run_stride, words.run_words, error))
                    return false;
            distance = next_tap_distance(compute, distance, column, banks);
        }
    return true;
}

static bool read_operand(OnChip *chip, const Accessor *accessor, const ComputeInstruction *compute,
                         const PixelPlaces *pixel, GError **error) {
    if (!compute->operand_planes || compute->suspends)
        return true;
    History *bank = &chip->banks[pixel->output.bank];
    int64_t first = first_word(&compute->operand, pixel->operand);
    int64_t words = (int64_t)compute->output_chunks * compute->operand_planes;
    if (first == first_word(&compute->output, pixel->output) &&
        compute->operand_planes == compute->output_planes)
        return history_read_in_place(bank, accessor, first, words, error);
    return history_read(bank, accessor, first, words, error);
}

static bool continues(const ComputeInstruction *last, const ComputeInstruction *next) {
    return last->rows.count == next->rows.count && last->columns.count == next->columns.count &&
           last->output.first.bank == next->output.first.bank &&
           last->output_chunks == next->output_chunks && last->takes_maximum == next->takes_maximum;
}

static bool check_compute(OnChip *chip, const Accessor *accessor, const ComputeInstruction *compute,
                          GError **error) {
    if (chip->suspended && !compute->resumes)
        return fail(error, "drops the sums that the one before has left");
    if (compute->resumes && !(chip->suspended && continues(chip->suspended, compute)))
        return fail(error, "resumes sums that the one before has not left");
    chip->suspended = compute->suspends ? compute : NULL;
    if (!read_constants(chip, accessor, compute, error))
        return false;

    int banks = chip->engine->pixels;
    TapWords words = tap_words(chip->engine, compute);
    for (PixelPlaces pixel = first_pixel_places(compute); pixel.row < compute->rows.count;
         next_pixel_places(compute, banks, &pixel))
        if (!read_window(chip, accessor, compute, &pixel, words, error) ||
            !read_operand(chip, accessor, compute, &pixel, error))
            return false;
    if (compute->suspends)
        return true;
    for (PixelPlaces pixel = first_pixel_places(compute); pixel.row < compute->rows.count;
         next_pixel_places(compute, banks, &pixel))
        if (!history_write(&chip->banks[pixel.output.bank], accessor,
                           first_word(&compute->output, pixel.output),
                           (int64_t)compute->output_chunks * compute->output_planes, error))
            return false;
    return true;
}

bool on_chip_check(OnChip *chip, const Accessor *accessor, const void *instruction,
                   GError **error) {
    if (accessor->track == TRACK_WEIGHTS)
        return check_weights(chip, accessor, instruction, error);
    if (accessor->track == TRACK_LOAD)
        return check_load(chip, accessor, instruction, error);
    if (accessor->track == TRACK_COMPUTE)
        return check_compute(chip, accessor, instruction, error);
    const StoreInstruction *store = instruction;
    return check_pixels(chip, accessor, &store->transfer, false, error);
}
