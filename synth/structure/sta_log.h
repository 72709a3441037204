// Reads what Yosys's `sta` prints.
#pragma once

#include <jansson.h>

// An object with the longest path of each module in the log, under the module's name. A path has
// `ns`, `from`, `to`, and the types of the `cells` on it in order.
json_t *sta_log_paths(const char *log);

// An array of the types of cells for which `sta` had no delays.
json_t *sta_log_untimed_cells(const char *log);

// The name of a cell or net as a JSON string, without what Yosys adds to it: escapes, the type
// after the name of a flip-flop, and a last part that Yosys made up.
json_t *sta_source_name(const char *yosys_name);
