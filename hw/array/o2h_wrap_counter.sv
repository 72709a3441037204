// Follows the low sum of an o2h_chain where it has outgrown its field, and gives the sum's upper
// bits in the cycle of the chain's last stage. They start at half their range.
//
// The field is looked at often enough that the sum moves by less than half its range in between.
// If a product can move it that far, the product's sign says which way it went. Otherwise the
// field's second bit says so, and a look after every few products is enough.
module o2h_wrap_counter #(
    parameter int LENGTH = 4,  // as in o2h_chain
    parameter int STAGES = 4,
    parameter int SPARE_BITS = 0,  // of the field, beyond a product
    parameter int BITS = 2
) (
    input  logic                clk_i,
    input  logic [2*STAGES-1:0] tops_i,      // the field's two top bits after each stage
    input  logic [  LENGTH-1:0] negative_i,  // each product's sign, with its operands
    output logic [    BITS-1:0] wraps_o
);
  localparam int STRIDE = SPARE_BITS > 0 ? 1 << (SPARE_BITS - 1) : 1;
  localparam int LOOKS = (STAGES + STRIDE - 1) / STRIDE;

  wire unused = ^{clk_i, tops_i, negative_i};
  genvar k;
  generate
  for (k = 0; k < LOOKS; k = k + 1) begin : g_look
    localparam int N = STAGES - 1 - (LOOKS - 1 - k) * STRIDE;
    wire [1:0] top = tops_i[2*N+:2] & {1'b1, SPARE_BITS > 0};
    logic [1:0] top_before;
    logic [BITS-1:0] wraps_before, wraps;
    logic rose;
    wire unused_bits = top[0] ^ top_before[0];
    if (k == 0) begin : g_first
      assign {wraps_before, top_before} = (BITS + 2)'(1 << (BITS + 1));
    end else begin : g_later
      o2h_operand_delay #(.WIDTH(BITS + 2), .STAGES(STRIDE)) u_before (
          .clk_i, .data_i({g_look[k-1].wraps, g_look[k-1].top}),
          .data_o({wraps_before, top_before}));
    end
    if (SPARE_BITS == 0 && N < LENGTH) begin : g_by_sign
      o2h_operand_delay #(.STAGES(3 + N % 2)) u_sign (
          .clk_i, .data_i(!negative_i[N]), .data_o(rose));
    end else begin : g_by_second_bit
      assign rose = top_before[0];
    end

    // One up or one down, in a form that takes a LUT per bit and no carry chain. BITS is at most 4.
    wire wrapped = top_before[1] == rose && top[1] != rose;
    wire [2:0] carries = 3'(wraps_before) ^ {3{!rose}};
    wire [3:0] flips = {&carries, &carries[1:0], carries[0], 1'b1} & {4{wrapped}};
    wire unused_flips = ^flips;
    assign wraps = wraps_before ^ flips[BITS-1:0];
  end
  endgenerate
  assign wraps_o = g_look[LOOKS-1].wraps;
endmodule
