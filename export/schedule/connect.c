// Builds a Network: joins the chosen units by streams and links, and at the same time builds the
// actors and edges of the timing model.
//
// Between any two actors lies exactly one buffer: the reader's own store, the writer's own, or a
// FIFO. A fork, or a gearbox that keeps up with the faster side of its buffer, is only a delay on
// the way.
#include "export/schedule/loops/round_trip.h"
#include "export/schedule/network.h"
#include "export/units/parts/links.h"
#include "ir/loops.h"

// Where a reader picks up a tensor.
typedef struct {
    int stream, actor;
    int beat_cycles; // the fewest from one beat to the next
    bool is_elastic; // its actor reads a store for this reader alone, and may go at any pace
} Outlet;

// The last input of a feedback, which is connected once all layers are there.
typedef struct {
    Component *feedback;
    guint edge;
} OpenInput;

typedef struct {
    Network *network;
    GArray *open_inputs;
    int *readers;    // per node: how many it has
    Outlet *outlets; // per node: that of its next reader
} Builder;

// What a stream is led to.
typedef struct {
    Beat beat;
    int beat_cycles; // the fewest from one beat to the next
    int layer;
    bool has_store;
    int64_t *capacity; // of that store; NULL at a port
} Reader;

static int add_stream(Network *network, const Node *node, Beat beat) {
    g_array_append_val(network->streams, ((Stream){node, beat}));
    return (int)network->streams->len - 1;
}

static Component *add_component(Network *network, ComponentKind kind, int layer, const int *inputs,
                                int input_count) {
    Component *component = g_new(Component, 1);
    *component = (Component){.kind = kind,
                             .layer = layer,
                             .inputs = g_memdup2(inputs, input_count * sizeof *inputs),
                             .input_count = input_count,
                             .first_output = (int)network->streams->len,
                             .output_count = 1};
    g_ptr_array_add(network->components, component);
    return component;
}

// Leads `*stream` through a link and on to its output.
static Component *add_link(Network *network, ComponentKind kind, int layer, int *stream,
                           Beat beat) {
    Component *component = add_component(network, kind, layer, stream, 1);
    *stream = add_stream(network, network_stream(network, *stream)->node, beat);
    return component;
}

// An edge that waits for its consumer to be added.
typedef struct {
    Edge edge;
    int64_t *capacity; // takes the size of its buffer; may be NULL
} PendingEdge;

static int add_actor(Network *network, Actor actor, const PendingEdge *pending_edges,
                     int edge_count) {
    int index = (int)network->timing.actors->len;
    for (int input = 0; input < edge_count; input++) {
        Edge edge = pending_edges[input].edge;
        edge.to = index;
        edge.input = input;
        actor.may_wait &= edge.delay || timing_actor(&network->timing, edge.from)->may_wait;
        g_array_append_val(network->timing.edges, edge);
        g_ptr_array_add(network->capacities, pending_edges[input].capacity);
    }
    g_array_append_val(network->timing.actors, actor);
    return index;
}

static double pixel_cycles(const Node *node, Beat beat, int beat_cycles) {
    int64_t frame_cycles = beat_count(beat, shape_size(node->shape)) * beat_cycles;
    return (double)frame_cycles / (double)shape_pixels(node->shape);
}

static bool spans_pixels(const Node *node, Beat beat) {
    return MIN(beat.lanes, beat.period) > node->shape.channels;
}

// An actor that passes the node's codes on unchanged, at one `beat` every `beat_cycles`.
static Actor mover(const Node *node, Beat beat, int beat_cycles) {
    int channels = node->shape.channels;
    bool steps_by_beats = spans_pixels(node, beat);
    Beat step_codes = steps_by_beats ? beat : (Beat){channels, channels};
    return (Actor){.steps = beat_count(step_codes, shape_size(node->shape)),
                   .step_cycles =
                       steps_by_beats ? beat_cycles : pixel_cycles(node, beat, beat_cycles),
                   .elements = shape_size(node->shape),
                   .beat = beat,
                   .step_codes = step_codes,
                   .lanes = 1,
                   .may_wait = true};
}

// Makes a mover go by other beats.
static void change_pace(Actor *actor, const Node *node, Beat beat, int beat_cycles) {
    Actor paced = mover(node, beat, beat_cycles);
    actor->steps = paced.steps;
    actor->step_cycles = paced.step_cycles;
    actor->beat = paced.beat;
    actor->step_codes = paced.step_codes;
    actor->lanes = paced.lanes;
}

static bool same_beats(Beat a, Beat b) {
    return a.lanes == b.lanes &&
           (a.period == b.period || (a.period % a.lanes == 0 && b.period % b.lanes == 0));
}

