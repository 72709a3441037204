// A memory that is filled round and round, so that the oldest contents are overwritten first. That
// leaves the most time to fetch the next ones while earlier ones are in use.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t first, size; // its addresses
    int64_t head;        // where the next contents go, from `first`
    GArray *entries;
} Cache;

Cache cache_new(int64_t first, int64_t size);
void cache_clear(Cache *cache);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cache, cache_clear)

// The address of room for `length` items, which never wraps. They must fit the cache.
int64_t cache_take(Cache *cache, int64_t length);

// Sets the address of the contents that `key` names. False if they are not there yet: the caller
// must then put them there.
bool cache_find(Cache *cache, int64_t key, int64_t length, int64_t *address);
