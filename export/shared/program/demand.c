#include "export/shared/program/demand.h"

#include "base/integers.h"
#include "export/shared/engine/compute_time.h"
#include "export/shared/program/places.h"

// Cycles that the engine's own pipelines take.
enum {
    READ_LEAD = 6,   // from an instruction's start to its first request
    READ_TAIL = 8,   // from its last beat to its end
    WRITE_LEAD = 12, // from a store's start to its first beat
    WRITE_TAIL = 6,  // from its last response to its end
    BURST_TURN = 4,  // from a burst's last beat to the request that takes its place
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
    double cycles = MAX(MAX(traffic.beats, own_cycles), window_cycles);
    return (Demand){.bytes = (int64_t)(traffic.bytes * ports),
                    .most_rate = traffic.bytes * ports / cycles,
                    .turn_bytes = traffic.bytes * ports / traffic.beats};
}

static Demand transfer_demand(const SharedEngine *engine, const Transfer *transfer) {
    const Pattern *pattern = &transfer->pattern;
    double words = (double)pattern->rows * pattern->pieces * transfer->piece_pixels *
                   transfer_pixel_words(transfer, engine->word_bytes);
    return flow_demand(&engine->dram, pattern_traffic(&engine->dram, pattern), 1, words);
}

static Demand weights_demand(const SharedEngine *engine, const WeightsInstruction *weights) {
    Traffic traffic = {0};
    add_piece(&traffic, &engine->dram, weights->address, weights->port_bytes);
    return flow_demand(&engine->dram, traffic, engine->weight_ports, 0);
}

Demand demand_of(const SharedEngine *engine, Track track, const void *instruction) {
    if (track == TRACK_COMPUTE)
        return (Demand){.lead_cycles = (double)compute_cycles(engine, instruction)};
    if (track == TRACK_STORE) {
        Demand demand = transfer_demand(engine, &((const StoreInstruction *)instruction)->transfer);
        demand.lead_cycles = WRITE_LEAD;
        demand.tail_cycles = engine->dram.latency + WRITE_TAIL;
        return demand;
    }
    Demand demand =
        track == TRACK_WEIGHTS
            ? weights_demand(engine, instruction)
            : transfer_demand(engine, &((const LoadInstruction *)instruction)->transfer);
    demand.lead_cycles = READ_LEAD + engine->dram.latency;
    demand.tail_cycles = READ_TAIL;
    return demand;
}

double first_fetch_cycles(const SharedEngine *engine, Track track) {
    // The header, and then the instruction.
    return 2 * (READ_LEAD + engine->dram.latency + READ_TAIL) + fetch_cycles(track);
}

double fetch_cycles(Track track) {
    return (double)instruction_bytes(track) / sizeof(uint32_t);
}
