// A mask hides a key by adding -10,000, -1e9 or the least float to its score. Codes for such
// numbers would leave none for the real scores. Any number does as well that puts a hidden score
// clearly below all others, so the huge ones are replaced by such a penalty, wherever the mask is
// made.
#include "ir/finish.h"
#include "ir/ops/affine.h"
#include "ir/ops/constant.h"
#include "ir/ops/gather.h"
#include "ir/ops/input.h"
#include "ir/ops/lookup.h"
#include "ir/ops/operator.h"
#include "ir/ops/product.h"
#include "ir/ops/softmax.h"
#include "ir/quant/constants/lookup_value.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

// Numbers from this size on hide a score. From the second on they swallow it in a float, so that a
// query whose keys are all hidden weighs them alike.
static const double least_mask = 1000;
static const double swallowing_mask = 1e8;

// How far a hidden score must lie below the others for its power to round to 0.
enum { CLEARANCE = 16 };

// What each node has to do with masks.
typedef struct {
    bool has_scores;      // it is computed element by element from the result of a product
    bool is_learnt;       // layers with weights come before it
    bool ends_in_softmax; // nothing reads it but sums and choices that end in attention's softmax
    double size;          // of the largest mask in it, or 0
} MaskRole;

typedef struct {
    Graph *graph;
    MaskRole *roles; // by node id
    Range scores;    // that the samples gave, and room for others
    double penalty;
} MaskWork;

static bool is_elementary(const Node *node) {
    return node->op == &affine_operator || node->op == &elementwise_operator ||
           node->op == &lookup_operator || node_traits(node).moves;
}

// Whether a huge input gives a huge result, and its size does not matter.
static bool passes_masks(const Node *node) {
    if (node->op == &elementwise_operator || node->op == &affine_operator)
        return !node->quantizer && node->low < -least_mask;
    return node_traits(node).moves;
}

static void find_roles(const MaskWork *work) {
    const Graph *graph = work->graph;
    MaskRole *roles = work->roles;
    for (guint id = 0; id < graph->nodes->len; id++) {
        const Node *node = graph_node(graph, id);
        roles[id].has_scores = node->op == &product_operator;
        roles[id].is_learnt = node->input_count > 0 && !is_elementary(node);
        for (int k = 0; is_elementary(node) && k < node->input_count; k++) {
            roles[id].has_scores |= roles[node->inputs[k]->id].has_scores;
            roles[id].is_learnt |= roles[node->inputs[k]->id].is_learnt;
        }
    }
    g_autoptr(GPtrArray) lists = graph_list_readers(graph);
    for (guint id = graph->nodes->len; id-- > 0;) {
        const GPtrArray *readers = lists->pdata[id];
        bool ends = readers->len > 0;
        for (guint i = 0; ends && i < readers->len; i++) {
            const Node *reader = readers->pdata[i];
            if (is_plain(reader, &softmax_operator))
                ends = roles[id].has_scores && !((const Softmax *)reader->params)->logarithm;
            else
                ends = reader && passes_masks(reader) && roles[reader->id].ends_in_softmax;
        }
        roles[id].ends_in_softmax = ends;
    }
}

// Numbers of a node that may hold masks: `gains` (which may be NULL) for `operand`, and `biases`.
typedef struct {
    float *gains, *biases;
    int64_t count;
    const Node *operand;
} MaskNumbers;

// Returns how many there are; at most two.
static int list_numbers(const Node *node, MaskNumbers *numbers) {
    int channels = node->shape.channels;
    if (node->op == &elementwise_operator) {
        const Term *terms = ((const Elementwise *)node->params)->terms;
        for (int k = 0; k < 2; k++)
            numbers[k] = (MaskNumbers){terms[k].gain, terms[k].bias, channels, node->inputs[k]};
        return 2;
    }
    if (node->op == &affine_operator) {
        const Affine *affine = node->params;
        *numbers = (MaskNumbers){affine->gain, affine->bias, channels, node->inputs[0]};
    } else if (node->op == &constant_operator) {
        *numbers =
            (MaskNumbers){NULL, ((Constant *)node->params)->values, shape_size(node->shape), NULL};
    } else if (node->op == &gather_operator) {
        *numbers = (MaskNumbers){NULL, &((Gather *)node->params)->fill, 1, NULL};
    } else {
        return 0;
    }
    return 1;
}