// Leads the next outlet of `node` to a reader. `stream` gets the stream that arrives there.
static PendingEdge connect(Builder *builder, const Node *node, Reader reader, int *stream) {
    Network *network = builder->network;
    node = source_of(node);
    Outlet outlet = builder->outlets[node->id];
    builder->outlets[node->id].stream++;
    *stream = outlet.stream;
    Beat beat = network_stream(network, outlet.stream)->beat;
    bool needs_gearbox = !same_beats(beat, reader.beat);
    double reader_cycles = pixel_cycles(node, reader.beat, reader.beat_cycles);
    bool reader_is_slower = reader_cycles > pixel_cycles(node, beat, outlet.beat_cycles);
    PendingEdge pending = {{.from = outlet.actor}, reader.capacity};

    // A gearbox towards a slower reader would stall the writer, so the buffer goes in front of it.
    // An elastic writer has such a buffer already, and just takes on the reader's pace.
    if (reader_is_slower && outlet.is_elastic) {
        change_pace(timing_actor(&network->timing, outlet.actor), node, reader.beat,
                    reader.beat_cycles);
        reader_is_slower = false;
    }
    if (reader_is_slower) {
        Component *fifo = add_link(network, COMPONENT_FIFO, reader.layer, stream, beat);
        pending.capacity = &fifo->capacity;
        pending.edge.latency += FIFO_LATENCY;
    }
    if (reader_is_slower && reader.has_store) {
        // The FIFO and the reader's store are two buffers, so the gearbox between them is an actor.
        int gearbox = add_actor(network, mover(node, reader.beat, reader.beat_cycles), &pending, 1);
        pending = (PendingEdge){{.from = gearbox}, reader.capacity};
    }
    if (needs_gearbox) {
        add_link(network, COMPONENT_GEARBOX, reader.layer, stream, reader.beat);
        pending.edge.latency += gearbox_latency(beat, reader.beat);
    }
    if (!reader_is_slower && !reader.has_store) {
        Component *fifo = add_link(network, COMPONENT_FIFO, reader.layer, stream, reader.beat);
        pending.capacity = &fifo->capacity;
        pending.edge.latency += FIFO_LATENCY;
    }
    return pending;
}

// Makes the stream that was added last the source of `node` for all of its readers.
static void offer(Builder *builder, const Node *node, int layer, int actor, int beat_cycles,
                  bool reads_store) {
    Network *network = builder->network;
    int stream = (int)network->streams->len - 1;
    int readers = builder->readers[node->id];
    builder->outlets[node->id] = (Outlet){stream, actor, beat_cycles, reads_store && readers == 1};
    if (readers < 2)
        return;
    Component *fork = add_component(network, COMPONENT_FORK, layer, &stream, 1);
    fork->output_count = readers;
    builder->outlets[node->id].stream = fork->first_output;
    for (int i = 0; i < readers; i++)
        add_stream(network, node, network_stream(network, stream)->beat);
}

static void add_input(Builder *builder, const Node *node, bool is_first) {
    Network *network = builder->network;
    Beat beat = port_beat(network->problem, node, network->stream_bits);
    int stream = add_stream(network, node, beat);
    g_array_append_val(network->inputs, stream);
    int beat_cycles = port_beat_cycles(network->problem, node, network->stream_bits);
    Actor actor = mover(node, beat, beat_cycles);
    actor.lanes = beat.lanes;
    actor.may_wait = !is_first;
    offer(builder, node, -1, add_actor(network, actor, NULL, 0), beat_cycles, true);
}

static void add_layer(Builder *builder, int layer) {
    Network *network = builder->network;
    Unit *unit = &g_array_index(network->choices, Choice, layer).unit;
    const Node *node = unit->node;
    const Plan *plan = &unit->plan;
    unit->returned = problem_layer(network->problem, layer)->returned;
    int input_count = node->input_count + (unit->returned != NULL);
    g_autofree PendingEdge *pending_edges = g_new0(PendingEdge, input_count);
    g_autofree int *streams = g_new0(int, input_count);
    for (int input = 0; input < node->input_count; input++) {
        bool has_store = plan->kind->frees != NULL;
        Reader reader = {.beat = unit_input_beat(unit, input),
                         .beat_cycles = 1,
                         .layer = layer,
                         .has_store = has_store,
                         .capacity = has_store ? &unit->capacities[input] : NULL};
        pending_edges[input] = connect(builder, node->inputs[input], reader, &streams[input]);
    }
    Component *component = add_component(network, COMPONENT_UNIT, layer, streams, input_count);
    if (unit->returned) {
        pending_edges[node->input_count].edge.delay = node_is_state(node) ? plan->steps : 1;
        OpenInput open = {component, network->timing.edges->len + node->input_count};
        g_array_append_val(builder->open_inputs, open);
    }
    add_stream(network, node, plan->out);
    Actor steps = {.unit = unit,
                   .steps = plan->steps,
                   .step_cycles = (double)plan->step_cycles,
                   .latency = plan->latency,
                   .may_wait = true};
    int actor = add_actor(network, steps, pending_edges, input_count);
    if (plan->tile_pixels > 1) {
        // The results wait in the unit's own FIFOs, and a second actor reads them in pixel order.
        Actor reading = mover(node, plan->out, 1);
        int later_beats = (plan->tile_pixels - 1) * plan->fold_channels / plan->out.lanes;
        reading.head_start = reading.step_cycles + later_beats;
        PendingEdge results = {{.from = actor, .latency = FIFO_LATENCY}, &unit->out_capacity};
        actor = add_actor(network, reading, &results, 1);
    }
    offer(builder, node, layer, actor, 1, plan->tile_pixels > 1);
    network->interval = MAX(network->interval, unit_cycles(unit));
}

