// A block RAM with two ports, port 0 lowest. Each reads in every cycle, and may write. The data
// comes two cycles after its address. It is undefined for a word that either port is writing.
module o2h_two_port_ram #(
    parameter int WIDTH = 16,
    parameter int ADDRESS_BITS = 10
) (
    input  logic                      clk_i,
    input  logic [2*ADDRESS_BITS-1:0] addresses_i,
    input  logic [               1:0] writes_i,
    input  logic [       2*WIDTH-1:0] write_data_i,
    output logic [       2*WIDTH-1:0] read_data_o
);
  (* no_rw_check, ram_style = "block", ramstyle = "no_rw_check, M20K" *)
  logic [WIDTH-1:0] words[0:(1<<ADDRESS_BITS)-1];

  genvar port;
  generate
  for (port = 0; port < 2; port = port + 1) begin : g_port
    wire [ADDRESS_BITS-1:0] address = addresses_i[port*ADDRESS_BITS+:ADDRESS_BITS];
    logic [WIDTH-1:0] word, word_q;
    // Not always_ff, which allows only one process to write the memory.
    always @(posedge clk_i) begin
      if (writes_i[port]) words[address] <= write_data_i[port*WIDTH+:WIDTH];
      word <= words[address];
    end
    always_ff @(posedge clk_i) word_q <= word;
    assign read_data_o[port*WIDTH+:WIDTH] = word_q;
  end
  endgenerate
endmodule
