// Simulates one template between a source on each input and a checking sink on each output.
#pragma once

#include "export/units/unit.h"

enum { BENCH_FRAMES = 5 };

typedef struct {
    int bits;
    Beat beat;
    int64_t frame_size;
    const Code *codes; // BENCH_FRAMES frames: what is sent, or what is expected
} BenchStream;

typedef struct {
    const char *module; // without the o2h_ prefix
    const Instance *instance;
    bool has_weights;
    const BenchStream *inputs, *outputs;
    int input_count, output_count;
    bool skip_stalls;  // only time it
    const char *label; // for the message of a failure
} StreamBench;

// In cycles, with neither side stalling. The first beat is offered in cycle 0.
typedef struct {
    int64_t last_input;               // when the first frame had been taken
    int64_t frame_ends[BENCH_FRAMES]; // when the last beat of each was taken
} BenchTiming;

// Fails the test unless Verilator finds nothing to warn of, and Icarus sees the expected beats with
// no stalls, with stalls on either side or both, and after a reset in mid-frame.
BenchTiming stream_bench_run(const StreamBench *bench, GRand *rand);

// Writes the templates and images of an instance to `folder`, with dut.sv: a module `dut` that has
// the template's stream ports. Returns the names of the sources. The streams' codes are not read.
GPtrArray *stream_bench_write_dut(const StreamBench *bench, const char *folder);

// Runs a program in `folder` and returns its output; fails the test if the program fails.
char *bench_run_tool(const char *folder, const char *label, const char *const *arguments);

// Fills `count` codes, many of them at the ends of their range.
void random_codes(GRand *rand, Code *codes, int64_t count, int bits);
