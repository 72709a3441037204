// Writes tables in the cycles in which o2h_epilogue_table has no code to look up. In such a cycle
// all lanes have index 0, so the pair of entries that they address is the table's first. This
// module gives them that pair's number for each port, which is thus also the address of a write.
//
// Each port writes one pair, so a word of 16 bytes takes two cycles.
module o2h_epilogue_table_writer #(
    parameter int WORD_BYTES = 8,
    parameter int PAIR_BITS  = 10
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    start_i,
    input  logic [   PAIR_BITS-1:0] start_pair_i,
    input  logic                    valid_i,
    output logic                    ready_o,
    input  logic [8*WORD_BYTES-1:0] word_i,
    output logic                    settled_o,

    input  logic                   is_idle_i,
    input  logic [  PAIR_BITS-1:0] table_pair_i,   // the first of the table in use
    output logic [2*PAIR_BITS-1:0] first_pairs_o,  // a cycle after is_idle_i
    output logic [            1:0] writes_o,       // these two a cycle after that
    output logic [           63:0] entries_o
);
  localparam int PORTS = WORD_BYTES > 4 ? 2 : 1;

  logic [PAIR_BITS-1:0] pair_q;
  logic [63:0] entries_q;
  logic writes_q;

  wire [127:0] word = 128'(word_i);
  wire writes = valid_i && is_idle_i;
  wire is_upper_half = WORD_BYTES > 8 && pair_q[1];  // tables start at a multiple of four pairs
  assign ready_o   = is_idle_i && (WORD_BYTES <= 8 || is_upper_half);
  assign settled_o = !writes_q && !writes_o[0];

  always_ff @(posedge clk_i) begin
    if (start_i) pair_q <= start_pair_i;
    else if (writes) pair_q <= pair_q + PAIR_BITS'(PORTS);

    first_pairs_o <= is_idle_i ? {pair_q | PAIR_BITS'(1), pair_q} : {2{table_pair_i}};
    entries_q <= is_upper_half ? word[127:64] : word[63:0];
    writes_q <= writes && !rst_i;

    entries_o <= entries_q;
    writes_o <= {writes_q && PORTS == 2, writes_q};
  end
endmodule
