// Functions that the model defines itself. Their bodies are imported in place of each call.
#pragma once

#include "frontend/onnx/importer.h"

// Fills Importer.functions.
void functions_index(Importer *im);
// Imports the present node as a call. Returns false if the model has no such function.
bool function_import(Importer *im);

// For the graph inside the node being imported: makes its constants known, and imports its nodes.
void add_initializers(Importer *im, const Onnx__GraphProto *graph);
void import_body(Importer *im, Onnx__NodeProto *const *nodes, size_t count);
