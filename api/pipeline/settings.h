// What the quantizer and the scheduler are told: the defaults, then the --config file, then the
// options, each overriding the one before.
#pragma once

#include "api/options/options.h"
#include "api/pipeline/reused_design.h"
#include "frontend/n2d2/ini.h"
#include "frontend/stages/output_stage.h"

// It points into the options that it was read from.
typedef struct {
    QuantizeOptions quantize;     // without samples and progress
    DesignOptions design;         // without pins
    GArray *pins;                 // Pin, one for each name
    Ini *config;                  // NULL without --config
    OutputStage configured_stage; // as that file has it, or the default
    ReusedDesign *reused;         // NULL without --reuse
} Settings;

// Clear the settings after a failure too.
bool settings_read(const Options *options, Settings *settings, GError **error);
void settings_clear(Settings *settings);

// A new array of the pins, without those of sections of --config that name no layer of `graph` and
// are only there to be inherited from.
GArray *settings_pins_for(const Settings *settings, const Graph *graph);
