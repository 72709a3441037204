#include "export/schedule/timing.h"

#include <math.h>

// From the end of a step until the buffer in front of it shows the room, beyond the pipeline.
enum { READY_LATENCY = 3 };

static bool has_store(const Actor *actor) {
    return actor->unit && actor->unit->plan.kind->frees;
}

static int64_t share(const Actor *actor, int64_t step) {
    return actor->elements / actor->steps * (step + 1);
}

static int64_t needs(const Actor *actor, int input, int64_t step) {
    return actor->unit ? unit_needs(actor->unit, input, step) : share(actor, step);
}

static int64_t makes(const Actor *actor, int64_t step) {
    if (step < 0)
        return 0;
    if (actor->unit)
        return unit_makes(actor->unit, step);
    return MIN(actor->elements, ceil_div(share(actor, step), actor->lanes) * actor->lanes);
}

static int64_t frees(const Actor *actor, int input, int64_t step) {
    return has_store(actor) ? actor->unit->plan.kind->frees(actor->unit, step)
                            : needs(actor, input, step);
}

// Follows a producer to the step that makes each element. Step -1 ends the frame before.
typedef struct {
    const Actor *producer;
    int64_t step, made;
} Cursor;

static int64_t cursor_reach(Cursor *cursor, int64_t elements) {
    while (cursor->made < elements)
        cursor->made = makes(cursor->producer, ++cursor->step);
    return cursor->step;
}

// In the periodic schedule, an actor starts step i at its phase + i * interval / steps. This is the
// least distance between the phases at the ends of an edge at which no step waits for its input.
static double least_lag(const Timing *timing, const Edge *edge, double interval) {
    const Actor *from = timing_actor(timing, edge->from), *to = timing_actor(timing, edge->to);
    double from_period = interval / (double)from->steps, to_period = interval / (double)to->steps;
    Cursor cursor = {from, -1, 0};
    double lag = -INFINITY;
    for (int64_t step = 0; step < to->steps; step++) {
        int64_t source = cursor_reach(&cursor, needs(to, edge->input, step));
        double step_lag = (double)source * from_period - (double)step * to_period;
        lag = MAX(lag, step_lag);
    }
    return lag + from->step_cycles + from->latency + edge->latency + 1;
}

// The most elements that an edge holds, if a step claims room for its results as it starts.
static int64_t most_held(const Timing *timing, const Edge *edge, double interval, double lag) {
    const Actor *from = timing_actor(timing, edge->from), *to = timing_actor(timing, edge->to);
    double from_period = interval / (double)from->steps, to_period = interval / (double)to->steps;
    double first_freed =
        lag + to->step_cycles + READY_LATENCY + (has_store(to) ? fmin(to->latency, 8) : 0);
    int64_t frame = makes(from, from->steps - 1), most = 0, made = 0;
    int64_t last_ended = INT64_MIN, freed = 0;
    for (int64_t step = 0; step < from->steps; step++) {
        int64_t before = made;
        made = makes(from, step);
        if (made == before)
            continue;
        int64_t ended = (int64_t)floor(((double)step * from_period - first_freed) / to_period);
        if (ended != last_ended) {
            int64_t frames = (int64_t)floor((double)ended / (double)to->steps);
            freed = frames * frame + frees(to, edge->input, ended - frames * to->steps);
            last_ended = ended;
        }
        most = MAX(most, made - freed);
    }
    return most;
}

static double frame_cycles(const Actor *actor) {
    return actor->unit ? (double)unit_cycles(actor->unit)
                       : (double)actor->steps * actor->step_cycles;
}

// The end of a frame passes through layers that are faster than the interval at their own pace.
// Their buffers must hide the pipelines at that pace too, or the latency would suffer.
static void allow_faster_pace(Timing *timing) {
    Edge *edges = (Edge *)timing->edges->data;
    g_autofree double *slowest_after = g_new0(double, timing->actors->len);
    for (int e = (int)timing->edges->len - 1; e >= 0; e--) {
        Edge *edge = &edges[e];
        double after = fmax(frame_cycles(timing_actor(timing, edge->to)), slowest_after[edge->to]);
        slowest_after[edge->from] = fmax(slowest_after[edge->from], after);
        double pace = fmax(after, frame_cycles(timing_actor(timing, edge->from)));
        int64_t held = most_held(timing, edge, pace, least_lag(timing, edge, pace));
        edge->capacity = MAX(edge->capacity, held);
    }
}

