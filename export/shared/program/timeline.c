// The DRAM is modelled as a fluid: between two events, each running transfer moves its bytes at a
// steady rate, and together they share the bandwidth as a round-robin arbiter would.
#include "export/shared/program/timeline.h"

#include "export/shared/program/demand.h"

#include <math.h>

typedef enum { PHASE_WAIT, PHASE_BUSY, PHASE_FLOW, PHASE_OVER } Phase;

typedef struct {
    Phase phase;
    int present;             // the ends of the instructions before it are known
    double free_at;          // when the track can start that one, but for its waits
    double until;            // the end of the phase, as far as is known; else INFINITY
    double bytes_left, rate; // in PHASE_FLOW
} TrackState;

typedef struct {
    const Program *program;
    const Surroundings *surroundings;
    Demand *demands[TRACK_COUNT];
    TrackTiming timings[TRACK_COUNT];
    bool shares_port; // between loads and weights
    Timeline *timeline;

    double bandwidth;  // bytes per cycle that are left to the tracks' instructions
    double free_beats; // the share of the last port's read beats that the fetches leave
    double now, last_end;
    TrackState tracks[TRACK_COUNT];
    double posted_at[MAX_ENGINE_STREAMS];   // INFINITY until then
    double returned_at[MAX_ENGINE_STREAMS]; // by input: when the frame before brings it, or 0
} Run;

static const Demand *present_demand(const Run *run, Track track) {
    return &run->demands[track][run->tracks[track].present];
}

// When the inputs in the mask have all arrived.
static double arrival(const Run *run, uint32_t inputs) {
    double latest = 0;
    for (int k = 0; k < run->surroundings->detour_count; k++) {
        const Detour *detour = &run->surroundings->detours[k];
        if (inputs >> detour->input & 1)
            latest = MAX(latest, run->posted_at[detour->output] + (double)detour->cycles);
    }
    for (int k = 0; k < MAX_ENGINE_STREAMS; k++)
        if (inputs >> k & 1)
            latest = MAX(latest, run->returned_at[k]);
    return latest;
}

// When a waiting track can start; INFINITY if that depends on ends that are not known yet.
static double start_time(Run *run, Track track) {
    const TrackState *state = &run->tracks[track];
    const void *instruction = program_instruction(run->program, track, state->present);
    const Waits *waits = instruction;
    Span *span = &run->timeline->spans[track][state->present];
    double time = state->free_at;
    span->held_by = track;
    for (Track other = 0; other < TRACK_COUNT; other++) {
        uint32_t count = waits->after[other];
        if (count > (uint32_t)run->tracks[other].present)
            return INFINITY;
        if (count == 0)
            continue;
        double met_at =
            (double)run->timeline->spans[other][count - 1].end + run->timings[track].wait_cycles;
        if (met_at > time) {
            time = met_at;
            span->held_by = other;
        }
    }
    uint32_t inputs =
        track == TRACK_LOAD ? ((const LoadInstruction *)instruction)->awaited_inputs : 0;
    double arrived_at = inputs ? arrival(run, inputs) : 0;
    return MAX(run->now, MAX(time, arrived_at));
}

// A flow's rate if the bandwidth had no limit.
static double most_rate(const Run *run, Track track) {
    const Demand *demand = present_demand(run, track);
    double rate = demand->most_rate;
    if (run->tracks[TRACK_COMPUTE].phase == PHASE_BUSY) {
        double free_share = 1 - present_demand(run, TRACK_COMPUTE)->claimed_share;
        rate = MIN(rate, free_share * demand->bytes_per_word);
    }
    if (track == TRACK_STORE || (track == TRACK_WEIGHTS && !run->shares_port))
        return rate;
    // Two flows on the last port get half of its free beats each, or what the other leaves.
    double share = run->free_beats;
    Track rival = track == TRACK_LOAD ? TRACK_WEIGHTS : TRACK_LOAD;
    if (run->shares_port && run->tracks[rival].phase == PHASE_FLOW) {
        const Demand *other = present_demand(run, rival);
        share = MAX(share / 2, share - other->most_rate / other->turn_bytes);
    }
    return MIN(rate, share * demand->turn_bytes);
}