// A huge gain makes a mask of the 0 and 1 of an input. One for scores is no mask, but a
// temperature.
static bool has_mask_gain(const MaskWork *work, MaskNumbers numbers, int64_t i) {
    return numbers.gains && fabsf(numbers.gains[i]) >= least_mask &&
           !work->roles[numbers.operand->id].is_learnt;
}

// Of the largest mask that the node itself brings in, or 0.
static double own_mask_size(const MaskWork *work, const Node *node) {
    double size = 0;
    if (node->op == &lookup_operator && !work->roles[node->id].is_learnt)
        size = -fmin(lookup_value(node, 0), lookup_value(node, 1));
    MaskNumbers numbers[2];
    for (int k = 0, count = list_numbers(node, numbers); k < count; k++)
        for (int64_t i = 0; i < numbers[k].count; i++) {
            size = fmax(size, -numbers[k].biases[i]);
            if (has_mask_gain(work, numbers[k], i))
                size = fmax(size, fabsf(numbers[k].gains[i]));
        }
    return size >= least_mask ? size : 0;
}

static void tame_numbers(const MaskWork *work, MaskNumbers numbers) {
    for (int64_t i = 0; i < numbers.count; i++) {
        double bias = numbers.biases[i];
        double least = -work->penalty;
        if (has_mask_gain(work, numbers, i)) {
            double factor = work->penalty / fabsf(numbers.gains[i]);
            numbers.gains[i] = (float)copysign(work->penalty, numbers.gains[i]);
            // The bias may hold a second mask beside the part that goes with the gain.
            if (fabs(bias) >= least_mask)
                numbers.biases[i] = (float)fmax(bias * factor, 2 * least);
        } else if (bias <= -least_mask) {
            numbers.biases[i] = (float)least;
        }
    }
}

// Whether the node makes a mask as a multiple of a clipped tensor, which has fused into one clamp.
static bool clips_to_mask(const MaskWork *work, const Node *node) {
    bool clips =
        isfinite(node->low) && node->low <= -least_mask && !work->roles[node->id].is_learnt;
    for (int k = 0; k < node->input_count; k++)
        clips &= !work->roles[node->inputs[k]->id].size;
    return clips;
}

static void scale_numbers(MaskNumbers numbers, double factor) {
    for (int64_t i = 0; i < numbers.count; i++) {
        numbers.gains[i] = (float)(numbers.gains[i] * factor);
        numbers.biases[i] = (float)(numbers.biases[i] * factor);
    }
}

static void shrink_masks(const MaskWork *work, Node *node) {
    MaskNumbers numbers[2];
    int count = list_numbers(node, numbers);
    if (count == 0 || !clips_to_mask(work, node)) {
        for (int k = 0; k < count; k++)
            tame_numbers(work, numbers[k]);
        return;
    }
    double factor = work->penalty / -node->low;
    bool is_one_factor_enough = count == 2 && ((Elementwise *)node->params)->combine == COMBINE_MUL;
    for (int k = 0; k < (is_one_factor_enough ? 1 : count); k++)
        scale_numbers(numbers[k], factor);
    node->low = (float)-work->penalty;
    node->high = (float)(node->high * factor);
}

// An input that holds the huge numbers itself gets a clamp, at which the host then saturates them.
static void clamp_input(const MaskWork *work, Node *input, Range seen) {
    Node *clamped = append_copy(work->graph, input, "clamped");
    clamped->low = (float)-work->penalty;
    clamped->high = (float)fmax(2 * seen.high, work->penalty / 4);
    clamped->needs =
        (FormatNeeds){.least_bits = MAX_BITS, .shares_scale = true, .low = clamped->low};
    input->needs = clamped->needs;
    for (int id = 0; id < clamped->id; id++) {
        Node *node = graph_node(work->graph, id);
        for (int k = 0; k < node->input_count; k++)
            if (node->inputs[k] == input)
                node->inputs[k] = clamped;
    }
}

