#include "ir/golden/loops.h"

#include <stdlib.h>
#include <string.h>

const Loops *loops_for_processor(void) {
#ifdef __x86_64__
    const char *limit = getenv("ONNX2HW_VECTORS");
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        (limit && strcmp(limit, baseline_loops.name) == 0))
        return &baseline_loops;
    if (!__builtin_cpu_supports("avx512vnni") || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl") ||
        (limit && strcmp(limit, avx2_loops.name) == 0))
        return &avx2_loops;
    return &avx512_loops;
#else
    return &baseline_loops;
#endif
}
