// A unit is the hardware for one layer: a template in hw/, and a descriptor (UnitKind) that tells
// the scheduler and the core writer all that they know about it.
//
// Every template has clk_i, a synchronous rst_i, and valid/ready streams: in_valid_i, in_ready_o,
// in_data_i, out_valid_o, out_ready_i and out_data_o. Several streams on one side share those
// ports, the first one lowest.
//
// A unit's pipeline, if it has one, never stops. It ends in an o2h_result_queue
// (parts/result_queue.h), and work starts only on a credit for room in that queue, so out_ready_i
// reaches no further than the queue. Behind the credit, data registers have no enable and no reset,
// and a valid bit travels with them. Every credit that is spent must come back once the step's
// input has arrived and its results have been taken. docs/hardware.md shows why a design then
// cannot deadlock.
#pragma once

#include "base/integers.h"
#include "export/rtl/instance.h"
#include "ir/graph.h"

// How a stream carries a tensor: `lanes` consecutive codes per beat, the first one lowest. Each run
// of `period` codes starts a new beat, so the last beat of a run may have idle lanes. Those hold
// any value, but never X.
typedef struct {
    int lanes;
    int64_t period;
} Beat;

// Beats that carry `elements` codes, a multiple of the period.
static inline int64_t beat_count(Beat beat, int64_t elements) {
    return elements / beat.period * ceil_div(beat.period, beat.lanes);
}

// The codes that the first `beats` beats carry.
static inline int64_t beat_codes(Beat beat, int64_t beats) {
    int64_t run_beats = ceil_div(beat.period, beat.lanes);
    return beats / run_beats * beat.period + beats % run_beats * beat.lanes;
}

typedef struct UnitKind UnitKind;

// One way to build a node, as far as the scheduler must know it. A frame is `steps` equal steps.
// With data and room at hand the unit starts one every `step_cycles`, across frames too.
typedef struct {
    const UnitKind *kind;
    int64_t steps, step_cycles;
    int latency; // cycles from the end of a step until its last result has left
    Beat in, out;

    // Both are 0 if results leave at an even pace. Otherwise a step computes `tile_pixels` pixels
    // side by side, and their results leave in bursts (folds) of `fold_channels` channels.
    int tile_pixels, fold_channels;

    // Above 1 if a step is one beat of this many whole pixels. Such a plan is weighed only where
    // those with fewer pixels are too slow.
    int beat_pixels;

    // It saves multipliers at a high cost in logic, buffers and latency. A design has such plans
    // only if they make it much faster.
    bool is_lavish;

    // Optional: a lower bound on the multipliers that `describe` declares. It lets the search skip
    // a plan that is too large without describing it.
    int multipliers;

    // Optional: a struct that only this kind of unit knows, such as ConvPlan. It never changes, and
    // belongs to the list that plan_list_add put the plan in; copies of the plan share it.
    const void *details;
} Plan;

// An empty GArray of Plan that owns their details.
GArray *plan_list_new(void);

// Appends the plan, and gives it a copy of the `size` bytes at `details`. A plan without details
// can be appended as to any GArray.
void plan_list_add(GArray *plans, Plan plan, const void *details, size_t size);

// What the target and the user allow a plan to use.
typedef struct {
    const Family *family;
    bool no_winograd;
} PlanRules;

// Parallelism that the user fixed for a layer; 0 leaves a figure to the scheduler.
typedef struct {
    const char *layer;
    int inputs, outputs, tap_rows, tap_columns;
} Pin;

// The most inputs of a unit that stores them.
enum { MOST_STORES = 2 };

// A node with its plan. The scheduler sets the capacities once it has sized the buffers.
typedef struct {
    const Node *node;
    Plan plan;
    // For a unit with stores (see UnitKind.frees): the elements of each input that it must be able
    // to hold at once. That input's in_ready_o stays high while it holds fewer.
    int64_t capacities[MOST_STORES];
    // The same for results, in a unit with several tile_pixels, which must put them back in order.
    int64_t out_capacity;
    // For a feedback: the node whose stream comes back to it. The scheduler sets this too.
    const Node *returned;
} Unit;

// The parameter that names the weights' image. With loadable weights the image goes into the blob.
#define WEIGHTS_IMAGE "WEIGHTS_FILE"

// A descriptor. Only its first three members are required.
struct UnitKind {
    const char *module; // the template's name without the o2h_ prefix

    // Appends the plans worth weighing to a plan list; none if `node` is not for this unit.
    void (*list_plans)(const Node *node, const PlanRules *rules, GArray *plans);

    // Sets the template's parameters, and declares its memories, multipliers and other logic.
    void (*describe)(const Unit *unit, Instance *instance);

    // For a unit with too many plans to list. It sorts them into series whose members share their
    // details, and `list_plans` gives only the fastest of each. This appends the smallest members
    // of that plan's series that take at most `cycles` per frame and have the parallelism of `pin`,
    // which may be NULL. `plans` is a plain GArray, which owns no details.
    void (*list_slower)(const Node *node, const Plan *fastest, int64_t cycles, const Pin *pin,
                        GArray *plans);

    // The plan's parallelism in a few words, if there is more to it than its lanes.
    char *(*explain)(const Plan *plan);

    // The width of the sums of products, which --accumulator-bits limits.
    int (*accumulator_bits)(const Plan *plan);

    // For a template with o2h_weights, and its `load_i` and `loaded_o` ports. `describe` leaves the
    // image WEIGHTS_IMAGE blank, since only the design that is chosen needs it; this fills it.
    void (*fill_weights)(const Unit *unit, Image *image);

    // The template has a signal `busy`, high on each cycle in which it computes.
    bool shows_busy;

    // A plan with several beat_pixels is built as one copy of the template for each of them, side
    // by side. `describe` sees a single copy. Its handshakes must not depend on the data.
    bool is_copied;

    // The beats of an input, if the inputs do not all use plan.in.
    Beat (*input_beat)(const Unit *unit, int input);

    // The next three count elements from the start of the frame, up to the end of `step`, so they
    // never fall from one step to the next. By default every step has an equal share, or
    // with several beat_pixels one beat of each stream.

    // How much of an input must have arrived.
    int64_t (*needs)(const Unit *unit, int input, int64_t step);

    // How much of the result exists.
    int64_t (*makes)(const Unit *unit, int64_t step);

    // How much of an input may be overwritten; the whole frame after the last step. Only a unit
    // with a store for each input, such as a line buffer, has this function. It starts a step when
    // all that it needs is stored, whereas other units take their input during the step.
    int64_t (*frees)(const Unit *unit, int input, int64_t step);
};

// The descriptor's functions, or their defaults.
Beat unit_input_beat(const Unit *unit, int input);
int64_t unit_needs(const Unit *unit, int input, int64_t step);
int64_t unit_makes(const Unit *unit, int64_t step);
int plan_accumulator_bits(const Plan *plan); // 0 by default

// The instances of the template that make up the unit.
int unit_copies(const Unit *unit);

// Sets the parameters of one of them, and the cost of all.
void unit_describe(const Unit *unit, Instance *instance);

// Cycles per frame: those of the steps, or of the busiest stream.
int64_t unit_cycles(const Unit *unit);
