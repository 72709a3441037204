// A group is a run of tasks that are fused by rows. It goes through its tensors from top to bottom
// in rounds. In each round every task does a strip of rows, so a tensor that is not kept whole
// needs only a ring of the rows that are in use.
#pragma once

#include "export/shared/planning/skew.h"

enum { MOST_GROUP_TASKS = 12 };

// What a group holds of an outermost tensor.
typedef struct {
    int tensor;
    int first_chunk, end_chunk; // those of its parts that the group uses
    bool is_kept;               // it is whole, and lives on before or after the group
    bool meets_dram;            // a part is loaded or stored
    int rows;                   // set by rounds_size_rings
} GroupRing;

typedef struct {
    const TaskList *list;
    int first_task, end_task;
    GArray *rings;  // GroupRing
    GArray *loads;  // int: the parts that come from DRAM
    GArray *stores; // int: those that go there

    // The rows that are done after a round. Tasks count from first_task.
    int task_rows[MOST_GROUP_TASKS];
    int *part_rows; // by tensor; valid for the loads and for the tasks' outputs
} Rounds;

Rounds *rounds_new(const TaskList *list);
void rounds_free(Rounds *rounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rounds, rounds_free)

// `may_stay` tells for each outermost tensor whether it is kept on chip between groups.
void rounds_set_group(Rounds *rounds, const bool *may_stay, int first_task, int end_task);

// Sets task_rows and part_rows to what is done after `done` of `count` rounds.
void rounds_advance(Rounds *rounds, int done, int count);

// Sets the rows of the rings. Those that meet DRAM get room for the next round too, so that it can
// be moved during this one.
void rounds_size_rings(Rounds *rounds, int count);

GroupRing *rounds_ring(const Rounds *rounds, int tensor);

// Words in each bank.
int64_t ring_words(const TaskList *list, Banking banking, const GroupRing *ring);

// The ring that has all of an outermost tensor.
GroupRing whole_ring(const TaskList *list, int tensor);
