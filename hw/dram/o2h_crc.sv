// Computes zlib's crc32(SEED, message) of messages that come a word a cycle, the first byte lowest.
// The result is there for one cycle, two cycles after a message's last word.
module o2h_crc #(
    parameter int WIDTH = 64,  // at least 32
    parameter logic [31:0] SEED = 32'd0
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             valid_i,
    input  logic             is_last_i,
    input  logic [WIDTH-1:0] data_i,
    output logic             crc_valid_o,
    output logic [     31:0] crc_o
);
  localparam logic [31:0] POLYNOMIAL = 32'hEDB88320;

  // The bits of a word whose parity is one bit of the next remainder, once the old remainder has
  // been added to the word's low end. It follows that bit back through the shift register.
  function automatic [WIDTH-1:0] taps(input integer position);
    integer step;
    reg [31:0] state_taps;
    begin
      state_taps = 32'd1 << position;
      for (step = WIDTH - 1; step >= 0; step = step - 1) begin
        state_taps = {state_taps[30:0], ^(state_taps & POLYNOMIAL)};
        taps[step] = state_taps[0];
      end
    end
  endfunction

  // The high bits do not depend on the remainder, so they are summed a cycle ahead.
  logic [31:0] low_q, high_sum_q, remainder_q;
  logic valid_q, is_last_q, is_first_q;
  wire [31:0] low_sum = low_q ^ (is_first_q ? ~SEED : remainder_q);
  assign crc_o = ~remainder_q;

  always_ff @(posedge clk_i) begin
    valid_q <= !rst_i && valid_i;
    is_last_q <= is_last_i;
    // The enable keeps this out of a shift register with the stages before, whose output is slow.
    if (valid_i) low_q <= data_i[31:0];
    is_first_q <= rst_i || (valid_q ? is_last_q : is_first_q);
    crc_valid_o <= !rst_i && valid_q && is_last_q;
  end

  genvar b;
  generate
  for (b = 0; b < 32; b = b + 1) begin : g_bit
    localparam logic [WIDTH-1:0] TAPS = taps(b);
    localparam logic [WIDTH-1:0] HIGH_TAPS = TAPS >> 32 << 32;
    always_ff @(posedge clk_i) begin
      if (valid_i) high_sum_q[b] <= ^(data_i & HIGH_TAPS);
      if (valid_q) remainder_q[b] <= ^(low_sum & TAPS[31:0]) ^ high_sum_q[b];
    end
  end
  endgenerate
endmodule