// Each flow gets the same number of turns, but for those that cannot use so many.
static void share_bandwidth(Run *run) {
    bool is_open[TRACK_COUNT];
    double bandwidth = run->bandwidth, turn_bytes = 0;
    for (Track track = 0; track < TRACK_COUNT; track++) {
        is_open[track] = run->tracks[track].phase == PHASE_FLOW;
        turn_bytes += is_open[track] ? present_demand(run, track)->turn_bytes : 0;
    }
    for (bool capped_one = true; capped_one;) {
        capped_one = false;
        for (Track track = 0; track < TRACK_COUNT; track++) {
            if (!is_open[track])
                continue;
            const Demand *demand = present_demand(run, track);
            double fair_rate = bandwidth * demand->turn_bytes / turn_bytes;
            TrackState *state = &run->tracks[track];
            state->rate = fmin(fair_rate, most_rate(run, track));
            state->until = run->now + state->bytes_left / state->rate;
            if (state->rate < fair_rate) {
                bandwidth -= state->rate;
                turn_bytes -= demand->turn_bytes;
                is_open[track] = false;
                capped_one = true;
            }
        }
    }
}

// The present instruction lets go of its track, which settles its end.
static void release_track(Run *run, Track track) {
    TrackState *state = &run->tracks[track];
    const TrackTiming *timing = &run->timings[track];
    Span *spans = run->timeline->spans[track];
    int index = state->present;
    double least_cycles = MAX(timing->fetch_cycles, present_demand(run, track)->busy_cycles);
    spans[index].end = llround(run->now + present_demand(run, track)->tail_cycles);
    run->last_end = MAX(run->last_end, (double)spans[index].end);
    if (track == TRACK_STORE) {
        const StoreInstruction *store = program_instruction(run->program, track, index);
        for (uint32_t left = store->posted_outputs; left; left &= left - 1)
            run->posted_at[__builtin_ctz(left)] = (double)spans[index].end;
    }
    state->present++;
    state->free_at = MAX(run->now, (double)spans[index].start + least_cycles);
    if (state->present >= timing->open_instructions) {
        const Span *oldest = &spans[state->present - timing->open_instructions];
        state->free_at = MAX(state->free_at, (double)oldest->end + timing->reopen_cycles);
    }
    state->phase = state->present < program_length(run->program, track) ? PHASE_WAIT : PHASE_OVER;
    state->until = INFINITY;
    for (Track other = 0; other < TRACK_COUNT; other++)
        if (run->tracks[other].phase == PHASE_WAIT && isinf(run->tracks[other].until))
            run->tracks[other].until = start_time(run, other);
}

static void enter_next_phase(Run *run, Track track) {
    TrackState *state = &run->tracks[track];
    const Demand *demand = present_demand(run, track);
    if (state->phase == PHASE_WAIT) {
        run->timeline->spans[track][state->present].start = llround(run->now);
        state->phase = demand->bytes > 0 ? PHASE_FLOW : PHASE_BUSY;
        state->bytes_left = (double)demand->bytes;
        state->until = run->now + demand->busy_cycles;
    } else {
        release_track(run, track);
    }
    share_bandwidth(run);
}

// Returns the frame's cycles. A program that is stuck ends there, for program_check to refuse.
static double run_frame(Run *run) {
    run->now = run->last_end = 0;
    for (int output = 0; output < MAX_ENGINE_STREAMS; output++)
        run->posted_at[output] = INFINITY;
    for (Track track = 0; track < TRACK_COUNT; track++)
        run->tracks[track] =
            (TrackState){.phase = program_length(run->program, track) ? PHASE_WAIT : PHASE_OVER,
                         .free_at = run->timings[track].first_fetch_cycles,
                         .until = INFINITY};
    for (Track track = 0; track < TRACK_COUNT; track++)
        if (run->tracks[track].phase == PHASE_WAIT)
            run->tracks[track].until = start_time(run, track);
    for (;;) {
        Track next = 0;
        for (Track track = 1; track < TRACK_COUNT; track++)
            if (run->tracks[track].until < run->tracks[next].until)
                next = track;
        double until = run->tracks[next].until;
        if (isinf(until))
            break;
        for (TrackState *state = run->tracks; state < run->tracks + TRACK_COUNT; state++)
            if (state->phase == PHASE_FLOW)
                state->bytes_left = MAX(0, state->bytes_left - state->rate * (until - run->now));
        run->now = until;
        enter_next_phase(run, next);
    }
    double arrived_at = arrival(run, UINT32_MAX);
    return isinf(arrived_at) ? run->last_end : MAX(run->last_end, arrived_at);
}

