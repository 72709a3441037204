// Each operand of a product has one scale, and its zero in the middle of its codes. Channels that
// are far larger than others, or that lie far from zero, would leave the rest few codes. Three
// changes that leave the result as it is take care of them:
//   - A channel of the queries is multiplied by what the same channel of the keys is divided by.
//   - The keys lose the middle of their range. That adds one number to all scores of a query,
//     which a softmax ignores.
//   - The values are divided by their range, and the results multiplied by it. If a softmax weighs
//     them, they lose the middle of their range too, since the weights add up to 1.
// The changes are made in front of the gathers that split the heads, where each head has channels
// of its own.
#include "ir/ops/affine.h"
#include "ir/ops/gather.h"
#include "ir/ops/product.h"
#include "ir/ops/softmax.h"
#include "ir/passes/rewrite.h"
#include "ir/quant/transformers/editing.h"
#include "ir/quant/transformers/steps.h"

// No channel is scaled up to the largest by more than this, since one that the samples leave quiet
// may wake up.
enum { MOST_GAIN = 64 };

// A lane is one channel of one row of a product's operand or result: a channel of one head.
// This says which channel of a nearby node, where an affine can stand, holds each lane.
typedef struct {
    Node *node;
    Node *reader; // of an operand's `node`, with the number of that input
    int input;
    int *channels; // [lane]
} LaneHome;

