#include "export/schedule/loops/round_trip.h"

#include "export/schedule/loops/components.h"

#include <math.h>

// A turn is a step of a sequence, or a frame if the loop keeps state. A loop settles within a few.
// Two are measured, since a loop with two delays in it may take long and short turns by turns.
enum { TURNS = 6, MEASURED_TURNS = 2 };

typedef struct {
    int64_t start, end; // its first and its last cycle
} StepTime;

// An input of an actor, as far as the run has come.
typedef struct {
    Edge *edge;
    Beat beat;
    int64_t frame;   // elements
    int64_t taken;   // beats
    int64_t wanted;  // beats, with those of the next step
    int64_t arrival; // of the last beat that was taken
} Intake;

// An actor of the loop, as far as the run has come. Steps and beats count on across frames.
typedef struct {
    Actor *actor;
    Intake *inputs;
    int input_count;
    Beat out;
    int64_t turn_steps, steps_done;
    StepTime *steps;
    int64_t *departures; // when each beat of its results leaves
    int64_t beats_made;
} Runner;

typedef struct {
    Timing *timing;
    Runner *runners; // by actor; all zero outside the loop
    int64_t frame_turns;
} Run;

// The beats that lie wholly within the first `elements`, and those that have any of them.
static int64_t beats_within(Beat beat, int64_t elements) {
    int64_t rest = elements % beat.period;
    return beat_count(beat, elements - rest) + rest / beat.lanes;
}

static int64_t beats_holding(Beat beat, int64_t elements) {
    int64_t rest = elements % beat.period;
    return beat_count(beat, elements - rest) + ceil_div(rest, beat.lanes);
}

static int64_t frame_elements(const Actor *producer) {
    return actor_makes(producer, producer->steps - 1);
}

static int64_t made_by(const Actor *actor, int64_t step) {
    return step / actor->steps * frame_elements(actor) + actor_makes(actor, step % actor->steps);
}

// `count` is actor_needs or actor_frees.
static int64_t input_by(const Actor *actor, const Intake *input, int64_t step,
                        int64_t (*count)(const Actor *, int, int64_t)) {
    step -= input->edge->delay;
    if (step < 0)
        return 0;
    return step / actor->steps * input->frame +
           count(actor, input->edge->input, step % actor->steps);
}

// NULL if it is outside the loop.
static const Runner *producer_of(const Run *run, const Intake *input) {
    const Runner *producer = &run->runners[input->edge->from];
    return producer->actor ? producer : NULL;
}

// The producer's beats that the first `beats` of this input are made from.
static int64_t source_beats(const Runner *producer, const Intake *input, int64_t beats) {
    return beats_holding(producer->out, beat_codes(input->beat, beats));
}

static bool has_input(const Run *run, Runner *own) {
    for (Intake *input = own->inputs; input < own->inputs + own->input_count; input++) {
        const Runner *producer = producer_of(run, input);
        input->wanted =
            beats_within(input->beat, input_by(own->actor, input, own->steps_done, actor_needs));
        if (producer && source_beats(producer, input, input->wanted) > producer->beats_made)
            return false;
    }
    return true;
}

// Returns when the beat arrives.
static int64_t take_beat(const Run *run, Intake *input) {
    const Runner *producer = producer_of(run, input);
    input->taken++;
    if (!producer)
        return 0;
    int64_t left = producer->departures[source_beats(producer, input, input->taken) - 1];
    input->arrival = MAX(input->arrival + 1, left + (int64_t)input->edge->latency);
    return input->arrival;
}

static void send_beat(Runner *own, int64_t cycle) {
    int64_t previous = own->beats_made ? own->departures[own->beats_made - 1] : -1;
    own->departures[own->beats_made++] = MAX(cycle, previous + 1);
}

// How long before the last of a step's `beats` the one numbered `beat` leaves.
static int64_t cycles_ahead(const Plan *plan, int64_t beat, int64_t beats) {
    if (!plan->fold_channels || plan->tile_pixels > 1)
        return beats - 1 - beat;
    int64_t run_beats = ceil_div(plan->out.period, plan->out.lanes);
    int64_t fold_beats = ceil_div(plan->fold_channels, plan->out.lanes);
    int64_t run_folds = ceil_div(run_beats, fold_beats);
    int64_t folds = ceil_div(beats, run_beats) * run_folds;
    int64_t fold = beat / run_beats * run_folds + beat % run_beats / fold_beats;
    int64_t last_place = (run_beats - 1) % fold_beats, place = beat % run_beats % fold_beats;
    return (folds - 1 - fold) * plan->step_cycles / folds + last_place - place;
}

