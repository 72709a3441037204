// The loop nest of a sliding window. From the inside out, its levels are:
//   0 chunk of channels    1 pass over the kernel's columns    2 pass over its rows
//   3 fold of outputs      4 group of channels                 5 tile of pixels      6 output row
// Each beat says in `level_o` which level advances after it, 7 for the next frame; the levels
// inside that one start over.
//
// A run goes once through the innermost RUN_LEVELS levels, without a pause. It starts only while
// `credit_i` is high, and the first run of a tile only while `stored_i` is too. Its first beat
// comes two cycles later.
module o2h_window_walk #(
    parameter logic [7*32-1:0] COUNTS = {7{32'd1}},  // of each level, the innermost lowest
    parameter int RUN_LEVELS = 3  // 3 or 5
) (
    input  logic       clk_i,
    input  logic       rst_i,
    input  logic       credit_i,
    input  logic       stored_i,
    output logic       start_o,  // of a run
    // Not 0 while a tile starts: 2 if it is the last of its row, 3 if of its frame, else 1.
    output logic [1:0] tile_o,
    output logic       valid_o,
    output logic [2:0] level_o
);
  localparam int LEVEL_TILE = 5, LEVEL_ROW = 6;

  // The counters inside a run stand at its present beat, and the others at the next run.
  logic running_q, opens_tile_q;
  logic [6:0] last;
  logic [2:0] level_after_run_q;
  wire is_free = !running_q || &last[RUN_LEVELS-1:0];
  assign start_o = is_free && credit_i && (stored_i || !opens_tile_q);

  // The first level from `from` on that has not reached its end.
  function automatic logic [2:0] advancing(input logic [6:0] ends, input int from);
    advancing = 3'd7;
    for (int l = 6; l >= 0; l--) if (l >= from && !ends[l]) advancing = 3'(l);
  endfunction

  genvar l;
  generate
  for (l = 0; l < 7; l = l + 1) begin : g_level
    localparam int FIRST = l < RUN_LEVELS ? 0 : RUN_LEVELS;
    localparam logic [6:0] INSIDE = 7'((1 << l) - (1 << FIRST));
    wire moves = l < RUN_LEVELS ? running_q : start_o;
    o2h_lap_counter #(.COUNT(COUNTS[32*l+:32])) u_counter (
        .clk_i, .rst_i, .step_i(moves && &(last | ~INSIDE)), .last_o(last[l]));
  end
  endgenerate

  assign tile_o = !(start_o && opens_tile_q) ? 2'd0 :
                  !last[LEVEL_TILE] ? 2'd1 : !last[LEVEL_ROW] ? 2'd2 : 2'd3;

  always_ff @(posedge clk_i) begin
    running_q <= !rst_i && (start_o || !is_free);
    valid_o   <= !rst_i && running_q;
    if (rst_i) opens_tile_q <= 1'b1;
    else if (start_o) opens_tile_q <= advancing(last, RUN_LEVELS) >= 3'(LEVEL_TILE);
    if (is_free) level_after_run_q <= advancing(last, RUN_LEVELS);
    level_o <= &last[RUN_LEVELS-1:0] ? level_after_run_q : advancing(last, 0);
  end
endmodule
