    // The arithmetic of o2h_rescale. Its rounding is "floor", "half_even", "half_away",
    // "half_toward_zero", "toward_zero", "away", or "floating" for a floating code.
    parameter logic [8*16-1:0] RESCALE_ROUNDING = "floor",
    parameter int RESCALE_LEAST_SHIFT = 0,  // each channel's SHIFT comes on top of this
    parameter int RESCALE_LATENCY = 7,  // at least what its stages take
    parameter int RESCALE_TOTAL_BITS = 24,  // these five are of its o2h_scale
    parameter int RESCALE_DIGITS = 0,
    parameter int RESCALE_SCALE_STAGES = 3,
    parameter int RESCALE_A_PORT = 0,
    parameter int RESCALE_B_PORT = 0,
    // The constants of a channel, as o2h_table_constant takes them: the low STORED_BITS of each
    // come from RESCALE_FILE, and the others from SHARED. LOW and HIGH have OUT_BITS.
    parameter int RESCALE_MULTIPLIER_BITS = 8,
    parameter int RESCALE_MULTIPLIER_STORED_BITS = 0,
    parameter logic [95:0] RESCALE_MULTIPLIER_SHARED = 96'd0,
    parameter int RESCALE_OFFSET_BITS = 8,
    parameter int RESCALE_OFFSET_STORED_BITS = 0,
    parameter logic [95:0] RESCALE_OFFSET_SHARED = 96'd0,
    parameter int RESCALE_SHIFT_BITS = 1,
    parameter int RESCALE_SHIFT_STORED_BITS = 0,
    parameter logic [95:0] RESCALE_SHIFT_SHARED = 96'd0,
    parameter int RESCALE_ZERO_BITS = 1,
    parameter int RESCALE_ZERO_STORED_BITS = 0,
    parameter logic [95:0] RESCALE_ZERO_SHARED = 96'd0,
    parameter int RESCALE_LOW_STORED_BITS = 0,
    parameter logic [95:0] RESCALE_LOW_SHARED = 96'd0,
    parameter int RESCALE_HIGH_STORED_BITS = 0,
    parameter logic [95:0] RESCALE_HIGH_SHARED = 96'd0,
