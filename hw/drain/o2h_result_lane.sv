// Gathers the codes of a chunk, which come LANES at a time in consecutive cycles, into its two
// planes. These are held from the cycle after `ends_chunk_i` until the next chunk ends.
module o2h_result_lane #(
    parameter int WORD_BYTES = 4,
    parameter int LANES = 2
) (
    input  logic                    clk_i,
    input  logic [    16*LANES-1:0] codes_i,
    input  logic                    ends_chunk_i,
    input  logic                    is_high_plane_i,
    output logic [8*WORD_BYTES-1:0] word_o
);
  logic [16*(WORD_BYTES-LANES)-1:0] earlier;
  logic [8*WORD_BYTES-1:0] low_word, high_word;
  wire [16*WORD_BYTES-1:0] chunk = {codes_i, earlier};

  always_ff @(posedge clk_i) begin
    earlier <= chunk[16*WORD_BYTES-1:16*LANES];
    if (ends_chunk_i)
      for (int k = 0; k < WORD_BYTES; k++) begin
        low_word[8*k+:8]  <= chunk[16*k+:8];
        high_word[8*k+:8] <= chunk[16*k+8+:8];
      end
  end
  assign word_o = is_high_plane_i ? high_word : low_word;
endmodule
