#include "frontend/data/score.h"

#include "frontend/data/image_layout.h"
#include "ir/ops/argmax.h"

#include <math.h>

bool port_holds_classes(const Port *output) {
    return output->type == TYPE_INT64 || output->type == TYPE_INT32 ||
           output->node->op == &argmax_operator;
}

int64_t best_class(const Port *output, const float *values) {
    if (port_holds_classes(output))
        return llrintf(values[0]);
    int64_t best = 0;
    for (int64_t i = 1, size = shape_size(output->node->shape); i < size; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

static bool is_one_hot(const float *rows, int64_t count, int64_t size) {
    for (int64_t row = 0; row < count; row++) {
        int64_t ones = 0, zeros = 0;
        for (int64_t i = row * size; i < (row + 1) * size; i++) {
            ones += rows[i] == 1;
            zeros += rows[i] == 0;
        }
        if (ones != 1 || zeros != size - 1)
            return false;
    }
    return true;
}

bool labels_decode(const Array *array, const Port *output, int64_t samples, int offset,
                   Labels *labels, GError **error) {
    Shape shape = output->node->shape;
    int64_t count = array_size(array), size = shape_size(shape);
    bool is_class = port_holds_classes(output);
    g_autofree float *values = g_new(float, count);
    array_read(array, 0, count, values);
    if (!is_class && size > 1 && count == samples * size && is_one_hot(values, samples, size)) {
        for (int64_t i = 0; i < samples; i++)
            values[i] = (float)best_class(output, values + i * size);
        count = samples;
    }
    bool per_pixel = count == samples * (is_class ? size : shape_pixels(shape));
    if (!per_pixel && (count != samples || is_class))
        return fail(error, "there are %" G_GINT64_FORMAT " labels for %" G_GINT64_FORMAT " samples",
                    count, samples);
    int64_t classes = is_class ? G_MAXINT32 : size / (count / samples);
    if (classes == 1)
        return fail(error, "output '%s' is one score, not one per class, so it has no top-1",
                    output->name);
    for (int64_t i = 0; i < count; i++)
        if (!(values[i] >= 0 && values[i] == floorf(values[i]) && values[i] + offset < classes))
            return fail(error,
                        "label %" G_GINT64_FORMAT " is %g, but the labels of '%s' are the whole "
                        "numbers from 0 to %" G_GINT64_FORMAT,
                        i + 1, values[i], output->name, classes - 1 - offset);
    *labels = (Labels){count / samples, g_new(int64_t, count)};
    for (int64_t i = 0; i < count; i++)
        labels->classes[i] = (int64_t)values[i] + offset;
    return true;
}

// How many classes come before `label`.
static int64_t rank_of(const float *scores, int64_t classes, int64_t label) {
    int64_t rank = 0;
    for (int64_t i = 0; i < classes; i++)
        rank += !(scores[i] <= scores[label]) || (scores[i] == scores[label] && i < label);
    return rank;
}

double labels_score(const Labels *labels, const Port *output, const float *values, int64_t samples,
                    int top_n) {
    int64_t size = shape_size(output->node->shape), classes = size / labels->per_sample, hits = 0;
    bool by_pixel = labels->per_sample > 1 && classes > 1;
    g_autofree float *scores = g_new(float, size);
    const int64_t *label = labels->classes;
    for (int64_t sample = 0; sample < samples; sample++) {
        for (int64_t i = 0; i < size; i++)
            scores[by_pixel ? port_node_position(output, i) : i] = values[sample * size + i];
        for (int64_t place = 0; place < labels->per_sample; place++, label++)
            hits += classes == 1 ? llrintf(scores[place]) == *label
                                 : rank_of(scores + place * classes, classes, *label) < top_n;
    }
    return 100.0 * (double)hits / (double)(samples * labels->per_sample);
}
