// Lets each lane of the array read any bank, as long as the active lanes read different ones.
//
// The lanes' addresses come two cycles after their banks, and reach the banks a cycle later. The
// banks answer in READ_CYCLES, and the words reach the lanes a cycle after that.
module o2h_crossbar #(
    parameter int PIXELS = 3,
    parameter int WIDTH = 32,
    parameter int ADDRESS_BITS = 10,
    parameter int READ_CYCLES = 2,
    // Derived from the above; do not set.
    parameter int BANK_BITS = PIXELS > 1 ? $clog2(PIXELS) : 1
) (
    input  logic                           clk_i,
    input  logic [             PIXELS-1:0] lane_active_i,  // with the banks
    input  logic [   PIXELS*BANK_BITS-1:0] lane_banks_i,
    input  logic [PIXELS*ADDRESS_BITS-1:0] lane_addresses_i,
    output logic [PIXELS*ADDRESS_BITS-1:0] bank_addresses_o,
    input  logic [       PIXELS*WIDTH-1:0] bank_words_i,
    output logic [       PIXELS*WIDTH-1:0] lane_words_o
);
  // The lanes whose number has this bit.
  function automatic logic [PIXELS-1:0] lanes_with_bit(input int place);
    for (int lane = 0; lane < PIXELS; lane++) lanes_with_bit[lane] = 1'(lane >> place);
  endfunction

  genvar b, l, n;
  generate
  for (b = 0; b < PIXELS; b = b + 1) begin : g_bank
    logic [PIXELS-1:0] readers;  // at most one
    logic [BANK_BITS-1:0] reader;
    logic [ADDRESS_BITS-1:0] address;
    always_ff @(posedge clk_i)
      for (int lane = 0; lane < PIXELS; lane++)
        readers[lane] <=
            lane_active_i[lane] && lane_banks_i[lane*BANK_BITS+:BANK_BITS] == BANK_BITS'(b);
    for (n = 0; n < BANK_BITS; n = n + 1) begin : g_reader_bit
      localparam logic [PIXELS-1:0] LANES = lanes_with_bit(n);
      always_ff @(posedge clk_i) reader[n] <= |(readers & LANES);
    end
    o2h_tree_select #(.WIDTH(ADDRESS_BITS), .COUNT(PIXELS)) u_address (
        .items_i(lane_addresses_i), .index_i(reader), .item_o(address));
    always_ff @(posedge clk_i) bank_addresses_o[b*ADDRESS_BITS+:ADDRESS_BITS] <= address;
  end

  for (l = 0; l < PIXELS; l = l + 1) begin : g_lane
    logic [BANK_BITS-1:0] bank;
    logic [WIDTH-1:0] word;
    o2h_operand_delay #(.WIDTH(BANK_BITS), .STAGES(3 + READ_CYCLES)) u_bank (
        .clk_i, .data_i(lane_banks_i[l*BANK_BITS+:BANK_BITS]), .data_o(bank));
    o2h_tree_select #(.WIDTH(WIDTH), .COUNT(PIXELS)) u_word (
        .items_i(bank_words_i), .index_i(bank), .item_o(word));
    always_ff @(posedge clk_i) lane_words_o[l*WIDTH+:WIDTH] <= word;
  end
  endgenerate
endmodule
