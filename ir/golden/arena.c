#include "ir/golden/arena.h"

#include <stdlib.h>
#include <string.h>

// Each block starts with a pointer to the one before it.
void *arena_allocate(Arena *arena, size_t bytes) {
    void **block = kernel_allocate(KERNEL_ALIGNMENT + bytes);
    *block = arena->newest;
    arena->newest = block;
    return memset((char *)block + KERNEL_ALIGNMENT, 0, bytes);
}

void arena_clear(Arena *arena) {
    while (arena->newest) {
        void **block = arena->newest;
        arena->newest = *block;
        free(block);
    }
}
