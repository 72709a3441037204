// Follows o2h_tile_former and o2h_sequencer cycle by cycle. Cycle 0 is the one in which o2h_compute
// takes the instruction.
#include "export/shared/engine/compute_time.h"

#include "base/integers.h"
#include "export/shared/epilogue/describe.h"

enum {
    QUEUE_PIXELS = 16,    // that can wait for each lane
    FIRST_WALK_CYCLE = 2, // in which the first pixel joins its queue
    FORMING_CYCLES = 2,   // from queues that make a tile until its first beat
    LEAVING_CYCLES = 2,   // from that beat until the queues have lost its pixels
    MAXIMUM_CYCLES = 2,   // that a maximum is later than a sum
    PIPELINE_CYCLES = 18, // of the finish, apart from the cascade, the shift and the epilogue
};

int compute_finish_cycles(const SharedEngine *engine) {
    bool has_shift_stage = engine->most_shift > 1;
    return PIPELINE_CYCLES + engine->word_bytes + has_shift_stage + epilogue_latency(engine);
}

// The folds of one tile.
typedef struct {
    int64_t count;
    int64_t beats;                           // of each
    int64_t drain_cycles, last_drain_cycles; // in which their sums leave the array
} Folds;

static Folds folds_of(const SharedEngine *engine, const ComputeInstruction *instruction) {
    int64_t chunks = instruction->weight_mode == WEIGHTS_DENSE ? engine->fold_chunks : 1;
    int64_t count = ceil_div(instruction->output_chunks, chunks);
    int64_t port_cycles = (int64_t)instruction->output_planes + instruction->operand_planes;
    int64_t chunk_cycles = MAX(engine->word_bytes / engine->lanes, port_cycles);
    int64_t taps = (int64_t)instruction->rows.taps * instruction->columns.taps;
    return (Folds){
        .count = count,
        .beats = taps * instruction->input_chunks * instruction->digits * instruction->input_planes,
        .drain_cycles = chunks * chunk_cycles,
        .last_drain_cycles = (instruction->output_chunks - (count - 1) * chunks) * chunk_cycles,
    };
}

int64_t compute_tile_cycles(const SharedEngine *engine, const ComputeInstruction *instruction) {
    Folds folds = folds_of(engine, instruction);
    int64_t cycles = (folds.count - 1) * MAX(folds.beats, folds.drain_cycles) +
                     MAX(folds.beats, folds.last_drain_cycles);
    return MAX(cycles, FORMING_CYCLES + LEAVING_CYCLES);
}

// The input banks of the pixels that wait for a lane.
typedef struct {
    uint8_t banks[QUEUE_PIXELS];
    uint32_t joined, left; // pixels so far
} LaneQueue;

typedef struct {
    const ComputeInstruction *instruction;
    uint32_t lanes;
    int64_t pixels_left;
    uint32_t column, input_bank, lane; // of the next pixel
    int64_t cycle;                     // the earliest in which it can join its queue
    LaneQueue queues[MAX_ENGINE_PIXELS];
    uint32_t filled, full; // a bit for each queue
} TileFormer;

static uint32_t next_bank(const Walk *walk, uint32_t bank, bool ends_row, uint32_t banks) {
    bank += ends_row ? walk->row_step.bank : walk->column_step.bank;
    return bank >= banks ? bank - banks : bank;
}

static bool can_walk(const TileFormer *former) {
    return former->pixels_left > 0 && !former->full;
}

static void walk_one_pixel(TileFormer *former) {
    const ComputeInstruction *instruction = former->instruction;
    LaneQueue *queue = &former->queues[former->lane];
    queue->banks[queue->joined++ % QUEUE_PIXELS] = (uint8_t)former->input_bank;
    former->filled |= 1U << former->lane;
    if (queue->joined - queue->left == QUEUE_PIXELS)
        former->full |= 1U << former->lane;

    bool ends_row = former->column + 1 == instruction->columns.count;
    former->column = ends_row ? 0 : former->column + 1;
    former->input_bank =
        next_bank(&instruction->input, former->input_bank, ends_row, former->lanes);
    former->lane = next_bank(&instruction->output, former->lane, ends_row, former->lanes);
    former->pixels_left--;
    former->cycle++;
}

