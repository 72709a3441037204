// A Loop spells its sequences out: it counts, and gathers the entry of a tensor at that count. So
// the body's nodes are first sorted by what they depend on. Those that count are evaluated for each
// step, which gives the number of steps and the entries that each Gather takes. What is left is
// then as in a Scan.
#include "frontend/onnx/sequences/roll.h"

#include "frontend/onnx/node_order.h"
#include "frontend/onnx/ops/computing.h"
#include "frontend/onnx/ops/control.h"
#include "frontend/onnx/sequences/stretch.h"

#include <math.h>

enum { MOST_COUNTED_STEPS = 1 << 14 };

typedef enum {
    FIXED,     // the same in every step
    COUNTED,   // follows from the step's number
    TAKEN,     // a Gather of a FIXED tensor at a COUNTED index
    STEPWISE,  // depends on a state or a sequence
    ENTANGLED, // STEPWISE, and also reads something COUNTED
} Role;

typedef struct {
    Importer *im;
    const Body *body;
    GHashTable *roles; // name -> Role; FIXED if absent
    Role *node_roles;  // as the body lists them
    GArray *indices;   // int64_t, by step and then by TAKEN node
    int64_t steps;
    int taken; // nodes
} Rolling;

static Role role_of(const Rolling *rolling, const char *name) {
    return GPOINTER_TO_INT(g_hash_table_lookup(rolling->roles, text_or_empty(name)));
}

static void set_role(const Rolling *rolling, const char *name, Role role) {
    g_hash_table_insert(rolling->roles, (char *)text_or_empty(name), GINT_TO_POINTER(role));
}

// Whether a tensor from outside the body is a constant of integers, such as a list of indices.
static bool lists_integers(Importer *im, const char *name) {
    const char *key = scoped(im, name);
    if (!g_hash_table_contains(im->values, key) && !g_hash_table_contains(im->initializers, key))
        return false;
    const Value *value = tensor_value(im, name);
    return !value->node && value_is_integer(value);
}

static Role find_node_role(const Rolling *rolling, const Onnx__NodeProto *node) {
    if (g_strcmp0(node->op_type, "Gather") == 0 && node->n_input == 2 && node->n_output == 1 &&
        role_of(rolling, node->input[0]) == FIXED && role_of(rolling, node->input[1]) == COUNTED)
        return lists_integers(rolling->im, node->input[0]) ? COUNTED : TAKEN;
    g_autoptr(GPtrArray) reads = node_reads(node);
    bool counts = false, steps = false;
    for (guint i = 0; i < reads->len; i++) {
        counts |= role_of(rolling, reads->pdata[i]) == COUNTED;
        steps |= role_of(rolling, reads->pdata[i]) > COUNTED;
    }
    if (steps)
        return counts ? ENTANGLED : STEPWISE;
    return counts ? COUNTED : FIXED;
}

// Weights are often handed from step to step, directly or through Identity nodes.
static bool is_handed_on(const Body *body, int carried) {
    const char *name = body_output(body, carried);
    for (size_t i = body->graph->n_node; i-- > 0;) {
        const Onnx__NodeProto *node = body->graph->node[i];
        if (g_strcmp0(node->op_type, "Identity") == 0 && node->n_input == 1 &&
            node->n_output == 1 && g_str_equal(node->output[0], name))
            name = node->input[0];
    }
    return g_str_equal(name, body_input(body, carried));
}

// A carried integer that starts as a constant is taken for a counter, until it proves to be more.
static void find_roles(const Rolling *rolling) {
    const Body *body = rolling->body;
    if (!body->is_scan)
        set_role(rolling, body->graph->input[STEP_NUMBER_INPUT]->name, COUNTED);
    for (int i = 0; i < body->carried + body->sequence_count; i++) {
        import_charge(rolling->im, (int64_t)body->graph->n_node);
        bool may_count =
            i < body->carried && !body->initial[i]->node && value_is_integer(body->initial[i]);
        if (i >= body->carried || !is_handed_on(body, i))
            set_role(rolling, body_input(body, i), may_count ? COUNTED : STEPWISE);
    }
    for (bool changed = true; changed;) {
        import_charge(rolling->im, (int64_t)(body->graph->n_node * sizeof(Value)));
        for (size_t i = 0; i < body->graph->n_node; i++) {
            const Onnx__NodeProto *node = body->graph->node[i];
            rolling->node_roles[i] = find_node_role(rolling, node);
            for (size_t k = 0; k < node->n_output; k++)
                set_role(rolling, node->output[k], rolling->node_roles[i]);
        }
        changed = false;
        for (int i = 0; i < body->carried; i++)
            if (role_of(rolling, body_input(body, i)) == COUNTED &&
                role_of(rolling, body_output(body, i)) > COUNTED) {
                set_role(rolling, body_input(body, i), STEPWISE);
                changed = true;
            }
    }
}

