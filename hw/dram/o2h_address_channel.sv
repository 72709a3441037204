// The read or the write address channel of an AXI port, shared by clients that offer the bursts of
// o2h_burst_splitter. It keeps at most 8 bursts open, and starts one every three cycles at best.
//
// Clients are served in rounds: each one that waits when a round begins gets one burst in it.
// While `hold_i` is high no burst is taken, but one that has been taken goes out.
module o2h_address_channel #(
    parameter int CLIENTS = 2,
    parameter int ADDRESS_BITS = 40
) (
    input  logic                     clk_i,
    input  logic                     bus_rst_i,
    input  logic                     hold_i,
    input  logic [ADDRESS_BITS-1:12] base_page_i,
    input  logic [      CLIENTS-1:0] burst_valid_i,
    output logic [      CLIENTS-1:0] burst_taken_o,
    input  logic [   CLIENTS*38-1:0] bursts_i,
    // A cycle for each burst, before it goes out: its client's bit, and the burst less its offset.
    output logic                     opens_o,
    output logic [      CLIENTS-1:0] client_o,
    output logic [              1:0] ends_o,
    output logic [              3:0] length_o,
    input  logic                     closes_i,
    output logic                     idle_o,
    output logic                     axi_valid_o,
    input  logic                     axi_ready_i,
    output logic [ ADDRESS_BITS-1:0] axi_address_o,
    output logic [              3:0] axi_length_o
);
  logic [CLIENTS-1:0] round_q;  // the clients that this round has yet to serve
  logic [3:0] open_q;
  logic [31:0] offset_q;
  logic [37:0] burst;
  logic takes_q, has_burst_q, channel_is_free_q;
  assign axi_valid_o = !channel_is_free_q;

  wire may_open = !open_q[3] && !takes_q;
  wire in_round = round_q != '0;
  wire will_take = may_open && in_round && !has_burst_q && !hold_i;
  wire [CLIENTS-1:0] first_in_round = round_q & -round_q;
  // AXI3 lets a write's response come before its address has been accepted.
  assign idle_o = open_q == '0 && !in_round && channel_is_free_q && !has_burst_q;

  o2h_one_hot_select #(.WIDTH(38), .COUNT(CLIENTS)) select (
      .items_i(bursts_i), .choice_i(burst_taken_o), .item_o(burst));

  always_ff @(posedge clk_i)
    if (bus_rst_i || hold_i) round_q <= '0;
    else if (may_open && !in_round) round_q <= burst_valid_i;
    else round_q <= round_q & ~burst_taken_o;

  always_ff @(posedge clk_i)
    if (bus_rst_i) begin
      burst_taken_o <= '0;
      takes_q <= 1'b0;
      opens_o <= 1'b0;
      open_q <= '0;
      has_burst_q <= 1'b0;
      channel_is_free_q <= 1'b1;
    end else begin
      burst_taken_o <= will_take ? first_in_round : CLIENTS'(0);
      takes_q <= will_take;
      opens_o <= takes_q;
      open_q <= open_q + {4{closes_i}} + 4'(takes_q);
      has_burst_q <= takes_q || (has_burst_q && axi_valid_o);
      channel_is_free_q <= channel_is_free_q ? !has_burst_q : axi_ready_i;
    end

  always_ff @(posedge clk_i) begin
    client_o <= burst_taken_o;
    if (takes_q) {ends_o, length_o, offset_q} <= burst;
    if (channel_is_free_q) begin
      axi_address_o <= {base_page_i + (ADDRESS_BITS - 12)'(offset_q[31:12]), offset_q[11:0]};
      axi_length_o  <= length_o;
    end
  end
endmodule
