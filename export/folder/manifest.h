// manifest.sha256 lists the files that the tool wrote, in the format of sha256sum. It tells them
// from the user's own files and edits.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MANIFEST_NAME "manifest.sha256"

// Relative path -> SHA-256 in hex, sorted by path.
typedef GTree Manifest;

Manifest *manifest_new(void);
// Empty if the folder has none. Lines that name no file inside the folder are left out.
Manifest *manifest_read(const char *folder);
GBytes *manifest_text(Manifest *manifest);

// Whether `path` is a regular file with that SHA-256. A NULL hash matches nothing.
bool file_has_hash(const char *path, const char *hash);
