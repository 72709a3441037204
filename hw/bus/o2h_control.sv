// The reset of the core, and what the status registers say about it. Either reset, however short,
// holds the core for 16 cycles.
module o2h_control #(
    parameter int INPUTS  = 1,
    parameter int OUTPUTS = 1
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic soft_reset_i,
    input  logic loaded_i,
    output logic core_reset_o,
    output logic ready_o,       // frames may flow
    output logic sending_o,     // and results too

    input  logic [ INPUTS-1:0] input_taken_i,   // a beat moves
    input  logic               inside_frame_i,  // an input has part of a frame
    input  logic [ INPUTS-1:0] input_done_i,
    input  logic [OUTPUTS-1:0] output_done_i,
    output logic               frame_done_o,
    output logic               busy_o,
    output logic [       31:0] frames_in_o,
    output logic [       31:0] frames_out_o,
    output logic [       31:0] cycles_o
);
  logic [4:0] reset_age_q;  // stops at 16
  logic inputs_uneven, unused_done, unused_uneven;
  logic [INPUTS-1:0] unused_input_leads;
  logic [OUTPUTS-1:0] unused_output_leads;

  wire reset_starts = rst_i || soft_reset_i;
  wire resetting = reset_starts || !reset_age_q[4];
  wire will_be_ready = loaded_i && !resetting;

  always_ff @(posedge clk_i) begin
    if (reset_starts) reset_age_q <= 5'd1;
    else if (!reset_age_q[4]) reset_age_q <= reset_age_q + 1'b1;
    core_reset_o <= resetting;
    ready_o <= will_be_ready;
    // Padding and constants need no input. Sent at once, they would be lost in the DMA's own reset.
    sending_o <= will_be_ready && (sending_o || |input_taken_i);
  end

  o2h_frame_counter #(
      .PORTS(INPUTS)
  ) frames_in (
      .clk_i,
      .rst_i(core_reset_o),
      .port_done_i(input_done_i),
      .done_o(unused_done),
      .uneven_o(inputs_uneven),
      .leads_o(unused_input_leads),
      .count_o(frames_in_o)
  );

  o2h_frame_counter #(
      .PORTS(OUTPUTS)
  ) frames_out (
      .clk_i,
      .rst_i(core_reset_o),
      .port_done_i(output_done_i),
      .done_o(frame_done_o),
      .uneven_o(unused_uneven),
      .leads_o(unused_output_leads),
      .count_o(frames_out_o)
  );

  always_ff @(posedge clk_i)
    if (core_reset_o) begin
      busy_o   <= 1'b0;
      cycles_o <= '0;
    end else begin
      busy_o <= inside_frame_i || inputs_uneven || frames_in_o[15:0] != frames_out_o[15:0];
      if (busy_o) cycles_o <= cycles_o + 1'b1;
    end
endmodule
