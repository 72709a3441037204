// What device files and board files have in common. `where` names the file, or an object in it, for
// messages.
#pragma once

#include "base/error.h"

#include <jansson.h>

// `kind` is "device" or "board".
json_t *description_read(const char *path, const char *kind, GError **error);

typedef enum { KEY_TEXT, KEY_NUMBER, KEY_FLAG, KEY_OBJECT } KeyType;

typedef struct {
    const char *name;
    KeyType type;
} DescriptionKey;

// Checks the type of each key that `json` has, since Jansson's own message does not name the key.
// The list ends with a NULL name.
bool description_check_types(const json_t *json, const DescriptionKey *keys, const char *where,
                             GError **error);

// Whether the name is safe in a script.
bool description_is_plain(const char *name);

// A copy that lives as long as the process.
const void *description_keep(const void *value, size_t size);
