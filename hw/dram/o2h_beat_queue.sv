// A short FIFO in LUT RAM, whose writer must count the room. A beat is offered two cycles after it
// came, and takes one of DEPTH places until it is popped. Pop only while valid_o is high.
//
// Unlike o2h_fifo_store it reads the oldest beat anew in every cycle, so its output register has no
// enable, however wide it is.
module o2h_beat_queue #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 4   // a power of two, at least 2
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic             push_i,
    input  logic [WIDTH-1:0] data_i,
    output logic             valid_o,
    input  logic             pop_i,
    output logic [WIDTH-1:0] data_o
);
  localparam int BITS = $clog2(DEPTH);

  // These count modulo twice the depth, which tells a full queue from an empty one.
  logic [BITS:0] free_place_q, oldest_q, second_oldest_q;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      free_place_q <= '0;
      oldest_q <= '0;
      second_oldest_q <= (BITS + 1)'(1);
      valid_o <= 1'b0;
    end else begin
      if (push_i) free_place_q <= free_place_q + 1'b1;
      if (pop_i) begin
        oldest_q <= second_oldest_q;
        second_oldest_q <= second_oldest_q + 1'b1;
      end
      valid_o <= pop_i ? free_place_q != second_oldest_q : free_place_q != oldest_q;
    end

  o2h_ram #(.WIDTH(WIDTH), .DEPTH(DEPTH), .STYLE("lut_ram")) memory (
      .clk_i,
      .write_i(push_i),
      .write_address_i(free_place_q[BITS-1:0]),
      .write_data_i(data_i),
      .read_i(1'b1),
      .read_address_i(pop_i ? second_oldest_q[BITS-1:0] : oldest_q[BITS-1:0]),
      .read_data_o(data_o)
  );
endmodule
