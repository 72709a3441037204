// Memory for the kernels.
#pragma once

#include <stddef.h>

// The program that holds the kernels supplies this malloc. Its blocks start at a multiple of
// KERNEL_ALIGNMENT and go back with free(). It does not return on failure.
enum { KERNEL_ALIGNMENT = 64 };
void *kernel_allocate(size_t bytes);

// Blocks that are freed together. All zero is an empty arena.
typedef struct {
    void *newest;
} Arena;

// An aligned array of zeros.
#define arena_new(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (count)))
void *arena_allocate(Arena *arena, size_t bytes);

void arena_clear(Arena *arena);
