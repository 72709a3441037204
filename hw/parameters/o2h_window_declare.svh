    // The input image, and how the window moves over it.
    parameter int IN_HEIGHT = 1,
    parameter int IN_WIDTH = 1,
    parameter int BEAT_PIXELS = 1,  // whole pixels in a beat of the input; each row starts a beat
    parameter int ROW_STRIDE = 1,
    parameter int COLUMN_STRIDE = 1,
    parameter int ROW_DILATION = 1,
    parameter int COLUMN_DILATION = 1,
    parameter int PAD_TOP = 1,
    parameter int PAD_LEFT = 1,
    // What padding holds: PAD_CODE, or with PAD_PER_CHANNEL the codes in PAD_FILE.
    parameter int PAD_CODE = 0,
    parameter int PAD_PER_CHANNEL = 0,
    parameter PAD_FILE = "",
    parameter logic [8*16-1:0] PAD_STYLE = "logic",
    // The loops of o2h_window_walk, from the inside out.
    parameter int CHUNKS = 1,  // words of LANES channels in a group
    parameter int COLUMN_PASSES = 1,  // the kernel's width / TAP_COLUMNS
    parameter int ROW_PASSES = 1,  // the kernel's height / TAP_ROWS
    parameter int FOLDS = 1,  // times that each window is read, for other output channels
    parameter int GROUPS = 1,  // of input channels, each with outputs of its own
    parameter int TILES = 1,  // in a row of the output
    parameter int OUT_HEIGHT = 1,
    // The line buffer, a ring of pixels that are dealt round several memories.
    parameter int RING_BANKS = 1,  // memories
    parameter int RING_TURNS = 1,  // banks in which the corner of a read can lie
    parameter int RING_PITCH = 1,  // places from one row to the next; at least IN_WIDTH
    parameter int RING_DEPTH = 2,  // words per bank
    parameter int RING_IS_DEEP = 0,  // a stage picks the tier, even if none turns the banks
    parameter logic [8*16-1:0] RING_STYLE = "logic",
    // Its flow control; see o2h_window_flow.
    parameter int RING_CAPACITY = 1,
    parameter int STOCK_BITS = 4,
    parameter int ROOM_BITS = 4,
