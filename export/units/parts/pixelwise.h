// Shared by the units whose step is one pixel, which they take some channels at a time, or one beat
// of several whole pixels.
#pragma once

#include "export/units/unit.h"

// Simulators refuse to unroll more than 1,024 lanes.
enum { MAX_LANES = 1000 };

// The fewest lanes that take a pixel in fewer beats than `lanes` do, or 0 if there are none:
//   for (int lanes = 1; lanes; lanes = more_lanes(lanes, channels))
int more_lanes(int lanes, int channels);

// A plan that reads and makes the pixels of `shape`, `lanes` codes to a beat.
Plan pixelwise_plan(const UnitKind *kind, Shape shape, int lanes, int latency);

// Appends such a plan for every lane count worth weighing.
void pixelwise_list_plans(const UnitKind *kind, Shape shape, int latency, GArray *plans);

// The most pixels of `shape` that are worth putting into one beat.
int most_beat_pixels(Shape shape);

// A plan that takes and makes `pixels` whole pixels on every cycle. A frame's last beat may be
// short.
Plan multi_pixel_plan(const UnitKind *kind, Shape shape, int pixels, int latency);

// For a unit that treats each code by itself, and so sees several pixels as one with more channels:
// appends the plans of both sorts.
void pointwise_list_plans(const UnitKind *kind, Shape shape, int latency, GArray *plans);

// For a unit that is_copied. The last of `plans` takes a pixel of `input` per cycle, if any does.
// Appends the plans that put copies of it side by side.
void pixelwise_list_copies(Shape input, GArray *plans);