// Samples may never hide some keys, or never show them, so each channel gets codes for both.
static void tame_node(const MaskWork *work, Node *node) {
    const MaskRole *role = &work->roles[node->id];
    shrink_masks(work, node);
    if (node_traits(node).moves)
        return;
    node->needs =
        (FormatNeeds){.least_bits = MAX_BITS, .shares_scale = true, .low = (float)-work->penalty};
    if (node->op == &lookup_operator)
        node->low = fmaxf(node->low, node->needs.low);
    if (role->has_scores) {
        node->needs.low = (float)(work->scores.low - CLEARANCE);
        if (role->size >= swallowing_mask && is_combination(node, COMBINE_ADD))
            node->low = node->needs.low;
        else
            node->needs.low = (float)(work->scores.low - work->penalty);
    }
}

// The same for the 0 and 1 that a mask is made from.
static void cover_flags(const MaskWork *work) {
    g_autofree bool *makes_mask = g_new0(bool, work->graph->nodes->len);
    for (guint id = work->graph->nodes->len; id-- > 0;) {
        Node *node = graph_node(work->graph, id);
        const MaskRole *role = &work->roles[id];
        if (makes_mask[id] && !role->size && !role->is_learnt && !node_traits(node).moves)
            node->needs = (FormatNeeds){.shares_scale = true, .high = 1};
        for (int k = 0; (role->size || makes_mask[id]) && !role->is_learnt && k < node->input_count;
             k++)
            makes_mask[node->inputs[k]->id] = true;
        for (int k = 0; role->size && role->has_scores && k < node->input_count; k++)
            makes_mask[node->inputs[k]->id] |= node->inputs[k]->op != &constant_operator;
    }
}

// The scores before any mask: the operands that masks are first combined with.
static void measure_scores(MaskWork *work, const Survey *survey) {
    Range seen = {0, 0};
    for (guint id = 0; id < survey->count; id++) {
        const MaskRole *role = &work->roles[id];
        if (role->has_scores && role->ends_in_softmax && !role->size)
            seen = range_join(seen, survey_range(survey, graph_node(work->graph, id)));
    }
    double room = range_width(seen) / 2;
    work->scores = (Range){seen.low - room, seen.high + room};
    work->penalty = range_width(work->scores) + CLEARANCE;
}

// Returns whether there are any. Without `survey`, each input that could hold one counts.
static bool find_masks(const MaskWork *work, const Survey *survey) {
    bool has_masks = false;
    for (guint id = 0; id < work->graph->nodes->len; id++) {
        const Node *node = graph_node(work->graph, id);
        MaskRole *role = &work->roles[id];
        if (!role->ends_in_softmax)
            continue;
        role->size = own_mask_size(work, node);
        if (node->op == &input_operator) {
            double depth = survey ? -survey_range(survey, node).low : least_mask;
            role->size = depth >= least_mask ? depth : 0;
        }
        for (int k = 0; passes_masks(node) && k < node->input_count; k++)
            role->size = fmax(role->size, work->roles[node->inputs[k]->id].size);
        has_masks |= role->size > 0;
    }
    return has_masks;
}

static bool check_no_infinity_is_left(const MaskWork *work, GError **error) {
    for (guint id = 0; id < work->graph->nodes->len; id++) {
        const Node *node = graph_node(work->graph, id);
        double ratio = own_mask_size(work, node) / -HIDDEN_SCORE; // gains may have been fused in
        if (!work->roles[id].ends_in_softmax && ratio > 1e-3 && ratio < 1e3)
            return fail(error,
                        "'%s' holds minus infinity, which fixed point has only in masks of "
                        "attention's scores; use a number a little below the others instead",
                        node->name);
    }
    return true;
}

bool tame_masks(Graph *graph, const Samples *samples, GError **error) {
    guint count = graph->nodes->len;
    g_autofree MaskRole *roles = g_new0(MaskRole, count);
    MaskWork work = {.graph = graph, .roles = roles};
    find_roles(&work);
    if (!check_no_infinity_is_left(&work, error))
        return false;
    g_autoptr(Survey) survey = find_masks(&work, NULL) ? survey_new(graph, samples) : NULL;
    if (!survey || !find_masks(&work, survey))
        return true;
    measure_scores(&work, survey);
    cover_flags(&work);
    for (guint id = 0; id < count; id++)
        if (roles[id].size && graph_node(graph, id)->op != &input_operator)
            tame_node(&work, graph_node(graph, id));
    for (guint i = 0; i < graph->inputs->len; i++) {
        Node *input = graph_input(graph, i)->node;
        if (roles[input->id].size)
            clamp_input(&work, input, survey_range(survey, input));
    }
    return true;
}
