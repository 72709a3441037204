// A function of each code from a table, of which every lane has a copy. With FRACTION_BITS, that
// many low bits of the position interpolate, and a word is {slope to the next entry, entry}. The
// position is the code itself, or with IS_CENTRED its o2h_centred_position.
module o2h_lookup #(
    parameter int LANES = 2,
    parameter int IN_BITS = 8,
    parameter int OUT_BITS = 8,
    parameter int FRACTION_BITS = 2,
    parameter int WORDS = 1 << (IN_BITS - FRACTION_BITS),
    parameter int IS_CENTRED = 0,
    parameter int CENTRE = 0,
    parameter int ORIGIN = 0,
    parameter int SLOPE_BITS = 4,  // signed; 0 without a fraction
    parameter int SLOPE_A_PORT = 0,
    parameter int SLOPE_B_PORT = 0,
    `include "o2h_queue_declare.svh"
    parameter TABLE_FILE = "",
    parameter logic [8*16-1:0] TABLE_STYLE = "logic"
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      in_valid_i,
    output logic                      in_ready_o,
    input  logic [ LANES*IN_BITS-1:0] in_data_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [LANES*OUT_BITS-1:0] out_data_o
);
  localparam int STAGES = FRACTION_BITS > 0 ? 6 : 2;
  localparam int EARLY_STAGES = IS_CENTRED != 0 ? 4 : 0;
  localparam int ADDRESS_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
  localparam int POSITION_BITS = $clog2(WORDS) + FRACTION_BITS;

  logic finished;
  logic [LANES*OUT_BITS-1:0] codes;
  wire take = in_valid_i && in_ready_o;

  o2h_delay #(.WIDTH(1), .STAGES(EARLY_STAGES + STAGES)) valids (
      .clk_i, .rst_i, .data_i(take), .data_o(finished));
  o2h_result_queue #(
      .WIDTH(LANES * OUT_BITS), .CREDITS(QUEUE_CREDITS), .STYLE(QUEUE_STYLE)
  ) results (
      .credit_o(in_ready_o), .spend_i(take), .valid_i(finished), .last_i(1'b1), .data_i(codes), .*);

  genvar l;
  generate
  for (l = 0; l < LANES; l = l + 1) begin : g_lane
    wire [IN_BITS-1:0] code = in_data_i[l*IN_BITS+:IN_BITS];
    logic [POSITION_BITS-1:0] position;
    logic [SLOPE_BITS+OUT_BITS-1:0] word;
    // Yosys would move this register into the DSP, and leave the route there behind a block RAM.
`ifdef YOSYS
    (* keep *)
`endif
    logic [SLOPE_BITS+OUT_BITS-1:0] word_q;

    if (IS_CENTRED != 0) begin : g_centred
      o2h_centred_position #(
          .IN_BITS(IN_BITS), .POSITION_BITS(POSITION_BITS), .CENTRE(CENTRE), .ORIGIN(ORIGIN)
      ) place (
          .clk_i, .code_i(code), .position_o(position));
    end else begin : g_even
      assign position = code;
    end

    o2h_rom #(
        .WIDTH(SLOPE_BITS + OUT_BITS), .DEPTH(WORDS), .FILE(TABLE_FILE), .STYLE(TABLE_STYLE)
    ) entries (
        .clk_i, .enable_i(1'b1), .address_i(ADDRESS_BITS'(position >> FRACTION_BITS)),
        .data_o(word));
    always_ff @(posedge clk_i) word_q <= word;

    if (FRACTION_BITS == 0) begin : g_direct
      assign codes[l*OUT_BITS+:OUT_BITS] = word_q;
    end else begin : g_interpolate
      logic [FRACTION_BITS-1:0] fraction_q, later_fraction_q;
      logic [OUT_BITS-1:0] entry, code_q;
      logic signed [SLOPE_BITS+FRACTION_BITS:0] rise, rise_q;
      wire [OUT_BITS+FRACTION_BITS-1:0] fine_rise = (OUT_BITS + FRACTION_BITS)'(rise_q);
      wire unused = &{rise_q, fine_rise};

      o2h_multiply #(
          .A_BITS(SLOPE_BITS), .B_BITS(FRACTION_BITS + 1), .A_PORT(SLOPE_A_PORT),
          .B_PORT(SLOPE_B_PORT)
      ) multiply (
          .clk_i, .a_i(word_q[OUT_BITS+:SLOPE_BITS]), .b_i({1'b0, later_fraction_q}),
          .product_o(rise));
      o2h_operand_delay #(.WIDTH(OUT_BITS), .STAGES(3)) wait_for_rise (
          .clk_i, .data_i(word_q[OUT_BITS-1:0]), .data_o(entry));

      always_ff @(posedge clk_i) begin
        {later_fraction_q, fraction_q} <= {fraction_q, position[FRACTION_BITS-1:0]};
        rise_q <= rise;
        // The highest bit that is shifted out rounds the rise.
        code_q <= entry + fine_rise[FRACTION_BITS+:OUT_BITS] +
            OUT_BITS'(fine_rise[FRACTION_BITS-1]);
      end
      assign codes[l*OUT_BITS+:OUT_BITS] = code_q;
    end
  end
  endgenerate
endmodule
