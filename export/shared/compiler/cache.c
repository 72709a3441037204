#include "export/shared/compiler/cache.h"

typedef struct {
    int64_t key, address, length;
} Entry;

Cache cache_new(int64_t first, int64_t size) {
    return (Cache){first, size, 0, g_array_new(FALSE, FALSE, sizeof(Entry))};
}

void cache_clear(Cache *cache) {
    g_clear_pointer(&cache->entries, g_array_unref);
}

int64_t cache_take(Cache *cache, int64_t length) {
    g_assert(length <= cache->size);
    if (cache->head + length > cache->size)
        cache->head = 0;
    int64_t address = cache->first + cache->head;
    cache->head += length;
    for (guint i = cache->entries->len; i-- > 0;) {
        Entry entry = g_array_index(cache->entries, Entry, i);
        if (entry.address < address + length && address < entry.address + entry.length)
            g_array_remove_index_fast(cache->entries, i);
    }
    return address;
}

bool cache_find(Cache *cache, int64_t key, int64_t length, int64_t *address) {
    for (guint i = 0; i < cache->entries->len; i++) {
        Entry entry = g_array_index(cache->entries, Entry, i);
        if (entry.key == key && entry.length == length) {
            *address = entry.address;
            return true;
        }
    }
    *address = cache_take(cache, length);
    g_array_append_vals(cache->entries, &(Entry){key, *address, length}, 1);
    return false;
}
