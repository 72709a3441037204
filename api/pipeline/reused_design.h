// --reuse: an existing design decides the hardware.
#pragma once

#include "api/options/options.h"
#include "export/folder/stored/stored_design.h"

typedef struct ReusedDesign ReusedDesign;

// Opens the folder that the options name, and lays its hardware over `design`, which then points
// into the result. Refuses options that ask for other hardware.
ReusedDesign *reused_design_open(const Options *options, DesignOptions *design, GError **error);
void reused_design_free(ReusedDesign *reused);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReusedDesign, reused_design_free)

// Fails unless the new design has the very same RTL.
bool reused_design_check_build(const ReusedDesign *reused, const StoredDesign *built,
                               GError **error);