void timing_size_buffers(Timing *timing, int64_t interval) {
    int count = (int)timing->edges->len;
    Edge *edges = (Edge *)timing->edges->data;
    g_autofree double *lags = g_new(double, count);
    g_autofree double *phases = g_new0(double, timing->actors->len);
#pragma omp parallel for schedule(dynamic)
    for (int e = 0; e < count; e++)
        lags[e] = least_lag(timing, &edges[e], (double)interval);
    for (int e = 0; e < count; e++) {
        double phase = phases[edges[e].from] + lags[e];
        bool is_first = e == 0 || edges[e - 1].to != edges[e].to;
        phases[edges[e].to] = is_first ? phase : fmax(phases[edges[e].to], phase);
    }
    g_autofree bool *has_moved = g_new0(bool, timing->actors->len);
    for (int e = count - 1; e >= 0; e--) {
        int from = edges[e].from;
        double phase = phases[edges[e].to] - lags[e];
        if (timing_actor(timing, from)->may_wait)
            phases[from] = has_moved[from] ? fmin(phases[from], phase) : phase;
        has_moved[from] = true;
    }
#pragma omp parallel for schedule(dynamic)
    for (int e = 0; e < count; e++)
        edges[e].capacity = most_held(timing, &edges[e], (double)interval,
                                      phases[edges[e].to] - phases[edges[e].from]);
    allow_faster_pace(timing);
}

// Raises `earliest`, the time at which each step of the edge's consumer can end, to what the
// edge allows. `ends` has those times for the producer.
static void await_edge(const Timing *timing, const Edge *edge, const double *ends,
                       double *earliest) {
    const Actor *from = timing_actor(timing, edge->from), *to = timing_actor(timing, edge->to);
    double cycles_per_element =
        from->unit ? (double)beat_count(from->unit->plan.out, from->unit->plan.out.period) /
                         (double)from->unit->plan.out.period
                   : from->step_cycles * (double)from->steps / (double)from->elements;
    double delay = from->latency + edge->latency;
    Cursor cursor = {from, -1, 0};
    for (int64_t step = 0, taken = 0; step < to->steps; step++) {
        int64_t needed = needs(to, edge->input, step);
        if (needed == taken)
            continue;
        // A step's results count as one burst that ends with the step.
        int64_t source = cursor_reach(&cursor, taken + 1);
        double first = ends[source] + delay - (double)(cursor.made - taken) * cycles_per_element;
        source = cursor_reach(&cursor, needed);
        double last = ends[source] + delay - (double)(cursor.made - needed) * cycles_per_element;
        double end =
            has_store(to) ? last + to->step_cycles - 1 : MAX(first + to->step_cycles, last);
        if (from->unit && from->unit->plan.pixels > 1)
            end = ends[source] + delay - to->head_start + to->step_cycles;
        earliest[step] = MAX(earliest[step], end);
        taken = needed;
    }
}

int64_t timing_latency(const Timing *timing) {
    g_autoptr(GPtrArray) ends = g_ptr_array_new_with_free_func(g_free);
    double latest = 0;
    guint e = 0;
    for (int index = 0; index < (int)timing->actors->len; index++) {
        const Actor *actor = timing_actor(timing, index);
        double *end = g_new0(double, actor->steps), previous = 0;
        for (; e < timing->edges->len && g_array_index(timing->edges, Edge, e).to == index; e++) {
            const Edge *edge = &g_array_index(timing->edges, Edge, e);
            await_edge(timing, edge, g_ptr_array_index(ends, edge->from), end);
        }
        for (int64_t step = 0; step < actor->steps; step++)
            previous = end[step] = MAX(end[step], previous + actor->step_cycles);
        if (actor->is_sink)
            latest = fmax(latest, previous);
        g_ptr_array_add(ends, end);
    }
    return llround(latest) - 1;
}
