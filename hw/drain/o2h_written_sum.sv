// For simulation only: the sum of the codes that an instruction has written for its layer's
// channels. Synthesis drops it, since nothing reads the result.
module o2h_written_sum #(
    parameter int PIXELS = 3,
    parameter int WORD_BYTES = 4
) (
    input  logic                           clk_i,
    input  logic                           start_i,
    input  logic [                   14:0] chunks_i,
    input  logic [                    4:0] last_chunk_channels_i,
    input  logic                           has_two_planes_i,
    input  logic [             PIXELS-1:0] writes_i,
    input  logic                           is_high_plane_i,
    input  logic [PIXELS*8*WORD_BYTES-1:0] words_i,
    output logic [                   31:0] sum_o
);
  logic is_last_chunk;
  o2h_loop u_chunks (
      .clk_i, .restart_i(start_i), .count_i(chunks_i),
      .step_i(writes_i != '0 && is_high_plane_i == has_two_planes_i), .last_o(is_last_chunk));

  function automatic logic [31:0] sum_of_bytes(input logic [4:0] channels);
    sum_of_bytes = '0;
    for (int l = 0; l < PIXELS; l++)
      for (int k = 0; k < WORD_BYTES; k++)
        if (writes_i[l] && 5'(k) < channels)
          sum_of_bytes = sum_of_bytes + 32'(words_i[8*(l*WORD_BYTES+k)+:8]);
  endfunction

  wire [4:0] channels = is_last_chunk ? last_chunk_channels_i : 5'(WORD_BYTES);
  always_ff @(posedge clk_i)
    if (start_i) sum_o <= '0;
    else if (writes_i != '0) sum_o <= sum_o + (sum_of_bytes(channels) << {is_high_plane_i, 3'b0});
endmodule
