// N2D2's model description: an ONNX file with the transformations before it and the targets after.
#pragma once

#include "frontend/n2d2/ini.h"
#include "frontend/recipe.h"

// Fills in a new recipe. The model's file is looked for in `folder`.
bool model_ini_read(const Ini *ini, const char *folder, Recipe *recipe, GError **error);
