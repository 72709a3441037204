// 2^(ONE_BIT - d / 2^FRACTION_BITS), three cycles after d: a table for the fraction of d, and a
// shift by the rest. The shift's last part has no register, so `power_o` must go into one.
module o2h_power #(
    parameter int IN_BITS = 12,  // more than FRACTION_BITS
    parameter int FRACTION_BITS = 4,
    parameter int ONE_BIT = 22,
    parameter FILE = "",
    parameter logic [8*16-1:0] STYLE = "logic"
) (
    input  logic               clk_i,
    input  logic [IN_BITS-1:0] d_i,
    output logic [  ONE_BIT:0] power_o
);
  localparam int SHIFT_BITS = $clog2(ONE_BIT + 1);
  localparam int FINE_BITS = 3;  // of the shift, which are left for the last part

  logic [ONE_BIT:0] entry, entry_q, coarse_q;
  logic [SHIFT_BITS-1:0] shift_q, later_shift_q;
  logic [FINE_BITS-1:0] fine_shift;
  wire [IN_BITS-FRACTION_BITS-1:0] whole = d_i[IN_BITS-1:FRACTION_BITS];

  o2h_rom #(.WIDTH(ONE_BIT + 1), .DEPTH(1 << FRACTION_BITS), .FILE(FILE), .STYLE(STYLE)) entries (
      .clk_i, .enable_i(1'b1), .address_i(d_i[FRACTION_BITS-1:0]), .data_o(entry));
  o2h_operand_delay #(.WIDTH(FINE_BITS), .STAGES(1)) fine (
      .clk_i, .data_i(later_shift_q[FINE_BITS-1:0]), .data_o(fine_shift));

  always_ff @(posedge clk_i) begin
    shift_q <= |(whole >> SHIFT_BITS) ? '1 : SHIFT_BITS'(whole);
    {entry_q, later_shift_q} <= {entry, shift_q};
    coarse_q <= entry_q >> {later_shift_q[SHIFT_BITS-1:FINE_BITS], FINE_BITS'(0)};
  end
  assign power_o = coarse_q >> fine_shift;
endmodule
