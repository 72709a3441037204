// The reading half of an AXI port. Clients offer the bursts of o2h_burst_splitter, and get their
// beats in order, two cycles after the port. They cannot stop them.
//
// A beat with an error sets failed_o. Neither it nor any later one is passed on, until `hold_i`.
module o2h_read_port #(
    parameter int CLIENTS = 2,
    parameter int BEAT_BYTES = 8,
    parameter int ADDRESS_BITS = 40
) (
    input  logic                     clk_i,
    input  logic                     bus_rst_i,
    input  logic                     hold_i,            // takes no burst, and finishes the open ones
    input  logic [ADDRESS_BITS-1:12] base_page_i,
    output logic                     idle_o,
    output logic                     failed_o,
    input  logic [      CLIENTS-1:0] burst_valid_i,
    output logic [      CLIENTS-1:0] burst_taken_o,
    input  logic [   CLIENTS*38-1:0] bursts_i,
    output logic [      CLIENTS-1:0] beat_valid_o,
    output logic                     beat_ends_span_o,
    output logic                     beat_ends_job_o,
    output logic [ BEAT_BYTES*8-1:0] beat_o,
    output logic                     arvalid_o,
    input  logic                     arready_i,
    output logic [ ADDRESS_BITS-1:0] araddr_o,
    output logic [              3:0] arlen_o,
    input  logic                     rvalid_i,
    input  logic [ BEAT_BYTES*8-1:0] rdata_i,
    input  logic [              1:0] rresp_i,
    input  logic                     rlast_i
);
  logic [CLIENTS-1:0] new_client, client;
  logic [1:0] new_ends, ends;
  logic [3:0] unused_length;
  logic [BEAT_BYTES*8-1:0] data_q;
  logic opens, unused_is_open, arrives_q, closes_q, is_error_q;

  o2h_address_channel #(.CLIENTS(CLIENTS), .ADDRESS_BITS(ADDRESS_BITS)) addresses (
      .opens_o(opens), .client_o(new_client), .ends_o(new_ends), .length_o(unused_length),
      .closes_i(closes_q), .axi_valid_o(arvalid_o), .axi_ready_i(arready_i),
      .axi_address_o(araddr_o), .axi_length_o(arlen_o), .*);
  o2h_beat_queue #(.WIDTH(CLIENTS + 2), .DEPTH(8)) open_bursts (
      .clk_i, .rst_i(bus_rst_i), .push_i(opens), .data_i({new_ends, new_client}),
      .valid_o(unused_is_open), .pop_i(closes_q), .data_o({ends, client}));

  always_ff @(posedge clk_i) begin
    arrives_q <= !bus_rst_i && rvalid_i;
    closes_q <= !bus_rst_i && rvalid_i && rlast_i;
    is_error_q <= rresp_i != 2'b00;
    data_q <= rdata_i;

    failed_o <= !hold_i && (failed_o || (arrives_q && is_error_q));
    beat_valid_o <= arrives_q && !is_error_q && !failed_o && !hold_i ? client : CLIENTS'(0);
    {beat_ends_job_o, beat_ends_span_o} <= closes_q ? ends : 2'b00;
    beat_o <= data_q;
  end
endmodule
