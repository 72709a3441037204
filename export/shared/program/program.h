// A program of the shared engine, before it is packed into the blob.
#pragma once

#include "export/shared/engine/engine.h"
#include "export/shared/program/instructions.h"

typedef struct {
    GArray *instructions; // of the track's struct
    GArray *layers; // int, for each instruction: the id of the last node of the layer it serves
} ProgramTrack;

typedef struct {
    ProgramTrack tracks[TRACK_COUNT];
} Program;

Program *program_new(void);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

size_t instruction_bytes(Track track);

// Copies the instruction to the end of its track, and returns its index there.
int program_append(Program *program, Track track, const void *instruction, int layer);

static inline int program_length(const Program *program, Track track) {
    return (int)program->tracks[track].instructions->len;
}

// Every instruction starts with its Waits.
static inline void *program_instruction(const Program *program, Track track, int index) {
    return program->tracks[track].instructions->data + (size_t)index * instruction_bytes(track);
}

// Where a blob's data starts, from the start of the blob.
enum { BLOB_DATA_OFFSET = TRACK_COUNT * TRACK_HEADER_STRIDE };

// Completes a blob that has room for the headers, and all the data that the program reads: sets
// every CRC of the program, appends its tracks, and fills in the headers.
void program_seal(Program *program, const SharedEngine *engine, GByteArray *blob);