static bool roles_allow_a_cell(Rolling *rolling) {
    const Body *body = rolling->body;
    for (size_t i = 0; i < body->graph->n_node; i++) {
        if (rolling->node_roles[i] == ENTANGLED)
            return false;
        rolling->taken += rolling->node_roles[i] == TAKEN;
    }
    for (int i = 0; i < body->carried + body->result_count; i++) {
        bool is_stepwise = i >= body->carried || role_of(rolling, body_input(body, i)) == STEPWISE;
        if (is_stepwise && role_of(rolling, body_output(body, i)) <= COUNTED)
            return false;
    }
    return !body->has_condition || role_of(rolling, body->graph->output[0]->name) <= COUNTED;
}

static void import_nodes(const Rolling *rolling, Role role) {
    for (size_t i = 0; i < rolling->body->graph->n_node; i++)
        if (rolling->node_roles[i] == role)
            import_body(rolling->im, &rolling->body->graph->node[i], 1);
}

static void bind_carried(const Rolling *rolling, Role role) {
    const Body *body = rolling->body;
    for (int i = 0; i < body->carried; i++)
        if (role_of(rolling, body_input(body, i)) == role)
            bind_tensor(rolling->im, body_input(body, i), body->outputs[i]);
}

// Returns false if an index is not one constant number.
static bool note_indices(const Rolling *rolling) {
    for (size_t i = 0; i < rolling->body->graph->n_node; i++) {
        if (rolling->node_roles[i] != TAKEN)
            continue;
        const Value *index = tensor_value(rolling->im, rolling->body->graph->node[i]->input[1]);
        if (index->node || value_size(index) != 1 ||
            !(fabs(constant_at(index, 0)) <= MAX_TENSOR_SIZE))
            return false;
        int64_t number = (int64_t)constant_at(index, 0);
        g_array_append_val(rolling->indices, number);
    }
    return true;
}

// Leaves the counters' last values in body->outputs.
static bool count_steps(Rolling *rolling) {
    Importer *im = rolling->im;
    const Body *body = rolling->body;
    for (bool goes_on = true; goes_on && rolling->steps < body->most_steps; rolling->steps++) {
        if (!body->is_scan && rolling->steps == MOST_COUNTED_STEPS)
            refuse(im,
                   "it takes more steps than the limit of %d; export a shorter sequence, and keep "
                   "what it carries with --state",
                   MOST_COUNTED_STEPS);
        import_charge(im, (int64_t)(sizeof(Value) + body->graph->n_node));
        body_start_step(im, body, rolling->steps);
        bind_carried(rolling, COUNTED);
        import_nodes(rolling, COUNTED);
        if (!note_indices(rolling))
            return false;
        goes_on = body_goes_on(im, body);
        for (int i = 0; i < body->carried; i++)
            if (role_of(rolling, body_input(body, i)) == COUNTED)
                body->outputs[i] = tensor_value(im, body_output(body, i));
    }
    return true;
}

// What TAKEN node number `taken` yields in all steps, with the steps as the first axis.
static const Value *taken_sequence(const Rolling *rolling, const Onnx__NodeProto *node, int taken) {
    Importer *im = rolling->im;
    const Value *source = value_true_integers(im, tensor_value(im, node->input[0]));
    const Onnx__AttributeProto *given = find_attribute(node, "axis");
    int axis = checked_axis(im, given ? given->i : 0, source->dims.rank);
    int64_t length = source->dims.sizes[axis];
    int64_t *indices = import_new(im, int64_t, rolling->steps);
    for (int64_t step = 0; step < rolling->steps; step++) {
        int64_t index = g_array_index(rolling->indices, int64_t, step * rolling->taken + taken);
        if (index < -length || index >= length)
            refuse(im, "it takes more steps than %s has; check the input's size",
                   quoted(im, node->input[0]));
        indices[step] = index < 0 ? index + length : index;
    }
    return value_move_axis(im, value_select(im, source, axis, indices, rolling->steps), axis, 0);
}

