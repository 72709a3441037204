// A table of keys says how a struct is kept as a JSON object. Reading and writing both follow it,
// so each key is spelt once.
#pragma once

#include "base/allocations.h"
#include "base/error.h"

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

// The type of a member in C.
typedef enum {
    VALUE_BOOL,
    VALUE_INT,
    VALUE_UINT32,
    VALUE_INT64,
    VALUE_REAL,    // double
    VALUE_WHOLE,   // double, kept as an integer
    VALUE_TEXT,    // const char *
    VALUE_CHOICE,  // an enum, kept by name
    VALUE_OBJECT,  // a struct
    VALUE_INLINED, // a struct whose keys stand among those of its parent
    VALUE_JSON,    // json_t *, for an object that other code writes and reads
} ValueType;

typedef enum {
    KEY_REQUIRED,
    KEY_UNLESS_NULL, // a text that is left out if it is NULL
    KEY_IF_FLAG,     // left out unless a bool in the same struct is set
} KeyPresence;

// A table ends with {0}.
typedef struct JsonKey JsonKey;
struct JsonKey {
    const char *key; // "" for VALUE_INLINED
    ValueType type;
    size_t offset, size; // of the member; for a list, `size` is that of an element

    bool is_list;        // the member points to several values of the type
    size_t count_offset; // of the int that counts them
    int room;            // above 0 if the member is an array of so many, and no pointer
    KeyPresence presence;
    size_t flag_offset;

    bool is_bounded; // an integer that must lie from `low` to `high`
    int64_t low, high;
    const char *const *choices; // by value
    int choice_count;
    const JsonKey *table; // of a struct
};

// A row has its key, its type, one of the first three of these, and any of the others.
#define AT(Struct, member) .offset = offsetof(Struct, member), .size = sizeof(((Struct *)0)->member)
#define LIST_AT(Struct, member, count)                                                             \
    .offset = offsetof(Struct, member), .size = sizeof(*((Struct *)0)->member), .is_list = true,   \
    .count_offset = offsetof(Struct, count)
#define ARRAY_AT(Struct, member, count)                                                            \
    LIST_AT(Struct, member, count), .room = G_N_ELEMENTS(((Struct *)0)->member)
#define ONLY_IF(Struct, flag) .presence = KEY_IF_FLAG, .flag_offset = offsetof(Struct, flag)
#define UNLESS_NULL .presence = KEY_UNLESS_NULL
#define WITHIN(least, most) .is_bounded = true, .low = (least), .high = (most)
#define ONE_OF(names) .choices = (names), .choice_count = G_N_ELEMENTS(names)

json_t *json_table_write(const JsonKey *table, const void *source);

// Fills `target`, which is all zero. Its lists go into `allocations`, and its texts point into
// `object`. Fails on a key that is missing, of the wrong type or out of bounds, and ignores keys
// that the table does not have.
bool json_table_read(const JsonKey *table, const json_t *object, void *target,
                     Allocations *allocations, GError **error);
