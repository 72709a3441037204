// What tasks need of an engine, whatever its size.
#pragma once

#include "export/shared/lowering/tasks.h"
#include "export/shared/stage.h"

// An engine with the streams, the widths and the features that the tasks need. The members that
// size its array and memories are zero, but for word_bytes and table_entries.
SharedEngine bare_engine(const SharedRequest *request, const TaskList *list);

// Fails with what the engine lacks for the first task that it cannot run.
bool engine_check_needs(const SharedEngine *engine, const TaskList *list, GError **error);
