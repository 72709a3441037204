#include "ir/quant/rehearsal.h"

enum { MOST_GROUPS = 32, FITTED = REHEARSAL_GROUP - 1 };

typedef struct {
    Samples base;
    const Samples *all;
    int64_t groups;
    bool is_held_out;
} Part;

static bool read_sample(const Samples *samples, int64_t sample, int port, float *values,
                        GError **error) {
    const Part *part = (const Part *)samples;
    int64_t group = part->is_held_out ? sample : sample / FITTED;
    // Which member is held out changes irregularly, since classes often come in turn.
    int64_t held_out = (int64_t)((double)(group + 1) * G_PI * G_PI);
    int64_t member = (held_out + (part->is_held_out ? 0 : 1 + sample % FITTED)) % REHEARSAL_GROUP;
    int64_t place = group * REHEARSAL_GROUP + member, places = part->groups * REHEARSAL_GROUP;
    return part->all->read(part->all, place * part->all->count / places, port, values, error);
}

static void free_part(Samples *samples) {
    g_free(samples);
}

static Samples *part_new(const Samples *all, bool is_held_out) {
    int64_t groups = MIN(all->count / REHEARSAL_GROUP, MOST_GROUPS);
    Part *part = g_new(Part, 1);
    *part = (Part){
        {groups * (is_held_out ? 1 : FITTED), read_sample, free_part}, all, groups, is_held_out};
    return &part->base;
}

Samples *rehearsal_samples_to_fit(const Samples *samples) {
    return part_new(samples, false);
}

Samples *rehearsal_samples_to_measure(const Samples *samples) {
    return part_new(samples, true);
}
