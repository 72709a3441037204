// driver/: the templates of export/templates/driver, and the two generated headers that they read.
#pragma once

#include "export/rtl/bus/shell.h"

// The contiguous memory that driver/linux needs: for the shared engine, and for a full queue of
// frames on a DMA.
int64_t driver_buffer_bytes(const Shell *shell);

// `files` must already hold the samples of sim/, whose first one becomes the self-test.
void driver_emit(const Shell *shell, const Graph *graph, Files *files);
