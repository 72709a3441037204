// The model that a command works on, and the options that shape its import.
#pragma once

#include "cli/options.h"
#include "frontend/onnx/import.h"

// --input-shape, --stop-at, --ignore and --transpose.
extern const OptionGroup import_options;

// The result points into `arguments`.
ImportOptions import_options_from(const Arguments *arguments);
