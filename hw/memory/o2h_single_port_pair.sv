// An o2h_ram made of two single-port memories, such as the iCE40's SPRAM. It takes a write and a
// read in every cycle, provided that each side goes through the addresses in order. DEPTH is even.
//
// Even addresses lie in one bank and odd ones in the other. A write to the bank that is being read
// waits for a cycle. By then the next read and the next write both need the other bank.
module o2h_single_port_pair #(
    parameter int WIDTH = 8,
    parameter int DEPTH = 4,  // at least 4
    // Derived from the above; do not set.
    parameter int ADDRESS_BITS = $clog2(DEPTH)
) (
    input  logic                    clk_i,
    input  logic                    rst_i,
    input  logic                    write_i,
    input  logic [ADDRESS_BITS-1:0] write_address_i,
    input  logic [       WIDTH-1:0] write_data_i,
    input  logic                    read_i,
    input  logic [ADDRESS_BITS-1:0] read_address_i,
    output logic [       WIDTH-1:0] read_data_o
);
  logic [ADDRESS_BITS-2:0] waiting_row_q;
  logic [WIDTH-1:0] waiting_data_q, kept_q;
  logic was_read_q, was_odd_q;

  genvar b;
  generate
  for (b = 0; b < 2; b = b + 1) begin : g_bank
    (* ram_style = "huge" *) logic [WIDTH-1:0] words[0:DEPTH/2-1];
    logic [WIDTH-1:0] word_q;
    logic has_waited_q;
    wire reads = read_i && read_address_i[0] == 1'(b);
    wire is_wanted = write_i && write_address_i[0] == 1'(b);
    wire writes = has_waited_q || (is_wanted && !reads);
    wire [ADDRESS_BITS-2:0] write_row =
        has_waited_q ? waiting_row_q : write_address_i[ADDRESS_BITS-1:1];
    wire [ADDRESS_BITS-2:0] row = writes ? write_row : read_address_i[ADDRESS_BITS-1:1];

    always_ff @(posedge clk_i) has_waited_q <= !rst_i && is_wanted && reads;
    always_ff @(posedge clk_i)
      if (writes) words[row] <= has_waited_q ? waiting_data_q : write_data_i;
      else word_q <= words[row];
  end
  endgenerate

  // A bank's output is good for one cycle only.
  assign read_data_o = !was_read_q ? kept_q : was_odd_q ? g_bank[1].word_q : g_bank[0].word_q;

  always_ff @(posedge clk_i) begin
    waiting_row_q <= write_address_i[ADDRESS_BITS-1:1];
    waiting_data_q <= write_data_i;
    was_read_q <= read_i;
    was_odd_q <= read_address_i[0];
    kept_q <= read_data_o;
  end
endmodule
