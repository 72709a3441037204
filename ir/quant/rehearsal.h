// The samples that a quantization was fitted to flatter it: with two of them, 55 dB can be 17 on
// other data. So it is first rehearsed on three quarters of the samples and measured on the rest.
#pragma once

#include "ir/samples.h"

// One sample is held out of each group of this many.
enum { REHEARSAL_GROUP = 4 };

// Two parts of the samples, which must fill a group and outlive them. Of very many, the parts take
// only some.
Samples *rehearsal_samples_to_fit(const Samples *samples);
Samples *rehearsal_samples_to_measure(const Samples *samples);
