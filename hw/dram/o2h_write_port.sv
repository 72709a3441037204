// The writing half of an AXI port. A client first pushes the beats of a burst into its queue here,
// of 32 places, and then offers the burst, as o2h_burst_splitter does. So no client can stall the
// port, and open bursts can be finished while the clients are in reset.
//
// A response with an error sets failed_o. No job is reported as written from then on, until `hold_i`.
module o2h_write_port #(
    parameter int CLIENTS = 2,
    parameter int BEAT_BYTES = 8,
    parameter int ADDRESS_BITS = 40
) (
    input  logic                            clk_i,
    input  logic                            bus_rst_i,
    input  logic                            hold_i,         // takes no burst, and finishes the open ones
    input  logic                            flush_i,        // empties the queues; only while idle
    input  logic [       ADDRESS_BITS-1:12] base_page_i,
    output logic                            idle_o,
    output logic                            failed_o,
    input  logic [             CLIENTS-1:0] push_i,
    input  logic [CLIENTS*BEAT_BYTES*9-1:0] beats_i,        // each {strobes, data}
    output logic [             CLIENTS-1:0] freed_o,        // a place in the queue
    input  logic [             CLIENTS-1:0] burst_valid_i,
    output logic [             CLIENTS-1:0] burst_taken_o,
    input  logic [          CLIENTS*38-1:0] bursts_i,
    output logic [             CLIENTS-1:0] job_written_o,  // its last burst has been answered
    output logic                            awvalid_o,
    input  logic                            awready_i,
    output logic [        ADDRESS_BITS-1:0] awaddr_o,
    output logic [                     3:0] awlen_o,
    output logic                            wvalid_o,
    input  logic                            wready_i,
    output logic [        BEAT_BYTES*8-1:0] wdata_o,
    output logic [          BEAT_BYTES-1:0] wstrb_o,
    output logic                            wlast_o,
    input  logic                            bvalid_i,
    input  logic [                     1:0] bresp_i
);
  localparam int WIDTH = BEAT_BYTES * 9;

  logic [CLIENTS-1:0] new_client;
  logic [3:0] new_length;
  logic opens, new_ends_job, unused_ends_span, closes_q;

  o2h_address_channel #(.CLIENTS(CLIENTS), .ADDRESS_BITS(ADDRESS_BITS)) addresses (
      .opens_o(opens), .client_o(new_client), .ends_o({new_ends_job, unused_ends_span}),
      .length_o(new_length), .closes_i(closes_q), .axi_valid_o(awvalid_o), .axi_ready_i(awready_i),
      .axi_address_o(awaddr_o), .axi_length_o(awlen_o), .*);

  // The data goes out in the order of the addresses, and does not wait for them to be accepted.
  logic [CLIENTS-1:0] next_client, sender_q;
  logic [3:0] next_length, later_beats_q;
  logic [CLIENTS*WIDTH-1:0] oldest_beats;
  logic has_next;
  wire may_begin = !wvalid_o || (wready_i && wlast_o);
  wire [CLIENTS-1:0] sends = wready_i ? sender_q : CLIENTS'(0);

  o2h_beat_queue #(.WIDTH(CLIENTS + 4), .DEPTH(8)) unsent_bursts (
      .clk_i, .rst_i(bus_rst_i), .push_i(opens), .data_i({new_length, new_client}),
      .valid_o(has_next), .pop_i(has_next && may_begin), .data_o({next_length, next_client}));
  o2h_one_hot_select #(.WIDTH(WIDTH), .COUNT(CLIENTS)) select (
      .items_i(oldest_beats), .choice_i(sender_q), .item_o({wstrb_o, wdata_o}));

  always_ff @(posedge clk_i)
    if (bus_rst_i || (may_begin && !has_next)) begin
      wvalid_o <= 1'b0;
      wlast_o  <= 1'b0;
      sender_q <= '0;
    end else if (may_begin) begin
      wvalid_o <= 1'b1;
      wlast_o <= next_length == 4'd0;
      sender_q <= next_client;
      later_beats_q <= next_length;
    end else if (wready_i) begin
      wlast_o <= later_beats_q == 4'd1;
      later_beats_q <= later_beats_q - 1'b1;
    end

  genvar c;
  generate
  for (c = 0; c < CLIENTS; c = c + 1) begin : g_client
    logic unused_valid;
    o2h_beat_queue #(.WIDTH(WIDTH), .DEPTH(32)) queue (
        .clk_i, .rst_i(flush_i), .push_i(push_i[c]), .data_i(beats_i[c*WIDTH+:WIDTH]),
        .valid_o(unused_valid), .pop_i(sends[c]), .data_o(oldest_beats[c*WIDTH+:WIDTH]));
  end
  endgenerate

  logic [CLIENTS-1:0] job_owner;  // none, unless the oldest open burst ends a job
  logic unused_is_open, is_error_q;

  o2h_beat_queue #(.WIDTH(CLIENTS), .DEPTH(8)) open_bursts (
      .clk_i, .rst_i(bus_rst_i), .push_i(opens), .data_i(new_client & {CLIENTS{new_ends_job}}),
      .valid_o(unused_is_open), .pop_i(closes_q), .data_o(job_owner));

  always_ff @(posedge clk_i) begin
    freed_o <= hold_i ? CLIENTS'(0) : sends;
    closes_q <= !bus_rst_i && bvalid_i;
    is_error_q <= bresp_i != 2'b00;
    failed_o <= !hold_i && (failed_o || (closes_q && is_error_q));
    job_written_o <= closes_q && !is_error_q && !failed_o && !hold_i ? job_owner : CLIENTS'(0);
  end
endmodule
