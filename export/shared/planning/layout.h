// How the tasks share the scratch memory: which tensors stay on chip, which tasks are fused by
// rows, and where everything lies.
#pragma once

#include "export/shared/planning/rounds.h"
#include "export/shared/planning/work.h"

typedef struct {
    GroupRing ring;
    int64_t address; // in each bank
} PlacedRing;

// The tasks from first_task up to end_task.
typedef struct {
    int first_task, end_task;
    // 0 for a single task that goes from DRAM to DRAM in rectangles: a copy, or one whose rows are
    // too large.
    int rounds;
    GArray *rings; // PlacedRing
    // Without rounds: the words of each bank that the rectangles pass through.
    int64_t room_address, room_words;
} Group;

typedef struct {
    Banking banking;
    bool *may_stay; // by tensor, as in rounds_set_group
    GArray *groups; // Group
    double cycles;  // an estimate, good for comparing layouts
    // The scratch memory has these three, in this order. All count words of one bank.
    int tensor_words, pad_words, broadcast_words;
} Layout;
