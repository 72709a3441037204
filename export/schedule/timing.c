#include "export/schedule/timing.h"

#include <math.h>

// In the periodic schedule, an actor starts step i at its phase + i * interval / steps. This is the
// least distance between the phases at the ends of an edge at which no step waits for its input.
static double least_lag(const Timing *timing, const Edge *edge, double interval) {
    const Actor *from = timing_actor(timing, edge->from);
    const Actor *to = timing_actor(timing, edge->to);
    double from_period = interval / (double)from->steps;
    double to_period = interval / (double)to->steps;
    Cursor cursor = {from, -1, 0};
    double lag = -INFINITY;
    for (int64_t step = 0; step < to->steps; step++) {
        int64_t source = cursor_reach(&cursor, actor_needs(to, edge->input, step));
        double step_lag = (double)source * from_period - (double)step * to_period;
        lag = MAX(lag, step_lag);
    }
    lag -= (double)edge->delay * to_period;
    return lag + from->step_cycles + from->latency + edge->latency + 1;
}

// The most elements that an edge holds, if a step claims room for its results as it starts.
static int64_t most_held(const Timing *timing, const Edge *edge, double interval, double lag) {
    const Actor *from = timing_actor(timing, edge->from);
    const Actor *to = timing_actor(timing, edge->to);
    double from_period = interval / (double)from->steps;
    double to_period = interval / (double)to->steps;
    double first_freed =
        lag + (double)edge->delay * to_period + to->step_cycles + actor_freeing_cycles(to);
    int64_t frame = actor_makes(from, from->steps - 1);
    int64_t most = 0, made = 0, freed = 0;
    int64_t last_ended = INT64_MIN;
    for (int64_t step = 0; step < from->steps; step++) {
        int64_t before = made;
        made = actor_makes(from, step);
        if (made == before)
            continue;
        // The consumer's last step that has ended by now; negative in an earlier frame.
        int64_t ended = (int64_t)floor(((double)step * from_period - first_freed) / to_period);
        if (ended != last_ended) {
            int64_t frames = (int64_t)floor((double)ended / (double)to->steps);
            freed = frames * frame + actor_frees(to, edge->input, ended - frames * to->steps);
            last_ended = ended;
        }
        most = MAX(most, made - freed);
    }
    return most;
}

static double frame_cycles(const Actor *actor) {
    if (actor->loop.cycles)
        return (double)actor->loop.cycles;
    return actor->unit ? (double)unit_cycles(actor->unit)
                       : (double)actor->steps * actor->step_cycles;
}

// The actors of a loop have one phase. The schedule slows the loop's own run down to the interval,
// so each of their steps starts between these two times after its place.
static double earliest_offset(const Actor *actor, double interval) {
    return actor->loop.earliest_start * interval;
}

static double latest_offset(const Actor *actor, double interval) {
    return actor->loop.cycles ? actor->loop.latest_end * interval - actor->step_cycles : 0;
}

// An edge between two groups of actors.
typedef struct {
    Edge *edge;
    int from, to; // the groups
    double lag;   // the least distance between their phases
} Link;

static int by_reader(const void *a, const void *b) {
    return ((const Link *)a)->to - ((const Link *)b)->to;
}

// In the order of their `to`.
static GArray *list_links(const Timing *timing) {
    GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));
    for (guint e = 0; e < timing->edges->len; e++) {
        Edge *edge = timing_edge(timing, e);
        Link link = {edge, timing_actor(timing, edge->from)->group,
                     timing_actor(timing, edge->to)->group, 0};
        if (!edge_is_in_loop(timing, edge))
            g_array_append_val(links, link);
    }
    g_array_sort(links, by_reader);
    return links;
}

// The end of a frame passes through layers that are faster than the interval at their own pace.
// Their buffers must hide the pipelines at that pace too, or the latency would suffer.
static void allow_faster_pace(const Timing *timing, const Link *links, int count) {
    g_autofree double *slowest_after = g_new0(double, timing->actors->len);
    for (int i = count - 1; i >= 0; i--) {
        const Link *link = &links[i];
        Edge *edge = link->edge;
        double after = fmax(frame_cycles(timing_actor(timing, edge->to)), slowest_after[link->to]);
        slowest_after[link->from] = fmax(slowest_after[link->from], after);
        double pace = fmax(after, frame_cycles(timing_actor(timing, edge->from)));
        int64_t held = most_held(timing, edge, pace, least_lag(timing, edge, pace));
        edge->capacity = MAX(edge->capacity, held);
    }
}

// By group.
static double *find_phases(const Timing *timing, const Link *links, int count) {
    double *phases = g_new0(double, timing->actors->len);
    // Each group starts as early as all its inputs allow.
    for (int i = 0; i < count; i++) {
        double phase = phases[links[i].from] + links[i].lag;
        bool is_first = i == 0 || links[i - 1].to != links[i].to;
        phases[links[i].to] = is_first ? phase : fmax(phases[links[i].to], phase);
    }
    // Those that may wait start as late as their readers allow, so that their buffers stay small.
    g_autofree bool *is_fixed = g_new0(bool, timing->actors->len);
    for (guint i = 0; i < timing->actors->len; i++)
        is_fixed[timing_actor(timing, (int)i)->group] |= !timing_actor(timing, (int)i)->may_wait;
    g_autofree bool *has_moved = g_new0(bool, timing->actors->len);
    for (int i = count - 1; i >= 0; i--) {
        int from = links[i].from;
        double phase = phases[links[i].to] - links[i].lag;
        if (!is_fixed[from])
            phases[from] = has_moved[from] ? fmin(phases[from], phase) : phase;
        has_moved[from] = true;
    }
    return phases;
}

void timing_size_buffers(Timing *timing, int64_t interval) {
    g_autoptr(GArray) list = list_links(timing);
    Link *links = (Link *)list->data;
    int count = (int)list->len;
    double cycles = (double)interval;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        const Edge *edge = links[i].edge;
        links[i].lag = least_lag(timing, edge, cycles) +
                       latest_offset(timing_actor(timing, edge->from), cycles) -
                       earliest_offset(timing_actor(timing, edge->to), cycles);
    }
    g_autofree double *phases = find_phases(timing, links, count);
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++) {
        Edge *edge = links[i].edge;
        double lag = phases[links[i].to] - phases[links[i].from] +
                     latest_offset(timing_actor(timing, edge->to), cycles) -
                     earliest_offset(timing_actor(timing, edge->from), cycles);
        edge->capacity = most_held(timing, edge, cycles, lag);
    }
    allow_faster_pace(timing, links, count);
    for (guint e = 0; e < timing->edges->len; e++) {
        Edge *edge = timing_edge(timing, e);
        edge->capacity = MAX(edge->capacity, edge->least_capacity);
    }
}