// Each is bound to its name. Returns false if one cannot be made.
static bool add_stand_in(Importer *im, const char *name, const Value *like, const Value *given,
                         GArray *inputs) {
    StepInput input = {.stand_in = stand_in_like(im, like), .given = given};
    if (!input.stand_in)
        return false;
    bind_tensor(im, name, input.stand_in);
    g_array_append_val(inputs, input);
    return true;
}

// Those of the states come first, in their order.
static bool add_stand_ins(const Rolling *rolling, GArray *inputs) {
    Importer *im = rolling->im;
    const Body *body = rolling->body;
    bool ok = true;
    for (int i = 0; ok && i < body->carried; i++)
        if (role_of(rolling, body_input(body, i)) == STEPWISE)
            ok = add_stand_in(im, body_input(body, i), body->initial[i], body->initial[i], inputs);
    for (int i = 0; ok && i < body->sequence_count; i++)
        ok = add_stand_in(im, body_input(body, body->carried + i),
                          step_of(im, body->sequences[i], 0), body->sequences[i], inputs);
    int taken = 0;
    for (size_t i = 0; ok && i < body->graph->n_node; i++) {
        Onnx__NodeProto *node = body->graph->node[i];
        if (rolling->node_roles[i] != TAKEN)
            continue;
        import_body(im, &node, 1); // for its shape
        ok = add_stand_in(im, node->output[0], tensor_value(im, node->output[0]),
                          taken_sequence(rolling, node, taken++), inputs);
    }
    return ok && inputs->len > 0;
}

static bool import_cell(const Rolling *rolling, GArray *inputs) {
    Importer *im = rolling->im;
    const Body *body = rolling->body;
    if (!add_stand_ins(rolling, inputs))
        return false;
    import_nodes(rolling, STEPWISE);
    int outputs = body->carried + body->result_count, count = 0;
    const Value **results = import_new(im, const Value *, outputs);
    int *places = import_new(im, int, outputs); // of the results among the outputs
    for (int i = 0; i < outputs; i++) {
        if (i < body->carried && role_of(rolling, body_input(body, i)) != STEPWISE)
            continue;
        results[count] = tensor_value(im, body_output(body, i));
        if (i < body->carried && !dims_equal(&results[count]->dims, &body->initial[i]->dims))
            return false;
        if (i < body->carried)
            g_array_index(inputs, StepInput, count).next = results[count];
        places[count++] = i;
    }
    const StepInput *all = (const StepInput *)inputs->data;
    if (!stretch_over_steps(im, all->stand_in->node->id, rolling->steps, all, (int)inputs->len,
                            results, count))
        return false;
    for (int i = 0; i < count; i++)
        body->outputs[places[i]] =
            places[i] < body->carried ? step_of(im, results[i], rolling->steps - 1) : results[i];
    return true;
}

bool body_roll(Importer *im, const Body *body) {
    Rolling rolling = {.im = im,
                       .body = body,
                       .roles = import_own(im, g_hash_table_new(g_str_hash, g_str_equal),
                                           (GDestroyNotify)g_hash_table_unref),
                       .node_roles = import_new(im, Role, (int64_t)body->graph->n_node),
                       .indices = import_own(im, g_array_new(FALSE, FALSE, sizeof(int64_t)),
                                             (GDestroyNotify)g_array_unref)};
    GArray *inputs =
        import_own(im, g_array_new(FALSE, FALSE, sizeof(StepInput)), (GDestroyNotify)g_array_unref);
    find_roles(&rolling);
    if (!roles_allow_a_cell(&rolling))
        return false;
    memcpy(body->outputs, body->initial, body->carried * sizeof *body->outputs);
    body_start_step(im, body, 0);
    bind_carried(&rolling, FIXED);
    import_nodes(&rolling, FIXED);
    return count_steps(&rolling) && rolling.steps > 1 && import_cell(&rolling, inputs);
}