// Makes the next run that of the frame after this one, which took `cycles`.
static void pass_state_on(Run *run, double cycles) {
    for (int k = 0; k < run->surroundings->return_count; k++) {
        const Detour *state = &run->surroundings->returns[k];
        if (isfinite(run->posted_at[state->output]))
            run->returned_at[state->input] =
                run->posted_at[state->output] + (double)state->cycles - cycles;
    }
}

// A detour's stage reads its outputs' buffers and writes its inputs'.
static int64_t detour_bytes(const SharedEngine *engine, const Surroundings *surroundings) {
    uint32_t outputs = 0, inputs = 0;
    for (int k = 0; k < surroundings->detour_count; k++) {
        outputs |= 1U << surroundings->detours[k].output;
        inputs |= 1U << surroundings->detours[k].input;
    }
    for (int k = 0; k < surroundings->return_count; k++) {
        outputs |= 1U << surroundings->returns[k].output;
        inputs |= 1U << surroundings->returns[k].input;
    }
    int64_t bytes = 0;
    for (int k = 0; k < MAX_ENGINE_STREAMS; k++)
        bytes += (outputs >> k & 1) * engine->outputs[k].frame_bytes +
                 (inputs >> k & 1) * engine->inputs[k].frame_bytes;
    return bytes;
}

Timeline *timeline_new(const Program *program, const SharedEngine *engine,
                       const Surroundings *surroundings) {
    Timeline *timeline = g_new0(Timeline, 1);
    Run run = {.program = program,
               .surroundings = surroundings,
               .shares_port = engine->weight_ports == engine->dram.ports,
               .timeline = timeline};
    int64_t moved_bytes = 0, fetched_bytes = 0;
    for (Track track = 0; track < TRACK_COUNT; track++) {
        int count = program_length(program, track);
        timeline->spans[track] = g_new0(Span, count);
        run.timings[track] = track_timing(engine, track);
        run.demands[track] = g_new(Demand, count);
        for (int i = 0; i < count; i++) {
            run.demands[track][i] =
                demand_of(engine, track, program_instruction(program, track, i));
            timeline->spans[track][i].dram_bytes = run.demands[track][i].bytes;
            moved_bytes += run.demands[track][i].bytes;
        }
        fetched_bytes += DRAM_LINE_BYTES + count * (int64_t)instruction_bytes(track);
    }
    int64_t steady_bytes = fetched_bytes + detour_bytes(engine, surroundings);
    timeline->dram_bytes = moved_bytes + steady_bytes;
    steady_bytes += surroundings->other_dram_bytes;

    // The pace of the steady bytes depends on the frame's length, which the first run estimates.
    double bandwidth = engine->dram.bytes_per_cycle;
    double least_cycles = (double)(moved_bytes + steady_bytes) / bandwidth;
    run.bandwidth = bandwidth;
    run.free_beats = 1;
    double cycles = run_frame(&run);
    pass_state_on(&run, cycles);
    if (moved_bytes > 0) {
        double busy_share = MIN(1, (double)moved_bytes / bandwidth / cycles);
        cycles = MAX(least_cycles, cycles + busy_share * (double)steady_bytes / bandwidth);
        run.bandwidth = bandwidth - (double)steady_bytes / cycles;
        double fetched_beats = (double)fetched_bytes / engine->dram.beat_bytes;
        run.free_beats = MAX(0.5, 1 - fetched_beats / cycles); // the port takes turns
        cycles = run_frame(&run);
    }
    timeline->cycles = llround(MAX(cycles, least_cycles));
    for (Track track = 0; track < TRACK_COUNT; track++)
        g_free(run.demands[track]);
    return timeline;
}

void timeline_free(Timeline *timeline) {
    if (!timeline)
        return;
    for (Track track = 0; track < TRACK_COUNT; track++)
        g_free(timeline->spans[track]);
    g_free(timeline);
}