static void lane_home_clear(LaneHome *home) {
    g_free(home->channels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LaneHome, lane_home_clear)

static int count_lanes(Shape shape) {
    return shape.height * shape.channels;
}

// The lanes are the channels of the tensor itself, so all rows share them.
static LaneHome home_in_place(Node *node, Node *reader, int input) {
    LaneHome home = {node, reader, input, g_new(int, count_lanes(node->shape))};
    for (int lane = 0; lane < count_lanes(node->shape); lane++)
        home.channels[lane] = lane % node->shape.channels;
    return home;
}

static LaneHome operand_home(const GPtrArray *lists, Node *product, int k) {
    Node *node = product->inputs[k];
    LaneHome home = home_in_place(node, product, k);
    if (node->op != &gather_operator || !sole_reader(lists, node) || gather_fills(node))
        return home;
    const Gather *gather = node->params;
    int channels = node->inputs[0]->shape.channels;
    for (int x = 1; x < node->shape.width; x++)
        if ((gather->column_offsets[x] - gather->column_offsets[0]) % channels)
            return home;
    for (int lane = 0; lane < count_lanes(node->shape); lane++) {
        int64_t source =
            gather_source(gather, lane / node->shape.channels, 0, lane % node->shape.channels);
        home.channels[lane] = (int)(source % channels);
    }
    return (LaneHome){node->inputs[0], node, 0, home.channels};
}

// Behind the gather that merges the heads, if that gives each lane one channel.
static LaneHome result_home(const GPtrArray *lists, Node *product) {
    Node *merged = sole_reader(lists, product);
    Shape shape = product->shape;
    LaneHome home = home_in_place(product, NULL, 0);
    if (!is_plain(merged, &gather_operator) || gather_fills(merged) ||
        merged->shape.channels != count_lanes(shape))
        return home;
    g_autofree int *channels = g_new0(int, count_lanes(shape));
    g_autofree int *lanes = g_new(int, count_lanes(shape));
    for (int64_t pixel = 0; pixel < shape_pixels(merged->shape); pixel++)
        for (int c = 0; c < merged->shape.channels; c++) {
            int64_t source = gather_source(merged->params, (int)(pixel / merged->shape.width),
                                           (int)(pixel % merged->shape.width), c);
            int row = (int)(source / shape.channels / shape.width);
            int lane = row * shape.channels + (int)(source % shape.channels);
            if (pixel ? lanes[c] != lane : channels[lane] > 0)
                return home;
            lanes[c] = lane;
            channels[lane] = c + 1;
        }
    for (int lane = 0; lane < count_lanes(shape); lane++)
        home.channels[lane] = channels[lane] - 1;
    home.node = merged;
    return home;
}

// Lanes that share a channel of a home must be treated alike. They form a union-find set.
static int find_group(int *groups, int lane) {
    while (groups[lane] != lane)
        lane = groups[lane] = groups[groups[lane]];
    return lane;
}

// [lane]: the first lane of its group.
static int *group_lanes(const LaneHome *homes[2], int lanes) {
    int *groups = g_new(int, lanes);
    for (int lane = 0; lane < lanes; lane++)
        groups[lane] = lane;
    for (int k = 0; k < 2; k++) {
        g_autofree int *last_lanes = g_new0(int, homes[k]->node->shape.channels); // plus 1
        for (int lane = 0; lane < lanes; lane++) {
            int *last = &last_lanes[homes[k]->channels[lane]];
            if (*last)
                groups[find_group(groups, lane)] = find_group(groups, *last - 1);
            *last = lane + 1;
        }
    }
    for (int lane = 0; lane < lanes; lane++)
        groups[lane] = find_group(groups, lane);
    return groups;
}

// What the samples show of an operand, by group of lanes.
typedef struct {
    double centre; // what is taken off
    double reach;  // the largest distance from there
} Spread;

static Spread *measure_groups(const Survey *survey, const LaneHome *home, const int *groups,
                              int lanes, bool may_shift) {
    g_autofree Range *seen = g_new(Range, lanes);
    for (int lane = 0; lane < lanes; lane++)
        seen[lane] = EMPTY_RANGE;
    for (int lane = 0; lane < lanes; lane++)
        seen[groups[lane]] = range_join(
            seen[groups[lane]], survey->channels[home->node->id][home->channels[lane]].seen);
    Spread *spreads = g_new(Spread, lanes);
    double largest = 0;
    for (int lane = 0; lane < lanes; lane++) {
        Range range = seen[groups[lane]];
        double centre = may_shift ? (range.low + range.high) / 2 : 0;
        spreads[lane] = (Spread){centre, fmax(range.high - centre, centre - range.low)};
        largest = fmax(largest, spreads[lane].reach);
    }
    for (int lane = 0; lane < lanes; lane++)
        if (largest > 0 && isfinite(largest))
            spreads[lane].reach = fmax(spreads[lane].reach, largest / MOST_GAIN);
        else
            spreads[lane] = (Spread){0, 1};
    return spreads;
}

// The affine gives zeros for the channels that hold no lane.
static const Affine *insert_before(Graph *graph, const LaneHome *home) {
    Node *copy = append_copy(graph, home->node, "balanced");
    home->reader->inputs[home->input] = copy;
    const Affine *affine = copy->params;
    memset(affine->gain, 0, copy->shape.channels * sizeof *affine->gain);
    return affine;
}

static void set_lane(const Affine *affine, const LaneHome *home, int lane, double gain,
                     double bias) {
    affine->gain[home->channels[lane]] = (float)gain;
    affine->bias[home->channels[lane]] = (float)bias;
}

// Whether only a softmax reads the scores, after sums with masks and the like.
static bool ends_in_softmax(const GPtrArray *lists, const Node *scores) {
    const Node *reader = sole_reader(lists, scores);
    if (!reader || reader->op == &softmax_operator)
        return reader;
    bool shifts_alike = moves_whole_pixels(reader);
    if (is_plain(reader, &affine_operator))
        shifts_alike = all_equal(((const Affine *)reader->params)->gain, reader->shape.channels);
    if (is_combination(reader, COMBINE_ADD)) {
        const Term *terms = ((const Elementwise *)reader->params)->terms;
        shifts_alike = all_equal(terms[reader->inputs[1] == scores].gain, reader->shape.channels);
    }
    return shifts_alike && ends_in_softmax(lists, reader);
}

static void balance_keys(Graph *graph, const GPtrArray *lists, const Survey *survey, Node *node) {
    int lanes = count_lanes(node->inputs[0]->shape);
    g_auto(LaneHome) queries = operand_home(lists, node, 0);
    g_auto(LaneHome) keys = operand_home(lists, node, 1);
    g_autofree int *groups = group_lanes((const LaneHome *[]){&queries, &keys}, lanes);
    bool may_shift = is_plain(node, &product_operator) && ends_in_softmax(lists, node);
    g_autofree Spread *of_queries = measure_groups(survey, &queries, groups, lanes, false);
    g_autofree Spread *of_keys = measure_groups(survey, &keys, groups, lanes, may_shift);
    const Affine *first = insert_before(graph, &queries);
    const Affine *second = insert_before(graph, &keys);
    for (int lane = 0; lane < lanes; lane++) {
        double gain = sqrt(of_queries[lane].reach / of_keys[lane].reach);
        set_lane(first, &queries, lane, 1 / gain, 0);
        set_lane(second, &keys, lane, gain, -gain * of_keys[lane].centre);
    }
}

// Its readers get the affine in its place.
static const Affine *insert_after(Graph *graph, Node *node) {
    become_copy(node, append_contents(graph, node, "balanced"));
    return node->params;
}

static void balance_values(Graph *graph, const GPtrArray *lists, const Survey *survey, Node *node) {
    const MatrixProduct *product = node->params;
    const Node *weights = node->inputs[0];
    int lanes = count_lanes(node->shape);
    g_auto(LaneHome) values = operand_home(lists, node, 1);
    g_auto(LaneHome) results = result_home(lists, node);
    g_autofree int *groups = group_lanes((const LaneHome *[]){&values, &results}, lanes);
    bool may_shift =
        weights->op == &softmax_operator && !((const Softmax *)weights->params)->logarithm;
    g_autofree Spread *spreads = measure_groups(survey, &values, groups, lanes, may_shift);
    const Affine *before = insert_before(graph, &values);
    const Affine *after = insert_after(graph, results.node);
    for (int lane = 0; lane < lanes; lane++) {
        Spread spread = spreads[lane];
        set_lane(before, &values, lane, 1 / spread.reach, -spread.centre / spread.reach);
        set_lane(after, &results, lane, spread.reach, spread.centre * product->gain);
    }
}

// From the last to the first, so that each product still finds its operands as they were surveyed.
void balance_operands(Graph *graph, const Survey *survey) {
    g_autoptr(GPtrArray) lists = graph_list_readers(graph);
    for (guint id = lists->len; id-- > 0;) {
        Node *node = graph_node(graph, id);
        if (node->op != &product_operator)
            continue;
        if (((const MatrixProduct *)node->params)->is_transposed)
            balance_keys(graph, lists, survey, node);
        else if (is_plain(node, &product_operator))
            balance_values(graph, lists, survey, node);
    }
}
