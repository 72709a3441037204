// Runs WeightsInstructions: each port reads its share and passes it straight to the weight memory.
// The requests run ahead of the data by up to four instructions, so the ports never fall idle.
module o2h_weights_mover #(
    parameter int PORTS = 2,
    parameter int BEAT_BYTES = 8,
    parameter int ROW_BEATS = 2,  // of one port's share
    parameter int ROW_BITS = 8
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          valid_i,
    output logic                          ready_o,
    input  logic [             11*32-1:0] instruction_i,    // steady from a cycle before valid_i
    output logic                          ended_o,
    output logic                          damaged_o,
    output logic [             PORTS-1:0] burst_valid_o,
    input  logic [             PORTS-1:0] burst_taken_i,
    output logic [          PORTS*38-1:0] bursts_o,
    input  logic [             PORTS-1:0] beat_valid_i,
    input  logic [             PORTS-1:0] beat_ends_job_i,
    input  logic [PORTS*BEAT_BYTES*8-1:0] beats_i,
    // Where each port's beat belongs.
    output logic [          PORTS*32-1:0] rows_o,
    output logic [           PORTS*8-1:0] parts_o
);
  localparam int OPEN_INSTRUCTIONS = 4;

  logic [31:0] offset, port_stride, port_bytes, first_row;
  logic [63:0] data_crcs;
  assign {data_crcs, first_row, port_bytes, port_stride, offset} = instruction_i[4*32+:6*32];
  wire unused = ^{instruction_i, data_crcs, first_row, port_bytes, port_stride};

  logic [PORTS-1:0] is_idle, has_passed, is_damaged;
  logic may_open;
  assign ready_o = &is_idle && may_open;
  assign ended_o = &has_passed;
  assign damaged_o = |is_damaged;
  wire starts = valid_i && ready_o;

  o2h_credits #(.COUNT(OPEN_INSTRUCTIONS)) open_instructions (
      .clk_i, .rst_i, .spend_i(starts), .refund_i(ended_o), .available_o(may_open));

  genvar p;
  generate
  for (p = 0; p < PORTS; p = p + 1) begin : g_port
    logic [31:0] share_offset;
    if (p == 0) begin : g_first
      assign share_offset = offset;
    end else begin : g_second
      always_ff @(posedge clk_i) share_offset <= offset + port_stride;
    end

    o2h_burst_splitter #(.BEAT_BYTES(BEAT_BYTES), .MOST_CREDITS(0)) splitter (
        .clk_i, .rst_i, .span_valid_i(starts), .span_ready_o(is_idle[p]),
        .span_offset_i(share_offset), .span_bytes_i(port_bytes[24:0]), .span_ends_job_i(1'b1),
        .new_credits_i(2'd0), .burst_valid_o(burst_valid_o[p]), .burst_taken_i(burst_taken_i[p]),
        .burst_o(bursts_o[p*38+:38]));

    logic [ROW_BITS-1:0] job_row, row_q;
    logic [(ROW_BEATS > 1 ? $clog2(ROW_BEATS) : 1)-1:0] part;
    logic unused_has_job, is_first_q, ends_row, passed;
    wire arrives = beat_valid_i[p];
    wire ends_job = arrives && beat_ends_job_i[p];
    wire [ROW_BITS-1:0] row = is_first_q ? job_row : row_q;
    assign rows_o[p*32+:32] = 32'(row);
    assign parts_o[p*8+:8]  = 8'(part);

    o2h_beat_queue #(.WIDTH(ROW_BITS), .DEPTH(OPEN_INSTRUCTIONS)) first_rows (
        .clk_i, .rst_i, .push_i(starts), .data_i(first_row[ROW_BITS-1:0]),
        .valid_o(unused_has_job), .pop_i(ends_job), .data_o(job_row));
    o2h_counter #(.COUNT(ROW_BEATS)) parts (
        .clk_i, .rst_i(rst_i || ends_job), .step_i(arrives), .value_o(part), .last_o(ends_row));

    always_ff @(posedge clk_i) begin
      is_first_q <= rst_i || (arrives ? ends_job : is_first_q);
      if (arrives) row_q <= row + ROW_BITS'(ends_row);
    end

    o2h_data_check #(.BEAT_BYTES(BEAT_BYTES)) check (
        .clk_i, .rst_i, .announce_i(starts), .is_checked_i(1'b1), .crc_i(data_crcs[p*32+:32]),
        .beat_valid_i(arrives), .beat_ends_job_i(beat_ends_job_i[p]),
        .beat_i(beats_i[p*BEAT_BYTES*8+:BEAT_BYTES*8]), .passed_o(passed),
        .damaged_o(is_damaged[p]));
    o2h_stock #(.MOST(OPEN_INSTRUCTIONS)) passed_shares (
        .clk_i, .rst_i, .add_i(passed), .remove_i(ended_o), .any_o(has_passed[p]));
  end
  endgenerate
endmodule