static void close_loop(Builder *builder, OpenInput open) {
    Network *network = builder->network;
    const Unit *unit = component_unit(network, open.feedback);
    Reader reader = {.beat = unit->plan.in, .beat_cycles = 1, .layer = open.feedback->layer};
    int *stream = &open.feedback->inputs[unit->node->input_count];
    PendingEdge pending = connect(builder, unit->returned, reader, stream);
    Edge *edge = timing_edge(&network->timing, open.edge);
    edge->from = pending.edge.from;
    edge->latency = pending.edge.latency;
    // A frame must be able to end before the next has come, so all that is delayed needs room to
    // wait. State from the shared engine waits in its buffers in DRAM.
    bool waits_in_dram = network->problem->is_part && node_is_state(unit->node) &&
                         edge->from < (int)network->inputs->len;
    edge->least_capacity = waits_in_dram ? 0 : edge->delay * unit->node->shape.channels;
    network->capacities->pdata[open.edge] = pending.capacity;
}

static void add_output(Builder *builder, const Node *node) {
    Network *network = builder->network;
    Beat beat = port_beat(network->problem, node, network->stream_bits);
    int beat_cycles = port_beat_cycles(network->problem, node, network->stream_bits);
    Reader port = {.beat = beat, .beat_cycles = beat_cycles, .layer = -1, .has_store = true};
    int stream;
    PendingEdge pending = connect(builder, node, port, &stream);
    Actor sink = mover(node, beat, beat_cycles);
    sink.is_sink = true;
    add_actor(network, sink, &pending, 1);
    g_array_append_val(network->outputs, stream);
}

Network *network_new(const Problem *problem, const GArray *choices, int stream_bits) {
    const Graph *graph = problem->graph;
    Network *network = g_new(Network, 1);
    *network = (Network){.problem = problem,
                         .choices = g_array_copy((GArray *)choices),
                         .prices = problem->prices,
                         .stream_bits = stream_bits,
                         .interval = port_cycles(problem, stream_bits),
                         .streams = g_array_new(FALSE, FALSE, sizeof(Stream)),
                         .components = g_ptr_array_new_with_free_func(g_free),
                         .inputs = g_array_new(FALSE, FALSE, sizeof(int)),
                         .outputs = g_array_new(FALSE, FALSE, sizeof(int)),
                         .timing = {.actors = g_array_new(FALSE, FALSE, sizeof(Actor)),
                                    .edges = g_array_new(FALSE, FALSE, sizeof(Edge))},
                         .capacities = g_ptr_array_new()};
    g_autofree int *readers = g_new0(int, graph->nodes->len);
    g_autofree Outlet *outlets = g_new0(Outlet, graph->nodes->len);
    g_autoptr(GArray) open_inputs = g_array_new(FALSE, FALSE, sizeof(OpenInput));
    Builder builder = {network, open_inputs, readers, outlets};
    for (guint layer = 0; layer < problem->layers->len; layer++) {
        const Node *node = problem_layer(problem, layer)->node;
        for (int input = 0; input < node->input_count; input++)
            readers[source_of(node->inputs[input])->id]++;
        if (problem_layer(problem, layer)->returned)
            readers[problem_layer(problem, layer)->returned->id]++;
    }
    for (guint i = 0; i < problem->outputs->len; i++)
        readers[source_of(port_node(problem->outputs, i))->id]++;

    for (guint i = 0; i < problem->inputs->len; i++)
        add_input(&builder, port_node(problem->inputs, i), i == 0);
    for (guint layer = 0; layer < problem->layers->len; layer++)
        add_layer(&builder, (int)layer);
    for (guint i = 0; i < open_inputs->len; i++)
        close_loop(&builder, g_array_index(open_inputs, OpenInput, i));
    for (guint i = 0; i < problem->outputs->len; i++)
        add_output(&builder, port_node(problem->outputs, i));
    network->loop_interval = timing_run_loops(&network->timing);
    network->interval = MAX(network->interval, network->loop_interval);
    return network;
}
