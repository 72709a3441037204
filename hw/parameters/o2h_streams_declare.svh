    // The engine's streams; see o2h_streams. Lists have 32 bits per stream, the first one lowest.
    parameter int INPUTS = 1,
    parameter int IN_WIDTH = 8,  // of all inputs
    parameter logic [INPUTS*32-1:0] IN_POSITIONS = 32'd0,  // in in_data_i
    parameter logic [INPUTS*32-1:0] IN_BEAT_BYTES = 32'd1,
    parameter logic [INPUTS*32-1:0] IN_FRAME_BYTES = 32'd100,
    parameter logic [INPUTS*32-1:0] IN_EVEN_OFFSETS = 32'd0,  // of the buffers in DRAM
    parameter logic [INPUTS*32-1:0] IN_ODD_OFFSETS = 32'd4096,
    parameter int OUTPUTS = 1,
    parameter int OUT_WIDTH = 8,
    parameter logic [OUTPUTS*32-1:0] OUT_POSITIONS = 32'd0,
    parameter logic [OUTPUTS*32-1:0] OUT_BEAT_BYTES = 32'd1,
    parameter logic [OUTPUTS*32-1:0] OUT_FRAME_BYTES = 32'd100,
    parameter logic [OUTPUTS*32-1:0] OUT_EVEN_OFFSETS = 32'd8192,
    parameter logic [OUTPUTS*32-1:0] OUT_ODD_OFFSETS = 32'd12288,
    parameter logic [OUTPUTS*32-1:0] OUT_QUEUE_BEATS = 32'd32,  // read ahead
