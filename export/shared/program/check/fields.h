// Checks each instruction by itself.
#pragma once

#include "export/shared/program/program.h"

// Whether every field has a value that the engine gives a meaning to.
bool check_fields(const SharedEngine *engine, Track track, const void *instruction, GError **error);
