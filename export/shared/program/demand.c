#include "export/shared/program/demand.h"

#include "base/integers.h"
#include "export/shared/engine/compute_time.h"
#include "export/shared/program/places.h"

#include <math.h>

// Cycles that the pipelines of hw/tracks/ and hw/dram/ take, apart from the DRAM's latency. They
// were read off simulations of single instructions.
enum {
    WAIT_CYCLES = 3,   // from an instruction's end to the start of one that waits for it
    CHECK_CYCLES = 5,  // of an instruction's CRC
    FRAME_CYCLES = 37, // from the end of a frame until a track's first words can be read
    WEIGHTS_TAIL = 11, // that an instruction takes beyond its beats or words
    LOAD_TAIL = 28,
    STORE_TAIL = 36,
    TRANSFER_GAP = 22, // between the words of two loads, or of two stores
    BURST_SPACING = 5, // from one request to the next
    ROW_SPACING = 21,  // from the requests for one row of a table to those for the next
    BURST_TURN = 6,    // from a burst's last beat to the request that takes its place
};

// A larger pattern is judged by this many of its pieces.
enum { SAMPLED_PIECES = 16 };

typedef struct {
    double bursts, beats, bytes;
} Traffic;

static int64_t charged_bytes(const Dram *dram, int64_t beats) {
    return ceil_div(beats * dram->beat_bytes, DRAM_LINE_BYTES) * DRAM_LINE_BYTES;
}

static void add_bursts(Traffic *traffic, const Dram *dram, int64_t count, int64_t beats) {
    traffic->bursts += (double)count;
    traffic->beats += (double)(count * beats);
    traffic->bytes += (double)(count * charged_bytes(dram, beats));
}

// Bursts end at the multiples of the longest burst.
static void add_piece(Traffic *traffic, const Dram *dram, int64_t address, int64_t bytes) {
    int64_t first = address / dram->beat_bytes;
    int64_t beats = ceil_div(address + bytes, dram->beat_bytes) - first;
    int64_t head = MIN(beats, DRAM_BURST_BEATS - first % DRAM_BURST_BEATS);
    int64_t tail = (beats - head) % DRAM_BURST_BEATS;
    add_bursts(traffic, dram, 1, head);
    add_bursts(traffic, dram, (beats - head) / DRAM_BURST_BEATS, DRAM_BURST_BEATS);
    add_bursts(traffic, dram, tail > 0, tail);
}

static Traffic pattern_traffic(const Dram *dram, const Pattern *pattern) {
    int64_t pieces = (int64_t)pattern->rows * pattern->pieces;
    int64_t samples = MIN(pieces, SAMPLED_PIECES);
    Traffic sum = {0};
    // Neighbours, since an even spread could fall in step with the alignment.
    for (int64_t k = 0; k < samples; k++)
        add_piece(&sum, dram,
                  piece_address(pattern, false, (uint32_t)(k / pattern->pieces),
                                (uint32_t)(k % pattern->pieces)),
                  pattern->piece_bytes);
    double scale = (double)pieces / (double)MAX(samples, 1);
    return (Traffic){sum.bursts * scale, sum.beats * scale, sum.bytes * scale};
}

// For the same traffic on each of `ports`, whose other end takes `own_cycles` for it.
static Demand flow_demand(const Dram *dram, Traffic traffic, int ports, double own_cycles) {
    if (traffic.bursts == 0)
        return (Demand){0};
    double open_cycles = traffic.bursts * (dram->latency + BURST_TURN) + traffic.beats;
    double round_trip = open_cycles / traffic.bursts;
    double window_cycles = open_cycles / DRAM_OPEN_BURSTS - round_trip;
    double cycles =
        MAX(MAX(traffic.beats, traffic.bursts * BURST_SPACING), MAX(own_cycles, window_cycles));
    return (Demand){.bytes = (int64_t)(traffic.bytes * ports),
                    .most_rate = traffic.bytes * ports / cycles,
                    .turn_bytes = traffic.bytes * ports / traffic.beats};
}

