// N2D2's INI syntax: comments, variables, and values that refer to other sections.
#pragma once

#include "ir/error.h"

typedef struct {
    char *key, *value;
    int line;
} IniEntry;

typedef struct {
    char *name; // empty for the keys before any section
    int line;
    GPtrArray *entries; // IniEntry *, in order
    GHashTable *by_key;
} IniSection;

typedef struct {
    GPtrArray *sections; // IniSection *, in order; the nameless one is first
    GHashTable *by_name;
} Ini;

// Every error from this file's functions starts with the line.
Ini *ini_parse(GBytes *contents, GError **error);
void ini_free(Ini *ini);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ini, ini_free)

// NULL if it is absent.
const IniEntry *ini_entry(const IniSection *section, const char *key);

// Refuses a key that is not among `known`, a list separated by spaces.
bool ini_check_keys(const IniSection *section, const char *known, GError **error);
// Refuses a section that lacks one of `keys`, a list separated by spaces.
bool ini_require(const IniSection *section, const char *keys, GError **error);

// Each leaves its result alone if the key is absent.
bool ini_number(const IniSection *section, const char *key, double low, double high, double *number,
                GError **error);
bool ini_integer(const IniSection *section, const char *key, int low, int high, int *integer,
                 GError **error);
bool ini_flag(const IniSection *section, const char *key, bool *flag, GError **error);
// The position of the value in `words`, a list separated by spaces.
bool ini_choice(const IniSection *section, const char *key, const char *words, int *choice,
                GError **error);

// The value as an array of doubles, or NULL with an error.
GArray *ini_numbers(const IniEntry *entry, GError **error);

// Puts the line and the key in front of `error`, and yields false.
bool ini_blame(const IniEntry *entry, GError **error);