// Takes the first pixel of each queue, unless a lower lane's has the same input bank.
static void take_tile(TileFormer *former) {
    uint32_t used_banks = 0;
    for (uint32_t lane = 0; lane < former->lanes; lane++) {
        LaneQueue *queue = &former->queues[lane];
        uint32_t bank_bit = 1U << queue->banks[queue->left % QUEUE_PIXELS];
        if (queue->left == queue->joined || (used_banks & bank_bit))
            continue;
        used_banks |= bank_bit;
        former->full &= ~(1U << lane);
        if (++queue->left == queue->joined)
            former->filled &= ~(1U << lane);
    }
}

typedef struct {
    int64_t count;
    int64_t last_start; // the cycle of the last one's first beat
} Tiles;

static Tiles follow_walk(int lanes, const ComputeInstruction *instruction, int64_t tile_cycles) {
    TileFormer former = {
        .instruction = instruction,
        .lanes = (uint32_t)lanes,
        .pixels_left = (int64_t)instruction->rows.count * instruction->columns.count,
        .input_bank = instruction->input.first.bank,
        .lane = instruction->output.first.bank,
        .cycle = FIRST_WALK_CYCLE,
    };
    uint32_t all_lanes = (uint32_t)((UINT64_C(1) << lanes) - 1);
    Tiles tiles = {.last_start = -tile_cycles};
    while (former.pixels_left > 0 || former.filled) {
        int64_t start = tiles.last_start + tile_cycles;
        while (can_walk(&former) && former.filled != all_lanes) {
            walk_one_pixel(&former);
            start = MAX(start, former.cycle + FORMING_CYCLES);
        }
        while (can_walk(&former) && former.cycle < start + LEAVING_CYCLES)
            walk_one_pixel(&former);
        if (former.full) // the walk goes on a cycle after there is room again
            former.cycle = start + LEAVING_CYCLES + 1;
        take_tile(&former);
        tiles = (Tiles){tiles.count + 1, start};
    }
    return tiles;
}

// Whether any `banks` pixels in a row lie in different banks.
static bool goes_round(const Walk *walk, const ComputeInstruction *instruction, int banks) {
    uint32_t step = instruction->columns.count > 1 ? walk->column_step.bank : walk->row_step.bank;
    bool is_even = instruction->rows.count == 1 || walk->row_step.bank == step;
    return is_even && gcd(step, banks) == 1;
}

static Tiles tiles_of(const SharedEngine *engine, const ComputeInstruction *instruction) {
    int lanes = engine->pixels;
    int64_t tile_cycles = compute_tile_cycles(engine, instruction);
    if (!goes_round(&instruction->input, instruction, lanes) ||
        !goes_round(&instruction->output, instruction, lanes))
        return follow_walk(lanes, instruction, tile_cycles);

    // Every tile but the last is full. It waits for the tiles before it, or else for the walk.
    int64_t pixels = (int64_t)instruction->rows.count * instruction->columns.count;
    int64_t count = ceil_div(pixels, lanes);
    int64_t walked = MIN(pixels, lanes) + (count - 1) * tile_cycles;
    if (count > 1)
        walked = MAX(walked, MAX((count - 1) * lanes + tile_cycles, pixels));
    return (Tiles){count, FIRST_WALK_CYCLE + walked + FORMING_CYCLES};
}

int64_t compute_tiles(const SharedEngine *engine, const ComputeInstruction *instruction) {
    return tiles_of(engine, instruction).count;
}

int64_t compute_cycles(const SharedEngine *engine, const ComputeInstruction *instruction) {
    Folds folds = folds_of(engine, instruction);
    int64_t last_beat = tiles_of(engine, instruction).last_start +
                        (folds.count - 1) * MAX(folds.beats, folds.drain_cycles) + folds.beats - 1;
    int maximum_cycles = instruction->takes_maximum ? MAXIMUM_CYCLES : 0;
    return last_beat + maximum_cycles + folds.last_drain_cycles + compute_finish_cycles(engine);
}
