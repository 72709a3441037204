// Temporary folders for tests.
#pragma once

// Makes an empty folder and returns its path.
char *scratch_new(void);
// Deletes the folder with all that is in it, and frees `path`.
void scratch_remove(char *path);
