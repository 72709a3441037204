// Finds a layout for the tasks on an engine. docs/shared-compiler.md describes the search.
#pragma once

#include "export/shared/planning/layout.h"

// Tensors of up to `stay_share` of the scratch memory stay on chip where there is room.
Layout *layout_new(const TaskList *list, const SharedEngine *engine, Banking banking,
                   double stay_share);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)
