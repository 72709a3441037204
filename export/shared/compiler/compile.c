#include "export/shared/compiler/compile.h"

#include "export/shared/compiler/groups.h"
#include "export/shared/planning/packing.h"

// By region: the groups that use it first and last. Its size is 0 if none does.
typedef struct {
    const TaskList *list;
    Lodger *lodgers;
    int group;
} RegionUses;

static void note_use(RegionUses *uses, Home home) {
    if (home.region == NONE || list_region(uses->list, home.region)->kind != REGION_WORK)
        return;
    Lodger *lodger = &uses->lodgers[home.region];
    if (!lodger->size)
        lodger->first = uses->group;
    int64_t bytes = list_region(uses->list, home.region)->bytes;
    lodger->size = ceil_div(bytes, DRAM_LINE_BYTES) * DRAM_LINE_BYTES;
    lodger->last = uses->group;
}

static void note_parts(RegionUses *uses, const GArray *parts) {
    for (guint i = 0; i < parts->len; i++)
        note_use(uses, list_tensor(uses->list, g_array_index(parts, int, i))->home);
}

static void note_task(RegionUses *uses, const Task *task, bool moves_all_parts) {
    note_use(uses, task->source);
    note_use(uses, task->destination);
    note_use(uses, task->broadcast);
    note_use(uses, task->second_operand);
    if (!moves_all_parts)
        return;
    for (int k = 0; k < task->read_count; k++)
        note_use(uses, list_tensor(uses->list, task->reads[k].part)->home);
    if (task->kind == TASK_COMPUTE)
        note_use(uses, list_tensor(uses->list, task->output_part)->home);
}

// Sets the addresses of the work regions, which share the DRAM in time, and returns their room.
static int64_t place_work(const TaskList *list, const Layout *layout, int64_t *addresses) {
    int count = (int)list->regions->len;
    g_autofree Lodger *lodgers = g_new0(Lodger, count + 1);
    g_autoptr(Rounds) rounds = rounds_new(list);
    RegionUses uses = {list, lodgers, 0};
    for (; uses.group < (int)layout->groups->len; uses.group++) {
        const Group *group = &g_array_index(layout->groups, Group, uses.group);
        for (int i = group->first_task; i < group->end_task; i++)
            note_task(&uses, list_task(list, i), group->rounds == 0);
        if (group->rounds == 0)
            continue;
        rounds_set_group(rounds, layout->may_stay, group->first_task, group->end_task);
        note_parts(&uses, rounds->loads);
        note_parts(&uses, rounds->stores);
    }
    int used = 0;
    for (int i = 0; i < count; i++) {
        lodgers[i].address = &addresses[i];
        if (lodgers[i].size)
            lodgers[used++] = lodgers[i];
    }
    return pack_lodgers(lodgers, used);
}

Program *compile_program(const TaskList *list, const SharedEngine *engine, const Layout *layout,
                         Blob *blob, int64_t *dram_bytes) {
    int64_t *addresses = g_new0(int64_t, list->regions->len + 1);
    int64_t work_bytes = place_work(list, layout, addresses);
    Emitter *emitter = emitter_new(list, engine, layout, blob, addresses, work_bytes);
    for (guint i = 0; i < layout->groups->len; i++) {
        const Group *group = &g_array_index(layout->groups, Group, i);
        if (group->rounds)
            emit_strips(emitter, group);
        else if (list_task(list, group->first_task)->is_embedding)
            emit_embedding(emitter, group);
        else if (list_task(list, group->first_task)->kind == TASK_COPY)
            emit_copy(emitter, group);
        else
            emit_rectangles(emitter, group);
    }
    return emitter_finish(emitter, dram_bytes);
}
