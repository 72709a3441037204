// The model that a command works on, and the options that shape its import.
#pragma once

#include "cli/options.h"
#include "frontend/n2d2/ini.h"
#include "frontend/recipe.h"

// --input-shape, --stop-at, --ignore and --transpose.
extern const OptionGroup import_options;
// What happens to data before the model and after it.
extern const OptionGroup processing_options;

// The operand, an ONNX or INI file, with the import options laid over it.
Recipe *recipe_for_import(const Arguments *arguments, GError **error);
// The same with both groups of options.
Recipe *recipe_from(const Arguments *arguments, GError **error);

// Refuses flags that the output stage would not use. Call it once --config has been read too.
bool stage_options_check(const Arguments *arguments, const Recipe *recipe, GError **error);

// Errors name the file.
Ini *ini_read_file(const char *path, GError **error);
