// The pixels that wait for one lane of the array, up to 16. A pixel is its input's bank, which
// comes with `push_i`, and the rest, which comes two cycles later.
//
// The flags are registers. `bank_o` is the first pixel's, from a cycle after `filled_o` rises or a
// pop. `rest_o` takes that pixel's rest at each `look_i`, three or more cycles after its push.
module o2h_lane_queue #(
    parameter int BANK_BITS = 2,
    parameter int REST_BITS = 8
) (
    input  logic                 clk_i,
    input  logic                 rst_i,
    input  logic                 push_i,
    input  logic [BANK_BITS-1:0] bank_i,
    input  logic [REST_BITS-1:0] rest_i,
    input  logic                 look_i,
    input  logic                 pop_i,
    output logic                 filled_o,
    output logic                 nearly_full_o,  // there is room for exactly one
    output logic                 full_o,
    output logic [BANK_BITS-1:0] bank_o,
    output logic [REST_BITS-1:0] rest_o
);
  localparam int DEPTH = 16;
  localparam int SLOT_BITS = $clog2(DEPTH);

  logic [SLOT_BITS-1:0] first, free, count;  // `count` wraps to 0 when the queue is full
  wire [SLOT_BITS-1:0] one_more = count + 1'b1;
  wire [SLOT_BITS-1:0] one_fewer = count - 1'b1;
  always_ff @(posedge clk_i)
    if (rst_i) begin
      {first, free, count} <= '0;
      {filled_o, nearly_full_o, full_o} <= '0;
    end else begin
      if (push_i) free <= free + 1'b1;
      if (pop_i) first <= first + 1'b1;
      if (push_i != pop_i) begin
        count <= pop_i ? one_fewer : one_more;
        filled_o <= !pop_i || count != SLOT_BITS'(1);
        nearly_full_o <= pop_i ? full_o : count == SLOT_BITS'(DEPTH - 2);
        full_o <= !pop_i && nearly_full_o;
      end
    end

  o2h_ram #(.WIDTH(BANK_BITS), .DEPTH(DEPTH), .STYLE("lut_ram")) u_banks (
      .clk_i, .write_i(push_i), .write_address_i(free), .write_data_i(bank_i), .read_i(1'b1),
      .read_address_i(first), .read_data_o(bank_o));

  logic pushed;
  logic [SLOT_BITS-1:0] pushed_slot;
  o2h_delay #(.WIDTH(1 + SLOT_BITS), .STAGES(2)) u_pushed (
      .clk_i, .rst_i(1'b0), .data_i({push_i, free}), .data_o({pushed, pushed_slot}));
  o2h_ram #(.WIDTH(REST_BITS), .DEPTH(DEPTH), .STYLE("lut_ram")) u_rests (
      .clk_i, .write_i(pushed), .write_address_i(pushed_slot), .write_data_i(rest_i),
      .read_i(look_i), .read_address_i(first), .read_data_o(rest_o));
endmodule
