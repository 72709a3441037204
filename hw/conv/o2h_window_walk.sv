// The loop nest of a sliding window. From the inside out, its levels are:
//   0 chunk of channels    1 pass over the kernel's columns    2 pass over its rows
//   3 fold of outputs      4 group of channels                 5 tile of pixels      6 output row
// Each beat says in `level_o` which level advances after it, 7 for the next frame; the levels
// inside that one start over.
//
// A tile's beats wait until the input pixel at (FIRST_ROW, FIRST_COLUMN), moved along by the
// strides, has been stored. `store_i` reports each stored pixel of a HEIGHT x WIDTH input.
module o2h_window_walk #(
    parameter logic [7*32-1:0] COUNTS = {7{32'd1}},  // of each level, the innermost lowest
    parameter int HEIGHT = 1,
    parameter int WIDTH = 1,
    parameter int FIRST_ROW = 0,
    parameter int FIRST_COLUMN = 0,
    parameter int ROW_STRIDE = 1,
    parameter int TILE_STRIDE = 1,
    parameter int Y_BITS = 4,  // signed coordinates
    parameter int X_BITS = 4,
    parameter int CREDIT_PER_TILE = 0,
    parameter int FRAMES = 2  // that the store can hold
) (
    input  logic       clk_i,
    input  logic       rst_i,
    input  logic       store_i,
    output logic       row_ends_o,  // with the next stored pixel
    input  logic       enable_i,
    input  logic       credit_i,
    output logic       spend_o,
    output logic       valid_o,
    output logic [2:0] level_o
);
  localparam int LEVEL_GROUP = 4, LEVEL_TILE = 5;
  localparam int COLUMN_BITS = WIDTH > 1 ? $clog2(WIDTH) : 1;
  localparam int ROW_BITS = HEIGHT > 1 ? $clog2(HEIGHT) : 1;
  localparam int AHEAD_BITS = $clog2(FRAMES + 2) + 1;
  localparam int START_ROW = FIRST_ROW < HEIGHT ? FIRST_ROW : HEIGHT - 1;

  logic [COLUMN_BITS-1:0] stored_x;
  logic [ROW_BITS-1:0] stored_y;
  logic last_row;
  o2h_counter #(.COUNT(WIDTH)) u_stored_x (
      .clk_i, .rst_i, .step_i(store_i), .value_o(stored_x), .last_o(row_ends_o));
  o2h_counter #(.COUNT(HEIGHT)) u_stored_y (
      .clk_i, .rst_i, .step_i(store_i && row_ends_o), .value_o(stored_y), .last_o(last_row));

  logic signed [AHEAD_BITS-1:0] frames_ahead_q;  // of the writer; -1 while it stores unused rows
  logic signed [Y_BITS-1:0] needed_y_q;
  logic signed [X_BITS-1:0] needed_x_q;
  logic past_column, past_pixel, issue;
  assign past_column = $signed(X_BITS'(stored_x)) > needed_x_q;
  assign past_pixel = past_column ? $signed(Y_BITS'(stored_y)) >= needed_y_q
                                  : $signed(Y_BITS'(stored_y)) > needed_y_q;

  logic [6:0] last;
  logic is_paid_q;
  assign issue = enable_i && (is_paid_q || credit_i) && !frames_ahead_q[AHEAD_BITS-1] &&
                 (frames_ahead_q != 0 || past_pixel);
  assign spend_o = issue && !is_paid_q;
  always_ff @(posedge clk_i)
    is_paid_q <= !rst_i && issue && !(CREDIT_PER_TILE != 0 ? &last[LEVEL_GROUP:0] : &last[2:0]);

  for (genvar l = 0; l < 7; l++) begin : g_level
    localparam int COUNT = COUNTS[32*l+:32];
    logic [(COUNT > 1 ? $clog2(COUNT) : 1)-1:0] unused_value;
    logic inner_last;
    assign inner_last = &(last | 7'(127 << l));
    if (COUNT == 1) begin : g_single
      logic unused;
      assign unused_value = 1'b0;
      assign unused = inner_last;
      assign last[l] = 1'b1;
    end else begin : g_several
      o2h_counter #(.COUNT(COUNT)) u_counter (
          .clk_i, .rst_i, .step_i(issue && inner_last), .value_o(unused_value), .last_o(last[l]));
    end
  end

  logic [2:0] level;
  assign level = !last[0] ? 3'd0 : !last[1] ? 3'd1 : !last[2] ? 3'd2 : !last[3] ? 3'd3 :
                 !last[4] ? 3'd4 : !last[5] ? 3'd5 : !last[6] ? 3'd6 : 3'd7;

  logic frame_stored, tile_walked, row_walked, frame_walked;
  assign frame_stored = store_i && row_ends_o && last_row;
  assign tile_walked = issue && &last[LEVEL_GROUP:0];
  assign row_walked = issue && &last[LEVEL_TILE:0];
  assign frame_walked = issue && &last;

  always_ff @(posedge clk_i) begin
    if (rst_i) frames_ahead_q <= '0;
    else if (frame_stored && !frame_walked) frames_ahead_q <= frames_ahead_q + 1'b1;
    else if (frame_walked && !frame_stored) frames_ahead_q <= frames_ahead_q - 1'b1;

    if (rst_i || row_walked) needed_x_q <= X_BITS'(FIRST_COLUMN);
    else if (tile_walked) needed_x_q <= needed_x_q + X_BITS'(TILE_STRIDE);

    if (rst_i || frame_walked) needed_y_q <= Y_BITS'(START_ROW);
    else if (row_walked)
      needed_y_q <= needed_y_q < $signed(Y_BITS'(HEIGHT - ROW_STRIDE)) ?
          needed_y_q + Y_BITS'(ROW_STRIDE) : Y_BITS'(HEIGHT - 1);

    if (rst_i) valid_o <= 1'b0;
    else if (enable_i) valid_o <= issue;
    if (enable_i) level_o <= level;
  end
endmodule
