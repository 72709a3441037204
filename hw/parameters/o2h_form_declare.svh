    // One beat of a form: TAP_ROWS x TAP_COLUMNS taps of LANES input channels, for PIXELS pixels
    // and OUTPUTS output channels.
    parameter int IN_BITS = 8,
    parameter int LANES = 1,
    parameter int PIXELS = 1,
    parameter int OUTPUTS = 2,
    parameter int TAP_ROWS = 1,
    parameter int TAP_COLUMNS = 1,
    // Its arithmetic; see o2h_array.
    parameter int WEIGHT_BITS = 8,
    parameter int PACK_PIXELS = 1,  // activations in one port of a multiplier
    parameter int PACK_OUTPUTS = 1,  // weights in the other
    parameter int PRODUCT_BITS = 16,
    parameter int RANK_TERMS = 8,
    parameter int SUM_BITS = 24,
