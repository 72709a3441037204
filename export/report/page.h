// The report while it is written, and the pieces that its sections share.
#pragma once

#include "export/folder/stored/stored_design.h"

typedef struct {
    GString *page;
    const Graph *graph;
    const StoredDesign *design;
    const Schedule *schedule;
    const json_t *sim, *synth;
} Report;

// As printf, with every argument escaped. All text from a model passes through here.
G_GNUC_PRINTF(2, 3) void put(const Report *report, const char *format, ...);

// Whole numbers have their thousands grouped; others get up to two decimals.
void put_number(const Report *report, double number);

// Starts a cell with a bar for `number` that is full at `full`; 0 draws no bar.
void open_cell(const Report *report, double number, double full);
// The whole cell.
void put_cell(const Report *report, double number, double full);

// An item of a list of headline figures.
void put_figure(const Report *report, double number, const char *unit);

// A layer's or a port's name, as the heading of a row.
void put_name(const Report *report, const char *name);
