// One constant of one lane, which may differ from channel to channel. Only its low STORED_BITS do,
// and they come from an o2h_table_rom in `row_i`. They are delayed by DELAY cycles on the way to
// their use. The other bits are those of SHARED.
module o2h_table_constant #(
    parameter int BITS = 8,
    parameter int STORED_BITS = 3,
    parameter logic [95:0] SHARED = 96'd16,  // 0 in the stored bits
    parameter int POSITION = 0,  // of the stored bits in `row_i`
    parameter int ROW_BITS = 3,
    parameter int DELAY = 0
) (
    input  logic                clk_i,
    input  logic [ROW_BITS-1:0] row_i,
    output logic [    BITS-1:0] value_o
);
  wire unused = &{clk_i, row_i};

  generate
  if (STORED_BITS == 0) begin : g_uniform
    assign value_o = SHARED[BITS-1:0];
  end else begin : g_stored
    logic [STORED_BITS-1:0] bits;
    o2h_operand_delay #(.WIDTH(STORED_BITS), .STAGES(DELAY)) line (
        .clk_i, .data_i(row_i[POSITION+:STORED_BITS]), .data_o(bits));
    assign value_o = SHARED[BITS-1:0] | BITS'(bits);
  end
  endgenerate
endmodule
