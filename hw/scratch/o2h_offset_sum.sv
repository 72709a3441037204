// The two values that a sum of offsets in a Ring can come to, a cycle later. Both include the words
// of a pixel if the sum of the banks wraps. `less_o` is lower by the ring's size, and is the right
// one unless it is negative. `ring_i` must have been steady for a cycle.
module o2h_offset_sum #(
    parameter int ADDRESS_BITS = 10
) (
    input  logic                    clk_i,
    input  logic [        3*32-1:0] ring_i,
    input  logic [  ADDRESS_BITS:0] offset_i,
    input  logic                    bank_wraps_i,
    output logic [ADDRESS_BITS-1:0] plain_o,
    output logic [  ADDRESS_BITS:0] less_o
);
  wire [ADDRESS_BITS:0] size = ring_i[32+:ADDRESS_BITS+1];
  wire [ADDRESS_BITS:0] pixel_words = ring_i[64+:ADDRESS_BITS+1];
  wire unused = ^ring_i;

  logic [ADDRESS_BITS:0] minus_size, pixel_minus_size;
  always_ff @(posedge clk_i) begin
    minus_size <= -size;
    pixel_minus_size <= pixel_words - size;
    plain_o <= ADDRESS_BITS'(offset_i + (bank_wraps_i ? pixel_words : '0));
    less_o <= offset_i + (bank_wraps_i ? pixel_minus_size : minus_size);
  end
endmodule
