// The result queue of an engine with several pixels per tile. Beats arrive fold by fold, each with
// its place in pixel order, and leave in that order, at the earliest three cycles later.
//
// A credit pays for a whole tile, whose last beat is marked by `last_i`. The ring of 2^PLACE_BITS
// places must hold CREDITS tiles. `in_order_i` says that all earlier places have been written.
module o2h_pixel_order #(
    parameter int WIDTH = 8,
    parameter int CREDITS = 2,
    parameter int PLACE_BITS = 2,
    parameter logic [8*16-1:0] STYLE = "logic"
) (
    input  logic                  clk_i,
    input  logic                  rst_i,
    output logic                  credit_o,
    input  logic                  spend_i,
    input  logic                  valid_i,
    input  logic                  last_i,
    input  logic                  in_order_i,
    input  logic [PLACE_BITS-1:0] place_i,
    input  logic [     WIDTH-1:0] data_i,
    output logic                  out_valid_o,
    input  logic                  out_ready_i,
    output logic [     WIDTH-1:0] out_data_o
);
  logic [PLACE_BITS-1:0] next_q, newest_q;  // the first and the last place that can be read
  logic [PLACE_BITS-1:0] completed_place;
  logic filled_q, refund_q, completes, may_read, ends_tile;

  always_ff @(posedge clk_i) begin
    if (completes) newest_q <= completed_place;
    if (rst_i) begin
      next_q <= '0;
      {filled_q, refund_q} <= '0;
    end else begin
      if (may_read && filled_q) next_q <= next_q + 1'b1;
      filled_q <= completes || (filled_q && !(may_read && next_q == newest_q));
      refund_q <= out_valid_o && out_ready_i && ends_tile;
    end
  end

  o2h_credits #(.COUNT(CREDITS)) u_credits (
      .clk_i, .rst_i, .spend_i, .refund_i(refund_q), .available_o(credit_o));
  o2h_stream_ram #(
      .WIDTH(WIDTH + 1), .DEPTH(1 << PLACE_BITS), .MARK_BITS(1 + PLACE_BITS), .STYLE(STYLE)
  ) u_ring (
      .clk_i, .rst_i, .write_i(valid_i), .write_address_i(place_i), .write_data_i({last_i, data_i}),
      .mark_i({valid_i && in_order_i, place_i}), .mark_o({completes, completed_place}),
      .has_word_i(filled_q), .read_address_i(next_q), .may_read_o(may_read), .out_valid_o,
      .out_ready_i, .out_data_o({ends_tile, out_data_o}));
endmodule
