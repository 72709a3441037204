// Preprocessing that becomes part of an imported float graph, and so of the hardware.
#pragma once

#include "ir/graph.h"

// x * gain + bias. Each list of doubles is empty, one value, or one per channel.
typedef struct {
    GArray *gain, *bias;
} Normalization;

void normalization_init(Normalization *normalization);
void normalization_clear(Normalization *normalization);
// Appends the step `x operation values`, where `operation` is one of + - * /.
bool normalization_append(Normalization *normalization, char operation, const double *values,
                          guint count, GError **error);

typedef enum { RAW_DEFAULT, RAW_UINT8, RAW_FLOAT } RawType;

// Makes the only input take raw values, and normalizes them in the graph. By default these are
// bytes if the input is an image.
bool input_normalize(Graph *graph, const Normalization *normalization, RawType type,
                     GError **error);

// Makes the only input take its data as it was before N2D2's Transpose with this Perm of (x, y, c).
bool input_permute(Graph *graph, const int order[3], GError **error);
