// A board as JSON (docs/boards.md, "Your own board").
#pragma once

#include "export/target/board.h"

// A built-in board, or the one described in the file `name`. The result lives as long as the
// process.
const Board *board_find(const char *name, GError **error);

json_t *board_to_json(const Board *board);
