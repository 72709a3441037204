// The C side of o2h_weights, with the words laid out for o2h_array.
#pragma once

#include "export/units/unit.h"

// The parameter that names the weights' image. With loadable weights the image goes into the blob.
#define WEIGHTS_IMAGE "WEIGHTS_FILE"

void conv_describe_weights(const Unit *unit, int weight_bits, Instance *instance);
