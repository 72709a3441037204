// The descriptors of all units. unit.c has the list that the scheduler goes through.
#pragma once

#include "export/units/unit.h"

extern const UnitKind conv_unit, pool_unit, affine_unit, argmax_unit, concat_unit, constant_unit,
    elementwise_unit, gather_unit, global_pool_unit, lookup_unit, softmax_unit, wiring_unit;
