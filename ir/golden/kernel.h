// The golden model: the exact integer arithmetic of each operator, as its header defines it.
#pragma once

#include "ir/node.h"

#include <stddef.h>

typedef struct {
    // Optional: what `run` needs for every sample, in one block from kernel_allocate.
    void *(*prepare)(const Node *node);
    void (*run)(const Node *node, const void *prepared, const Code *const *inputs, Code *result);
} Kernel;

extern const Kernel affine_kernel, argmax_kernel, concat_kernel, constant_kernel, conv_kernel,
    elementwise_kernel, gather_kernel, lookup_kernel, pool_kernel, reshape_kernel, softmax_kernel;

// The program that holds the kernels supplies this malloc. Its blocks start at a multiple of
// KERNEL_ALIGNMENT, and it does not return on failure.
enum { KERNEL_ALIGNMENT = 64 };
void *kernel_allocate(size_t bytes);

// Kernels work on this many channels at a time.
enum { LANES = 16 };

static inline int lane_blocks(int channels) {
    return (channels + LANES - 1) / LANES;
}

// How many of the lanes from channel `first` on exist.
static inline int lanes_from(int first, int channels) {
    return channels - first < LANES ? channels - first : LANES;
}

// Compiles a function's loops for the widest vectors that the running processor has.
// Roomy vector registers hold 512 floats in all.
#if defined(__clang__) || !defined(__GNUC__)
#define VECTORIZED
#define HAS_ROOMY_VECTORS false
#elif defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define VECTORIZED                                                                                 \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"),                   \
                   optimize("O3", "fp-contract=fast", "no-trapping-math")))
#define HAS_ROOMY_VECTORS __builtin_cpu_supports("avx512f")
#else
#define VECTORIZED __attribute__((optimize("O3", "fp-contract=fast", "no-trapping-math")))
#define HAS_ROOMY_VECTORS false
#endif
