// What the banks of a line buffer and their o2h_bank_rotator are made of.
#pragma once

#include "export/units/window/sweep.h"

// One stage of the rotator: `words` multiplexers of `inputs` words each.
typedef struct {
    int words, inputs;
} RotatorStage;

// Only what has a bearing on the words that are read; synthesis drops the rest.
typedef struct {
    int reads; // different pixels per cycle
    int banks;
    RotatorStage coarse, fine; // a stage that is left out has one input
} BankUse;

BankUse bank_use(const Sweep *sweep);

// The stages of the rotator that are not left out.
int rotator_stages(Banking banking);

// The stages that pick the words from those that the banks give: those of the rotator, or one for a
// line buffer that is so deep that its blocks may have tiers.
int picking_stages(const Sweep *sweep);
