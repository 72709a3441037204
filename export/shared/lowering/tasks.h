// The nodes of a shared stage, lowered to tasks that the engine can do. Tasks know the width of a
// word, but nothing of the array's size or of the memories.
#pragma once

#include "base/allocations.h"
#include "base/integers.h"
#include "export/shared/program/instructions.h"
#include "ir/ops/window.h"

enum { NONE = -1 }; // in place of an index

typedef enum { REGION_INPUT, REGION_OUTPUT, REGION_CONSTANT, REGION_WORK } RegionKind;

// Bytes in DRAM.
typedef struct {
    RegionKind kind;
    int stream; // of an input or an output
    int64_t bytes;
    const uint8_t *data; // of a constant
    int ready_task;      // it is whole once the tasks before this one have ended
} Region;

// Where the plain form of a tensor starts.
typedef struct {
    int region; // or NONE
    int64_t offset;
} Home;

// Codes that pass through the scratch memory. A part is written by one task, or comes from DRAM. A
// joint holds other tensors side by side in each pixel, which makes a concatenation free.
typedef struct {
    Shape shape;
    int planes;
    bool is_joint;
    int producer; // a task, or NONE
    Home home;    // of a part: where it comes from, or goes if it has to leave the chip

    // The joint that holds it, and from which chunk on. Once the list is finished, that is the
    // outermost one, or the tensor itself.
    int outer, first_chunk;

    // The tasks that use it first and last. For an outermost tensor, those of all its parts.
    int first_task, last_task;
    int users;                     // of an outermost tensor: how many slices of tasks are in it
    int first_reader, last_reader; // of a part; NONE if it has none
} Tensor;

// Some channels of a tensor; of an outermost one, once the list is finished.
typedef struct {
    int tensor; // or NONE
    int first_chunk, channels;
    int bits; // of the codes
} Slice;

typedef enum {
    TASK_COMPUTE, // a convolution of `input`, and an epilogue
    TASK_EXPORT,  // `input` to `destination`
    TASK_COPY,    // `source` to `destination`, through a gather if there is one
} TaskKind;

// The code of its window that a channel of a selection takes.
typedef struct {
    int channel; // or NONE
    int tap_row, tap_column;
} Source;

// How a task pools the channels of a pixel. Their maximum takes both of the last two steps.
typedef enum {
    KEEPS_CHANNELS,
    SUMS_CHANNELS,
    MAXIMUM_OF_CHUNKS, // channel k is the largest of channel k of all chunks
    MAXIMUM_IN_CHUNK,  // the window has a tap for each channel, all on the same pixel
} ChannelPooling;

// A part that a task reads.
typedef struct {
    int part;
    bool is_operand;
} PartRead;

typedef struct {
    TaskKind kind;
    const Node *node;   // the layer that it serves
    bool yields_node;   // its output is that node's tensor
    const char *method; // in words

    Slice input, operand, output;
    int output_part;
    Home broadcast; // in place of an operand's tensor: the pixel that is all of its pixels

    // Output pixel (y, x) has the phase (y % row_phases, x % column_phases), and the window of
    // pixel (y / row_phases, x / column_phases). A pad below zero crops.
    Window window;
    int row_phases, column_phases;
    const Code *pad_codes; // [input channel]; NULL means zeros
    bool is_padded, takes_maximum;
    ChannelPooling channel_pooling;

    // The weights are those of `conv`, or the second operand of `product`, or else 0 and 1. Then
    // `sources` has a Source for each [phase][output channel]. If it is NULL too, and channels are
    // not pooled, each reads the same one.
    WeightMode mode;
    const Node *conv, *product;
    Home second_operand;
    const Source *sources;
    int digits;
    Epilogue epilogue;

    Home source, destination;
    const Node *gather;
    bool is_embedding; // `source` has indices, and the rows of the node's table are copied
    Home fill;         // the gather's fill codes
    int64_t bytes;     // of the destination

    // Known once the list is finished.
    PartRead *reads;
    int read_count;
    int constants_of;   // the output_part of an earlier task with the same constants, or NONE
    int earliest_start; // what it takes from DRAM is there once the tasks before this have ended
} Task;

typedef struct {
    int word_bytes;
    GArray *regions, *tensors, *tasks;
    Allocations *allocations;
} TaskList;

TaskList *task_list_new(int word_bytes);
void task_list_free(TaskList *list);

// These return the new one's index. Adding moves those of the same kind in memory.
int task_list_add_region(TaskList *list, Region region);
int task_list_add_tensor(TaskList *list, Shape shape, int planes);
int task_list_add_task(TaskList *list, Task task);

// Works out what is known only of the whole list.
void task_list_finish(TaskList *list);

// A task of this kind that uses no tensor and no home yet, with a window of one pixel.
Task task_new(TaskKind kind, const Node *node, const char *method);

static inline Region *list_region(const TaskList *list, int index) {
    return &g_array_index(list->regions, Region, index);
}

static inline Tensor *list_tensor(const TaskList *list, int index) {
    return &g_array_index(list->tensors, Tensor, index);
}

static inline Task *list_task(const TaskList *list, int index) {
    return &g_array_index(list->tasks, Task, index);
}

static inline int list_task_count(const TaskList *list) {
    return (int)list->tasks->len;
}

static inline int list_chunks(const TaskList *list, int channels) {
    return (int)ceil_div(channels, list->word_bytes);
}

static inline int bits_planes(int bits) {
    return bits > 8 ? 2 : 1;
}

static inline int task_phases(const Task *task) {
    return task->row_phases * task->column_phases;
}

static inline bool task_reads_part(const Task *task, int part) {
    for (int k = 0; k < task->read_count; k++)
        if (task->reads[k].part == part)
            return true;
    return false;
}

// The pixels that a task other than a copy goes through.
static inline Shape task_shape(const TaskList *list, const Task *task) {
    Slice slice = task->kind == TASK_COMPUTE ? task->output : task->input;
    Shape shape = list_tensor(list, slice.tensor)->shape;
    return (Shape){shape.height, shape.width, slice.channels};
}
