// Lowers the nodes of a shared stage to tasks.
#pragma once

#include "export/shared/lowering/tasks.h"
#include "export/shared/stage.h"

// Keeps what lowerings of the same graph have in common.
GPtrArray *lowering_memo_new(const Graph *graph);

TaskList *lower_request(const SharedRequest *request, int word_bytes, GPtrArray *memo);
