// Imports the body of a Loop or a Scan once, as a cell that runs over all the steps.
#pragma once

#include "frontend/onnx/sequences/body.h"

// Fills body->outputs. Returns false if the body is no such cell; it can then still be unrolled.
bool body_roll(Importer *im, const Body *body);
