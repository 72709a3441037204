// Moves a final DepthToSpace from the driver into the hardware, where that costs no speed.
#pragma once

#include "export/schedule/design.h"
#include "ir/quant/accuracy/account.h"

// `*design` is that of the graph. If one that also puts such outputs into rows fits and is as fast,
// it takes its place, and the graph and the account gain the nodes that do so.
void prefer_outputs_in_rows(Graph *graph, Account *account, const DesignOptions *options,
                            Design **design);
