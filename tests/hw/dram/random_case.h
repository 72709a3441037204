// Random engines, each with a random program that has only the waits that it needs.
#pragma once

#include "tests/hw/dram/track_case.h"

// Every track has instructions, and the outputs are posted after all else has ended.
TrackCase *random_case_new(GRand *random);