// A unit with a store starts a step once all its input is there.
static StepTime step_from_store(const Run *run, Runner *own, int64_t start, int64_t results) {
    const Plan *plan = &own->actor->unit->plan;
    for (Intake *input = own->inputs; input < own->inputs + own->input_count; input++)
        while (input->taken < input->wanted) {
            int64_t arrival = take_beat(run, input);
            start = MAX(start, arrival);
        }
    int64_t end = start + plan->step_cycles - 1;
    for (int64_t beat = 0; beat < results; beat++)
        send_beat(own, end + plan->latency - cycles_ahead(plan, beat, results));
    return (StepTime){start, end};
}

// Any other actor takes a beat a cycle, as they come: from one input after the other if the step
// has the cycles for that, and else from all at once. Its last cycles each make a beat.
static StepTime step_with_stream(const Run *run, Runner *own, int64_t start, int64_t results) {
    Intake *inputs_end = own->inputs + own->input_count;
    int64_t cycles = MAX(results, own->actor->unit ? own->actor->unit->plan.step_cycles : 0);
    int64_t all_beats = 0;
    for (const Intake *input = own->inputs; input < inputs_end; input++) {
        cycles = MAX(cycles, input->wanted - input->taken);
        all_beats += input->wanted - input->taken;
    }
    StepTime time = {start, start - 1};
    for (int64_t cycle = 0; cycle < cycles; cycle++) {
        time.end++;
        for (Intake *input = own->inputs; input < inputs_end; input++) {
            if (input->taken == input->wanted)
                continue;
            int64_t arrival = take_beat(run, input);
            time.end = MAX(time.end, arrival);
            if (all_beats <= cycles)
                break;
        }
        if (cycle == 0)
            time.start = time.end;
        if (cycle >= cycles - results)
            send_beat(own, time.end + (int64_t)own->actor->latency);
    }
    return time;
}

static bool try_step(const Run *run, Runner *own) {
    int64_t step = own->steps_done;
    if (step == TURNS * own->turn_steps || !has_input(run, own))
        return false;
    int64_t start = step ? own->steps[step - 1].end + 1 : 0;
    int64_t results = beats_within(own->out, made_by(own->actor, step)) - own->beats_made;
    own->steps[own->steps_done++] = actor_has_store(own->actor)
                                        ? step_from_store(run, own, start, results)
                                        : step_with_stream(run, own, start, results);
    return true;
}

// The most elements that the input's buffer holds, if a step claims room as it starts. The last
// turn is left out, since its readers may be those of the next.
static int64_t most_held(const Runner *producer, const Runner *reader, const Intake *input) {
    int64_t lag = (int64_t)actor_freeing_cycles(reader->actor);
    int64_t most = 0, ended = 0;
    for (int64_t step = 0; step < (TURNS - 1) * producer->turn_steps; step++) {
        while (ended < reader->steps_done &&
               reader->steps[ended].end + lag < producer->steps[step].start)
            ended++;
        int64_t freed = input_by(reader->actor, input, ended - 1, actor_frees);
        most = MAX(most, made_by(producer->actor, step) - freed);
    }
    return most;
}

static int64_t measure_frame_cycles(const Run *run) {
    int64_t longest = 0;
    for (guint i = 0; i < run->timing->actors->len; i++) {
        const Runner *own = &run->runners[i];
        if (!own->actor)
            continue;
        // ir/ops/feedback.h and the loop's plans let no step wait for a later turn.
        g_assert(own->steps_done == TURNS * own->turn_steps);
        const StepTime *last = &own->steps[own->steps_done - 1];
        longest = MAX(longest, last->end - (last - MEASURED_TURNS * own->turn_steps)->end);
    }
    return ceil_div(longest * run->frame_turns, MEASURED_TURNS);
}

// `origin` is a cycle near the start of the measured turns.
static LoopPace measure_pace(const Runner *own, int64_t frame_cycles, int64_t origin) {
    LoopPace pace = {frame_cycles, INFINITY, -INFINITY};
    int64_t count = MEASURED_TURNS * own->turn_steps;
    const StepTime *steps = own->steps + own->steps_done - count;
    for (int64_t i = 0; i < count; i++) {
        double due = (double)i / (double)own->actor->steps;
        double start = (double)(steps[i].start - origin) / (double)frame_cycles;
        double end = (double)(steps[i].end + 1 - origin) / (double)frame_cycles;
        pace.earliest_start = fmin(pace.earliest_start, start - due);
        pace.latest_end = fmax(pace.latest_end, end - due);
    }
    return pace;
}

