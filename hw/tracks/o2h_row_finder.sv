// Keeps the indices that a load has brought, and turns them into the offsets of a table's rows:
//   first_offset_i + min(index, last_index_i) * stride_i
// So no index leads outside the table. The product is built a bit a cycle, and takes no DSP.
//
// While `is_active_i` is high, the inputs must be steady, and it goes through the indices from the
// first on. `found_o` is high for one cycle, 20 cycles after the start or after `next_i`, and
// `offset_o` is valid in that cycle. `has_row_o` is high from the next one until `next_i`.
module o2h_row_finder #(
    parameter int INDICES = 64
) (
    input  logic        clk_i,
    input  logic        rewind_i,  // the next index that is written is the first
    input  logic        write_i,
    input  logic [15:0] index_i,
    input  logic        is_active_i,
    input  logic [31:0] first_offset_i,
    input  logic [31:0] stride_i,
    input  logic [15:0] last_index_i,
    input  logic        next_i,
    output logic        found_o,
    output logic [31:0] offset_o,
    output logic        has_row_o
);
  logic [$clog2(INDICES)-1:0] write_place_q, read_place_q;
  logic [15:0] index;
  o2h_ram #(.WIDTH(16), .DEPTH(INDICES), .STYLE("lut_ram")) indices (
      .clk_i, .write_i, .write_address_i(write_place_q), .write_data_i(index_i), .read_i(1'b1),
      .read_address_i(read_place_q), .read_data_o(index));

  // An index is read, compared and clamped in a cycle each. Then come its bits, the lowest first.
  logic was_active_q, is_compared, is_multiplying_q, is_last_bit, is_beyond_q;
  logic [3:0] unused_bit;
  logic [15:0] bits_q;
  logic [31:0] addend_q;
  wire is_idle = !is_active_i;

  o2h_delay #(.STAGES(3)) to_product (
      .clk_i, .rst_i(is_idle), .data_i(!was_active_q || next_i), .data_o(is_compared));
  o2h_counter #(.COUNT(16)) bit_loop (
      .clk_i, .rst_i(!is_multiplying_q), .step_i(1'b1), .value_o(unused_bit), .last_o(is_last_bit));

  always_ff @(posedge clk_i) begin
    if (rewind_i) write_place_q <= '0;
    else if (write_i) write_place_q <= write_place_q + 1'b1;
    if (is_idle) read_place_q <= '0;
    else if (next_i) read_place_q <= read_place_q + 1'b1;

    was_active_q <= is_active_i;
    is_multiplying_q <= is_active_i && (is_compared || (is_multiplying_q && !is_last_bit));
    found_o <= is_active_i && is_multiplying_q && is_last_bit;
    has_row_o <= is_active_i && (found_o || (has_row_o && !next_i));

    is_beyond_q <= index > last_index_i;
    if (is_multiplying_q) begin
      bits_q   <= bits_q >> 1;
      addend_q <= addend_q << 1;
      if (bits_q[0]) offset_o <= offset_o + addend_q;
    end else begin
      bits_q   <= is_beyond_q ? last_index_i : index;
      addend_q <= stride_i;
      offset_o <= first_offset_i;
    end
  end
endmodule
