// Deals the pixels of a line buffer round its banks.
#include "export/units/window/banks.h"

#include <math.h>

// The most turns that o2h_bank_rotator makes in one stage, and with a fine stage of four inputs.
enum { ONE_STAGE_TURNS = 6, FOUR_INPUT_TURNS = 32 };

// The different columns that one cycle reads.
typedef struct {
    int count; // 0 if there are too many
    int offsets[MAX_BANKS];
} Columns;

static Columns list_columns(const Sweep *sweep) {
    Columns columns = {0};
    for (int read = 0; read < sweep->windows * sweep->tap_columns; read++) {
        int offset = read / sweep->tap_columns * sweep->window.columns.stride +
                     read % sweep->tap_columns * sweep->window.columns.dilation;
        int known = 0;
        while (known < columns.count && columns.offsets[known] != offset)
            known++;
        if (known == MAX_BANKS)
            return (Columns){0};
        columns.offsets[known] = offset;
        columns.count = MAX(columns.count, known + 1);
    }
    return columns;
}

// A bit for each bank that is read from a corner in bank 0, or none if two reads meet.
static uint64_t banks_read(const Sweep *sweep, const Columns *columns, Banking banking) {
    uint64_t taken = 0;
    for (int64_t row = 0; row < sweep->tap_rows; row++)
        for (int i = 0; i < columns->count; i++) {
            int64_t pixel = row * sweep->window.rows.dilation * banking.pitch + columns->offsets[i];
            uint64_t bank = 1ULL << (pixel % banking.banks);
            if (taken & bank)
                return 0;
            taken |= bank;
        }
    return taken;
}

// The corner of a read moves by multiples of some step, and so visits only some of the banks.
static int count_turns(const Sweep *sweep, int banks, int64_t pitch) {
    WindowAxis rows = sweep->window.rows, columns = sweep->window.columns;
    int64_t step = gcd(banks, sweep->input.height * pitch);
    if (sweep->output.height > 1)
        step = gcd(step, rows.stride * pitch);
    if (sweep_row_tiles(sweep) > 1)
        step = gcd(step, sweep_tile_stride(sweep));
    if (rows.size > sweep->tap_rows)
        step = gcd(step, pitch * sweep->tap_rows * rows.dilation);
    if (columns.size > sweep->tap_columns)
        step = gcd(step, (int64_t)sweep->tap_columns * columns.dilation);
    return banks / (int)step;
}

// Roughly the LUTs for a bit of a bank: one for each factor of four in the turns, and one for a
// memory that a gap makes twice as deep.
static double rough_cost(const Sweep *sweep, Banking banking) {
    return log2(banking.turns) / 2 + (double)banking.pitch / sweep->input.width;
}

// The cheapest pitch for this many banks; no banks if reads meet at every pitch.
static Banking choose_pitch(const Sweep *sweep, const Columns *columns, int banks) {
    int beat = sweep->beat_pixels;
    int least = (int)ceil_div(sweep->input.width, beat) * beat;
    Banking best = {0};
    for (int pitch = least; pitch < least + banks; pitch += beat) {
        Banking banking = {banks, pitch, 0};
        if (!banks_read(sweep, columns, banking)) {
            if (sweep->tap_rows == 1) // then the pitch makes no difference
                break;
            continue;
        }
        banking.turns = count_turns(sweep, banks, pitch);
        if (!best.banks || rough_cost(sweep, banking) < rough_cost(sweep, best))
            best = banking;
    }
    return best;
}

bool sweep_choose_banks(Sweep *sweep) {
    Columns columns = list_columns(sweep);
    int beat = sweep->beat_pixels;
    int fewest = (int)ceil_div((int64_t)columns.count * sweep->tap_rows, beat) * beat;
    sweep->banking = (Banking){0};
    for (int banks = fewest; columns.count && banks <= MAX_BANKS; banks += beat) {
        sweep->banking = choose_pitch(sweep, &columns, banks);
        if (sweep->banking.banks)
            return true;
    }
    return false;
}

int rotator_stages(Banking banking) {
    if (banking.turns > ONE_STAGE_TURNS)
        return 2;
    return banking.turns > 1 ? 1 : 0;
}

int picking_stages(const Sweep *sweep) {
    enum { MOST_SHALLOW_WORDS = 1024 };
    int64_t rows = MIN(window_span(sweep->window.rows) - 1, sweep->input.height);
    int64_t pixels = rows * sweep->input.width + window_span(sweep->window.columns);
    bool is_deep =
        pixels * sweep->groups * sweep->chunks > (int64_t)MOST_SHALLOW_WORDS * sweep->banking.banks;
    return MAX(rotator_stages(sweep->banking), is_deep);
}

// The banks that multiplexers with these `outputs` read, if their inputs lie `step` banks apart.
static uint64_t stage_inputs(uint64_t outputs, int banks, int inputs, int step) {
    uint64_t read = 0;
    for (int bank = 0; bank < banks; bank++)
        for (int input = 0; (outputs >> bank & 1) && input < inputs; input++)
            read |= 1ULL << ((bank + input * step) % banks);
    return read;
}

BankUse bank_use(const Sweep *sweep) {
    Banking banking = sweep->banking;
    Columns columns = list_columns(sweep);
    uint64_t read = banks_read(sweep, &columns, banking);
    g_assert(read && banking.turns == count_turns(sweep, banking.banks, banking.pitch));
    int step = banking.banks / banking.turns;
    int fine = banking.turns;
    if (rotator_stages(banking) > 1)
        fine = banking.turns > FOUR_INPUT_TURNS ? 8 : 4;
    uint64_t between_stages = stage_inputs(read, banking.banks, fine, step);
    return (BankUse){
        .reads = __builtin_popcountll(read),
        .banks = __builtin_popcountll(stage_inputs(read, banking.banks, banking.turns, step)),
        .coarse = {__builtin_popcountll(between_stages), (int)ceil_div(banking.turns, fine)},
        .fine = {__builtin_popcountll(read), fine}};
}
