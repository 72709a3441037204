// Exporters spell the arithmetic in many ways, so it is recognised by trying it on every index.
#include "frontend/onnx/ops/tables/index_wrapping.h"

#include "ir/ops/affine.h"
#include "ir/ops/elementwise.h"
#include "ir/ops/lookup.h"
#include "ir/passes/rewrite.h"

enum { MOST_NODES = 32, MOST_OPERANDS = 2 };

// Element-wise nodes that compute a function of one tensor, from the last to the first. The final
// entry is that tensor.
typedef struct {
    Node *nodes[MOST_NODES + MOST_OPERANDS];
    int count;
} Chain;

static bool treats_elements_alike(const Node *node) {
    int channels = node->shape.channels;
    if (!finish_is_uniform(node))
        return false;
    if (node->op == &affine_operator) {
        const Affine *affine = node->params;
        return all_equal(affine->gain, channels) && all_equal(affine->bias, channels);
    }
    if (node->op != &elementwise_operator)
        return node->op == &lookup_operator;
    const Term *terms = ((const Elementwise *)node->params)->terms;
    return all_equal(terms[0].gain, channels) && all_equal(terms[0].bias, channels) &&
           all_equal(terms[1].gain, channels) && all_equal(terms[1].bias, channels);
}

static int place_in(const Chain *chain, const Node *node) {
    int place = 0;
    while (place < chain->count && chain->nodes[place] != node)
        place++;
    return place;
}

static void insert(Chain *chain, Node *node) {
    if (place_in(chain, node) < chain->count)
        return;
    int place = chain->count++;
    for (; place > 0 && chain->nodes[place - 1]->id < node->id; place--)
        chain->nodes[place] = chain->nodes[place - 1];
    chain->nodes[place] = node;
}

// Goes back from a node with two operands to where their branches meet.
static bool find_chain(Node *last, Chain *chain) {
    insert(chain, last);
    bool has_forked = false;
    for (int next = 0; !has_forked || next < chain->count - 1; next++) {
        const Node *node = chain->nodes[next];
        if (chain->count > MOST_NODES || !treats_elements_alike(node))
            return false;
        has_forked |= node->input_count > 1;
        for (int k = 0; k < node->input_count; k++)
            insert(chain, node->inputs[k]);
    }
    return true;
}

static bool keeps_rows(Importer *im, const Chain *chain, int rows) {
    int count = 2 * rows;
    float *values[G_N_ELEMENTS(chain->nodes)];
    for (int place = 0; place < chain->count; place++)
        values[place] = import_new(im, float, count);
    for (int i = 0; i < count; i++)
        values[chain->count - 1][i] = (float)(i - rows);
    for (int place = chain->count - 2; place >= 0; place--) {
        Node trial = *chain->nodes[place];
        trial.shape = (Shape){1, count, 1};
        const float *operands[MOST_OPERANDS];
        for (int k = 0; k < trial.input_count; k++)
            operands[k] = values[place_in(chain, trial.inputs[k])];
        trial.op->evaluate(&trial, NULL, operands, values[place]);
        finish_result(&trial, values[place]);
    }
    for (int i = 0; i < count; i++)
        if (values[0][i] != (float)(i - rows) && values[0][i] != (float)(i % rows))
            return false;
    return true;
}

const Value *without_index_wrapping(Importer *im, const Value *indices, int rows) {
    Chain chain = {0};
    if (!find_chain(indices->node, &chain) || !keeps_rows(im, &chain, rows))
        return indices;
    Value *plain = value_copy(im, indices);
    plain->node = chain.nodes[chain.count - 1];
    return plain;
}