static Demand transfer_demand(const SharedEngine *engine, const Transfer *transfer) {
    const Pattern *pattern = &transfer->pattern;
    double words = (double)pattern->rows * pattern->pieces * transfer->piece_pixels *
                   transfer_pixel_words(transfer, engine->word_bytes);
    Demand demand = flow_demand(&engine->dram, pattern_traffic(&engine->dram, pattern), 1, words);
    demand.busy_cycles = words + TRANSFER_GAP;
    demand.bytes_per_word = (double)demand.bytes / words;
    return demand;
}

static Demand load_demand(const SharedEngine *engine, const LoadInstruction *load) {
    Demand demand = transfer_demand(engine, &load->transfer);
    demand.tail_cycles = engine->dram.latency + LOAD_TAIL;
    if (load->target == LOAD_ROWS) {
        double finding_cycles = (double)load->transfer.pattern.pieces * ROW_SPACING;
        demand.most_rate = MIN(demand.most_rate, (double)demand.bytes / finding_cycles);
    }
    if (load->target == LOAD_INDICES || load->target == LOAD_RECORDS || load->target == LOAD_TABLE)
        demand.bytes_per_word = INFINITY;
    return demand;
}

static Demand store_demand(const SharedEngine *engine, const StoreInstruction *store) {
    Demand demand = transfer_demand(engine, &store->transfer);
    // A burst leaves only once it has all its beats.
    int64_t last_beats =
        MIN(DRAM_BURST_BEATS, store->transfer.pattern.piece_bytes / engine->dram.beat_bytes);
    demand.tail_cycles = (double)(engine->dram.latency + STORE_TAIL + last_beats);
    return demand;
}

static Demand weights_demand(const SharedEngine *engine, const WeightsInstruction *weights) {
    Traffic traffic = {0};
    add_piece(&traffic, &engine->dram, weights->address, weights->port_bytes);
    Demand demand = flow_demand(&engine->dram, traffic, engine->weight_ports, 0);
    demand.tail_cycles = engine->dram.latency + WEIGHTS_TAIL;
    demand.bytes_per_word = INFINITY;
    return demand;
}

static Demand compute_demand(const SharedEngine *engine, const ComputeInstruction *compute) {
    double cycles = (double)compute_cycles(engine, compute);
    int64_t tiles = ceil_div((int64_t)compute->rows.count * compute->columns.count, engine->pixels);
    int64_t claims =
        tiles * compute->output_chunks * (compute->output_planes + compute->operand_planes);
    return (Demand){.busy_cycles = cycles, .claimed_share = (double)claims / cycles};
}

Demand demand_of(const SharedEngine *engine, Track track, const void *instruction) {
    if (track == TRACK_WEIGHTS)
        return weights_demand(engine, instruction);
    if (track == TRACK_LOAD)
        return load_demand(engine, instruction);
    if (track == TRACK_COMPUTE)
        return compute_demand(engine, instruction);
    return store_demand(engine, instruction);
}

TrackTiming track_timing(const SharedEngine *engine, Track track) {
    static const int open_instructions[] = {
        [TRACK_WEIGHTS] = 4, [TRACK_LOAD] = 2, [TRACK_COMPUTE] = 1, [TRACK_STORE] = 4};
    double fetch_cycles = (double)instruction_bytes(track) / sizeof(uint32_t) + CHECK_CYCLES;
    // A frame reads the track's header, and then its first instruction. A load is fetched only once
    // the one before it has begun to write.
    return (TrackTiming){.first_fetch_cycles =
                             FRAME_CYCLES + 2 * engine->dram.latency + fetch_cycles,
                         .fetch_cycles = fetch_cycles,
                         .wait_cycles = WAIT_CYCLES,
                         .open_instructions = open_instructions[track],
                         .reopen_cycles = track == TRACK_LOAD ? fetch_cycles : 0};
}
