// The list of all units.
#pragma once

#include "export/units/unit.h"

// Each line names a UnitKind that the unit's own file defines. Among equally good plans, the
// scheduler takes that of the unit that comes first.
// clang-format off
#define FOR_EACH_UNIT_KIND(apply)                                                                  \
    apply(conv_unit)                                                                               \
    apply(product_unit)                                                                            \
    apply(pool_unit)                                                                               \
    apply(affine_unit)                                                                             \
    apply(argmax_unit)                                                                             \
    apply(concat_unit)                                                                             \
    apply(constant_unit)                                                                           \
    apply(elementwise_unit)                                                                        \
    apply(embedding_unit)                                                                          \
    apply(feedback_unit)                                                                           \
    apply(gather_unit)                                                                             \
    apply(global_pool_unit)                                                                        \
    apply(lookup_unit)                                                                             \
    apply(repeat_unit)                                                                             \
    apply(run_pool_unit)                                                                           \
    apply(softmax_unit)                                                                            \
    apply(wiring_unit)
// clang-format on

#define DECLARE_UNIT_KIND(kind) extern const UnitKind kind;
FOR_EACH_UNIT_KIND(DECLARE_UNIT_KIND)

// A plan list with the plans of every kind of unit for `node`.
GArray *list_all_plans(const Node *node, const PlanRules *rules);
