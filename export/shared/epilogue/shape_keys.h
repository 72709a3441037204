// The members of an EpilogueShape, for storing them and for code that treats them all alike.
#pragma once

#include "export/folder/stored/json_table.h"

extern const JsonKey epilogue_shape_keys[];
