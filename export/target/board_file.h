// A board as JSON (docs/boards.md, "Your own board").
#pragma once

#include "export/target/board.h"

// The result lives as long as the process.
const Board *board_read(const char *path, GError **error);

json_t *board_to_json(const Board *board);
