    // How o2h_dot sums its products.
    parameter int DOT_CHAIN = 1,  // DSPs in a cascade; 0 adds all products in a tree of LUTs
    parameter int DOT_ACCUMULATES = 0,  // a single DSP keeps the running sum itself
    parameter int DOT_WRAP_STAGE = 0,  // a stage that takes packed sums apart; see o2h_chain
    parameter int DOT_FIELD_BITS = 16,  // from one packed product to the next
    parameter int DOT_RUN_BEATS = 2,  // that add up to one result
    parameter int DOT_LATENCY = 3,  // cycles from a run's last operands until its sum is stored
    parameter int DOT_A_BITS = 8,  // of a multiplier's first operand
    parameter int DOT_A_PORT = 18,  // as in o2h_multiply
    parameter int DOT_B_PORT = 18,
