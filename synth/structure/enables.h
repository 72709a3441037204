// Finds the enable that is hardest to distribute in a flat netlist of Xilinx cells.
#pragma once

#include <jansson.h>

// Of the enables that logic drives, and no flip-flop directly, the one with the most loads: its
// `loads`, its `net`, and one `register` or memory that it enables. NULL if there is none.
// `blif` is the output of Yosys's `write_blif -cname`, and is cut up in place.
json_t *enables_find_largest(char *blif);
