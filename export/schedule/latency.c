// Gives every step of every actor the earliest time at which it has its input and room for its
// results. Actors take turns, each running until it has to wait for a step that has no time yet.
#include "export/schedule/latency.h"

#include <math.h>

// An edge, as far as the run has come.
typedef struct EdgeState {
    const Edge *edge;
    struct EdgeState *next_output; // of the same producer
    double cycles_per_element;
    bool has_folds;       // the results of the producer's steps come in a burst for each fold
    Cursor source;        // the producer's step that made what the consumer took last
    int64_t taken;        // elements, by the consumer's steps so far
    int64_t wanted;       // elements, by those and its next step
    int64_t freeing_step; // the consumer's last step that the producer has had to wait for
    int64_t freed;        // elements, up to that step
} EdgeState;

// An actor, as far as the run has come.
typedef struct {
    const Actor *actor;
    EdgeState *inputs; // an array
    int input_count;
    EdgeState *outputs; // a list of those whose buffers can fill up
    double *ends;       // when each of its steps ends
    int64_t steps_done; // those that have a time
    int64_t made;       // elements, by those steps
} ActorState;

static double cycles_per_element(const Actor *producer) {
    if (!producer->unit)
        return producer->step_cycles * (double)producer->steps / (double)producer->elements;
    Beat beat = producer->unit->plan.out;
    return (double)beat_count(beat, beat.period) / (double)beat.period;
}

static bool has_input(const ActorState *actors, EdgeState *state) {
    const ActorState *consumer = &actors[state->edge->to];
    int64_t step = consumer->steps_done - state->edge->delay;
    state->wanted = step < 0 ? 0 : actor_needs(consumer->actor, state->edge->input, step);
    return state->wanted <= actors[state->edge->from].made;
}

// `made` includes the results of the producer's next step.
static bool has_room(const ActorState *actors, EdgeState *state, int64_t made) {
    const ActorState *consumer = &actors[state->edge->to];
    while (made - state->freed > state->edge->capacity) {
        if (state->freeing_step + 1 == consumer->steps_done)
            return false;
        state->freed = actor_frees(consumer->actor, state->edge->input, ++state->freeing_step);
    }
    return true;
}

// How long before the last result of the source's step the first `elements` of the frame are there.
static double cycles_ahead(const EdgeState *state, int64_t elements) {
    const Unit *unit = state->source.producer->unit;
    int64_t later = state->source.made - elements;
    if (!state->has_folds || !later)
        return (double)later * state->cycles_per_element;
    int64_t channels = unit->node->shape.channels;
    int64_t outputs = unit->plan.fold_channels;
    int64_t folds = ceil_div(channels, outputs);
    int64_t last_burst = channels - (folds - 1) * outputs;
    int64_t channel = channels - 1 - later; // of the last element that is wanted
    int64_t fold = channel / outputs;
    double fold_cycles = (double)unit->plan.step_cycles / (double)folds;
    return (double)(folds - 1 - fold) * fold_cycles +
           (double)(last_burst - 1 - channel % outputs) * state->cycles_per_element;
}

// The earliest end of the consumer's next step that this input allows.
static double take_input(const ActorState *actors, EdgeState *state) {
    if (state->wanted == state->taken)
        return 0;
    const Actor *from = actors[state->edge->from].actor;
    const Actor *to = actors[state->edge->to].actor;
    const double *ends = actors[state->edge->from].ends;
    double delay = from->latency + state->edge->latency;
    Cursor *source = &state->source;
    // When the first and the last element that this step takes arrive.
    cursor_reach(source, state->taken + 1);
    double first = ends[source->step] + delay - cycles_ahead(state, state->taken + 1) -
                   state->cycles_per_element;
    cursor_reach(source, state->wanted);
    double last = ends[source->step] + delay - cycles_ahead(state, state->wanted);
    state->taken = state->wanted;
    if (from->unit && from->unit->plan.tile_pixels > 1)
        return ends[source->step] + delay - to->head_start + to->step_cycles;
    // With a store, a step starts once all its input is there. Without one, it reads as it goes.
    if (actor_has_store(to))
        return last + to->step_cycles - 1;
    return MAX(first + to->step_cycles, last);
}

// The same for the producer's next step and the room in this buffer. Results may wait in the
// pipeline, so only their leaving needs the room.
static double take_room(const ActorState *actors, const EdgeState *state) {
    if (state->freeing_step < 0)
        return 0;
    return actors[state->edge->to].ends[state->freeing_step] -
           actors[state->edge->from].actor->latency;
}

// Gives the actor's next step its time, unless that depends on a step that has none yet.
static bool try_step(ActorState *actors, ActorState *own) {
    if (own->steps_done == own->actor->steps)
        return false;
    for (int i = 0; i < own->input_count; i++)
        if (!has_input(actors, &own->inputs[i]))
            return false;
    int64_t made = actor_makes(own->actor, own->steps_done);
    for (EdgeState *state = own->outputs; state; state = state->next_output)
        if (!has_room(actors, state, made))
            return false;
    double previous = own->steps_done ? own->ends[own->steps_done - 1] : 0;
    double end = previous + own->actor->step_cycles;
    for (int i = 0; i < own->input_count; i++) {
        double earliest = take_input(actors, &own->inputs[i]);
        end = MAX(end, earliest);
    }
    for (const EdgeState *state = own->outputs; state; state = state->next_output)
        end = MAX(end, take_room(actors, state));
    own->ends[own->steps_done++] = end;
    own->made = made;
    return true;
}

static void join_states(const Timing *timing, LatencyModel model, ActorState *actors,
                        EdgeState *states) {
    for (guint e = 0; e < timing->edges->len; e++) {
        const Edge *edge = &g_array_index(timing->edges, Edge, e);
        ActorState *producer = &actors[edge->from];
        ActorState *consumer = &actors[edge->to];
        const Unit *unit = producer->actor->unit;
        bool has_folds = unit && unit->plan.fold_channels && unit->plan.tile_pixels == 1;
        states[e] = (EdgeState){.edge = edge,
                                .has_folds = has_folds && model == LATENCY_DETAILED,
                                .cycles_per_element = cycles_per_element(producer->actor),
                                .source = {producer->actor, -1, 0},
                                .freeing_step = -1};
        if (consumer->input_count == 0) // its other edges follow this one
            consumer->inputs = &states[e];
        consumer->input_count++;
        // The buffer of a delay is never full before its reader's turn has come.
        if (model == LATENCY_DETAILED && !consumer->actor->is_sink && !edge->delay) {
            states[e].next_output = producer->outputs;
            producer->outputs = &states[e];
        }
    }
}

int64_t timing_latency(const Timing *timing, LatencyModel model) {
    int count = (int)timing->actors->len;
    g_autofree ActorState *actors = g_new(ActorState, count);
    g_autofree EdgeState *states = g_new(EdgeState, timing->edges->len);
    for (int i = 0; i < count; i++) {
        const Actor *actor = timing_actor(timing, i);
        actors[i] = (ActorState){.actor = actor, .ends = g_new(double, actor->steps)};
    }
    join_states(timing, model, actors, states);
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (int i = 0; i < count; i++)
            while (try_step(actors, &actors[i]))
                has_moved = true;
    }
    double latest = 0;
    for (const ActorState *own = actors; own < actors + count; own++) {
        g_assert(own->steps_done == own->actor->steps); // sized buffers cannot deadlock
        if (own->actor->is_sink)
            latest = fmax(latest, own->ends[own->steps_done - 1]);
        g_free(own->ends);
    }
    return llround(latest) - 1;
}