static int64_t record_results(const Run *run) {
    int64_t frame_cycles = measure_frame_cycles(run), origin = -1;
    for (guint i = 0; i < run->timing->actors->len; i++) {
        const Runner *own = &run->runners[i];
        if (!own->actor)
            continue;
        if (origin < 0)
            origin = own->steps[(TURNS - MEASURED_TURNS) * own->turn_steps].start;
        own->actor->loop = measure_pace(own, frame_cycles, origin);
        for (const Intake *input = own->inputs; input < own->inputs + own->input_count; input++)
            if (producer_of(run, input))
                input->edge->capacity = most_held(producer_of(run, input), own, input);
    }
    return frame_cycles;
}

// A turn is as long as the loop's longest delay.
static int64_t count_frame_turns(const Timing *timing, int group) {
    int64_t turns = INT64_MAX;
    for (guint e = 0; e < timing->edges->len; e++) {
        const Edge *edge = timing_edge(timing, e);
        const Actor *reader = timing_actor(timing, edge->to);
        if (edge->delay && reader->group == group && edge_is_in_loop(timing, edge))
            turns = MIN(turns, reader->steps / edge->delay);
    }
    return turns;
}

static Runner runner_new(Actor *actor, int64_t frame_turns) {
    Runner runner = {.actor = actor,
                     .out = actor->unit ? actor->unit->plan.out : actor->beat,
                     .turn_steps = actor->steps / frame_turns};
    int64_t steps = TURNS * runner.turn_steps;
    runner.steps = g_new0(StepTime, steps);
    runner.departures = g_new0(int64_t, beats_within(runner.out, made_by(actor, steps - 1)));
    return runner;
}

// `intakes` has room for one for each edge.
static void join_runners(const Run *run, Intake *intakes) {
    for (guint e = 0; e < run->timing->edges->len; e++) {
        Edge *edge = timing_edge(run->timing, e);
        Runner *reader = &run->runners[edge->to];
        if (!reader->actor)
            continue;
        const Unit *unit = reader->actor->unit;
        intakes[e] = (Intake){.edge = edge,
                              .beat = unit ? unit_input_beat(unit, edge->input) : reader->out,
                              .frame = frame_elements(timing_actor(run->timing, edge->from))};
        if (reader->input_count++ == 0) // its other edges follow this one
            reader->inputs = &intakes[e];
    }
}

static int64_t run_loop(Timing *timing, int group) {
    int count = (int)timing->actors->len;
    g_autofree Runner *runners = g_new0(Runner, count);
    g_autofree Intake *intakes = g_new0(Intake, timing->edges->len);
    Run run = {timing, runners, count_frame_turns(timing, group)};
    for (int i = 0; i < count; i++)
        if (timing_actor(timing, i)->group == group)
            runners[i] = runner_new(timing_actor(timing, i), run.frame_turns);
    join_runners(&run, intakes);
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (int i = 0; i < count; i++)
            while (runners[i].actor && try_step(&run, &runners[i]))
                has_moved = true;
    }
    int64_t frame_cycles = record_results(&run);
    for (int i = 0; i < count; i++) {
        timing->work += runners[i].beats_made + runners[i].steps_done;
        g_free(runners[i].steps);
        g_free(runners[i].departures);
    }
    return frame_cycles;
}

int64_t timing_run_loops(Timing *timing) {
    g_autoptr(GArray) arrows = g_array_sized_new(FALSE, FALSE, sizeof(Arrow), timing->edges->len);
    for (guint e = 0; e < timing->edges->len; e++)
        g_array_append_val(arrows,
                           ((Arrow){timing_edge(timing, e)->from, timing_edge(timing, e)->to}));
    g_auto(Components) groups = components_find((int)timing->actors->len, arrows);
    for (guint i = 0; i < timing->actors->len; i++)
        timing_actor(timing, (int)i)->group = groups.of_vertex[i];
    int64_t slowest = 0;
    for (int group = 0; group < groups.count; group++) {
        int64_t cycles = groups.has_cycle[group] ? run_loop(timing, group) : 0;
        slowest = MAX(slowest, cycles);
    }
    return slowest;
}
