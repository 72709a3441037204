// What it takes to leave no half-done work on the disk.
#pragma once

#include <stdbool.h>

// Between these two calls, which nest, SIGINT, SIGTERM and SIGHUP are only noted, and a write past
// the file size limit fails instead of ending the program. The last release raises what was noted.
void interrupts_hold(void);
void interrupts_release(void);
bool interrupt_is_pending(void);

// Deletes what it can of a file or folder, without following symbolic links.
void remove_tree(const char *path);
