// The [sp.Transformation-N] sections of a model description.
#pragma once

#include "frontend/n2d2/ini.h"
#include "frontend/recipe.h"

// Appends one transformation to the recipe. `is_grey` tells whether the image has one channel by
// now.
bool transformation_read(const IniSection *section, Recipe *recipe, bool *is_grey, GError **error);
