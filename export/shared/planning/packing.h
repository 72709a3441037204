// Gives addresses to blocks of memory whose lifetimes are known.
#pragma once

#include <stdint.h>

typedef struct {
    int64_t size;
    int first, last; // the times at which it is in use
    int64_t *address;
} Lodger;

// Sets each address so that no two lodgers that are in use at the same time overlap, and returns
// the room that they take. It reorders them.
int64_t pack_lodgers(Lodger *lodgers, int count);
