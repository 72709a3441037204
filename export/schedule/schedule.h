// The schedule describes a finished design: what was built, and the estimates for it. It is all
// that the writers of a folder, `sim` and `synth` know of the hardware, whether the design was just
// made or read from a folder. docs/design-folder.md ("schedule") explains the figures.
#pragma once

#include "export/schedule/options.h"
#include "export/shared/engine/engine.h"

// What some hardware takes. All counts are whole but that of the RAM blocks, which come in halves.
typedef struct {
    Resources resources;
    int64_t lut_macs; // multipliers that are built from LUTs
    int64_t weight_bytes, activation_bytes;
} Footprint;

// A node that is built in hardware.
typedef struct {
    int node;
    const char *name;
    const char *template;
    const char *parallelism; // in words
    int64_t macs, cycles;    // per frame
    Footprint footprint;     // with the buffers and converters on its inputs
} ScheduledLayer;

typedef enum {
    STAGE_DATAFLOW, // one unit per layer, joined by streams; all its layers run at once
    STAGE_SHARED,   // one engine runs a program of layers, with weights and large tensors in DRAM
} StageKind;

// Some layers that are built in the same way.
typedef struct {
    StageKind kind;
    const char
        *role;   // of a dataflow stage beside a shared one: "head", "detour" or "tail"; or NULL
    int *layers; // indices into the schedule's
    int layer_count;
    int64_t cycles; // per frame
} ScheduledStage;

// A beat has `lanes` codes of `bits` bits. Each run of `period` codes starts a new beat. `bits` is
// the node's width, but between the bus and the shared engine that is rounded up to whole bytes.
typedef struct {
    int node; // whose codes it carries
    int bits, lanes;
    int64_t period;
} ScheduledStream;

// The instance and the template of the shared engine's unit, and the template of its layers.
#define ENGINE_UNIT "engine"
#define ENGINE_INSTANCE "u_engine" // the names of all units start with a u

// An instance in the core.
typedef struct {
    const char *instance, *template;
    int layer;             // that it belongs to; -1 at a port, and for the shared engine
    int *inputs, *outputs; // indices into the streams
    int input_count, output_count;
    const char *busy; // a signal in it that is high while it computes, or NULL
} ScheduledUnit;

// A unit that is several copies of its template has more instances: INSTANCE_copy1, and so on.
#define COPY_INFIX "_copy"

// A layer of the shared stage in the course of a frame. Layers that are fused by rows overlap.
typedef struct {
    int layer;
    int64_t start, end; // cycles from the start of the frame
    int64_t compute_cycles, dram_bytes;
    const char *bound_by; // in words
} ScheduledSpan;

// What only a design with a shared stage has.
typedef struct {
    SharedEngine engine;
    Footprint footprint;          // of the engine; its layers have none of their own
    int64_t dram_bytes;           // of the buffer that the driver must be given
    int64_t dram_bytes_per_frame; // with the frames that the DMA brings and takes away
    int64_t blob_bytes;           // of BLOB_FILE, which goes to engine_blob_address
    uint32_t blob_crc;            // zlib's
    ScheduledSpan *spans;
    int span_count;
} ScheduledEngine;

#define BLOB_FILE "blob.bin" // in the design folder

// The value of `limited_by` when more DSPs would make the design faster.
#define LIMITED_BY_DSPS "DSPs"

struct Schedule {
    // As compiled.
    const char *name, *device, *family, *part;
    double clock_mhz;
    Bus bus;
    bool loadable_weights;
    int stream_bits;
    int64_t dsp_budget;
    bool has_capacity; // a device was given
    Resources capacity;
    const char *board; // or NULL

    bool uses_dram; // there is a shared stage; without one, `shared` is all zero
    ScheduledEngine shared;

    int64_t cycles_per_frame, latency_cycles, macs;
    Footprint total;          // with the bus shell
    int bottleneck;           // index of the slowest layer
    const char *limited_by;   // what keeps the design from being faster, in words
    const char *slowest_port; // as in "input port 'x'" if no layer is slower; else NULL

    // What the generics of the dneuro bus are checked against. Without them both are 0.
    bool has_generics;
    int data_length, sum_bits;

    // The stages, in order, share out the layers: the head, the shared stage, its detours and the
    // tail. Units and streams are numbered through the whole core.
    ScheduledStage *stages;
    ScheduledLayer *layers;
    ScheduledUnit *units;
    ScheduledStream *streams;
    int stage_count, layer_count, unit_count, stream_count;

    // At the ports of the core.
    ScheduledStream *inputs, *outputs;
    int input_count, output_count;
};

static inline double schedule_fps(const Schedule *schedule) {
    return schedule->clock_mhz * 1e6 / (double)MAX(1, schedule->cycles_per_frame);
}
