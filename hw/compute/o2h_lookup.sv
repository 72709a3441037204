// A function of each code from a table, of which every lane has a copy. With FRACTION_BITS, that
// many low bits of the code interpolate, and a word is {slope to the next entry, entry}.
module o2h_lookup #(
    parameter int LANES = 2,
    parameter int IN_BITS = 8,
    parameter int OUT_BITS = 8,
    parameter int FRACTION_BITS = 2,
    parameter int SLOPE_BITS = 4,  // signed; 0 without a fraction
    parameter int SLOPE_A_PORT = 0,
    parameter int SLOPE_B_PORT = 0,
    parameter TABLE_FILE = "",
    parameter int TABLE_STYLE = 0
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
  localparam int STAGES = FRACTION_BITS > 0 ? 5 : 2;
  localparam int INDEX_BITS = IN_BITS - FRACTION_BITS;
  localparam int ADDRESS_BITS = INDEX_BITS > 0 ? INDEX_BITS : 1;

  logic [STAGES-1:0] advance;
  assign in_ready_o = out_ready_i || !out_valid_o;

  o2h_pipeline #(STAGES) pipeline (clk_i, rst_i, in_ready_o, in_valid_i, advance, out_valid_o);

  for (genvar l = 0; l < LANES; l++) begin : g_lane
    logic [IN_BITS-1:0] code_q;
    logic [SLOPE_BITS+OUT_BITS-1:0] word;

    always_ff @(posedge clk_i) if (advance[0]) code_q <= in_data_i[l*IN_BITS+:IN_BITS];

    o2h_rom #(SLOPE_BITS + OUT_BITS, 1 << INDEX_BITS, TABLE_FILE, TABLE_STYLE) entries (
        .clk_i,
        .enable_i(advance[1]),
        .address_i(ADDRESS_BITS'(code_q >> FRACTION_BITS)),
        .data_o(word)
    );

    if (FRACTION_BITS == 0) begin : g_direct
      assign out_data_o[l*OUT_BITS+:OUT_BITS] = word;
    end else begin : g_interpolate
      localparam int FINE_BITS = OUT_BITS + FRACTION_BITS;
      logic [FRACTION_BITS-1:0] fraction_q;
      logic [OUT_BITS-1:0] entry_q, later_entry_q;
      logic signed [SLOPE_BITS+FRACTION_BITS:0] rise;
      logic [FINE_BITS-1:0] fine_q;
      wire unused = &{rise, fine_q};

      o2h_multiply #(SLOPE_BITS, FRACTION_BITS + 1, SLOPE_A_PORT, SLOPE_B_PORT) multiply (
          .clk_i,
          .enable_i(advance[2] || advance[3]),
          .a_i(word[OUT_BITS+:SLOPE_BITS]),
          .b_i({1'b0, fraction_q}),
          .product_o(rise)
      );

      always_ff @(posedge clk_i) begin
        if (advance[1]) fraction_q <= code_q[FRACTION_BITS-1:0];
        if (advance[2]) entry_q <= word[OUT_BITS-1:0];
        if (advance[3]) later_entry_q <= entry_q;
        if (advance[4])
          fine_q <= (FINE_BITS'({later_entry_q, 1'b1}) << (FRACTION_BITS - 1)) + FINE_BITS'(rise);
      end
      assign out_data_o[l*OUT_BITS+:OUT_BITS] = fine_q[FRACTION_BITS+:OUT_BITS];
    end
  end
endmodule
