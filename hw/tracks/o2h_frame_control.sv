// Starts and ends the engine's frames, by the rules in export/shared/program/instructions.h.
module o2h_frame_control #(
    parameter int INPUTS  = 1,
    parameter int OUTPUTS = 1
) (
    input  logic               clk_i,
    input  logic               rst_i,
    input  logic               has_failed_i,
    input  logic [ INPUTS-1:0] has_begun_i,
    input  logic [ INPUTS-1:0] has_arrived_i,
    input  logic [OUTPUTS-1:0] has_free_buffer_i,
    input  logic [        3:0] has_finished_i,       // each track
    output logic               is_between_frames_o,
    output logic               is_odd_frame_o,
    output logic               frame_ends_o          // the first cycle between two frames
);
  logic may_start_q, may_end_q;
  wire ends = may_end_q && !is_between_frames_o;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      is_between_frames_o <= 1'b1;
      is_odd_frame_o <= 1'b0;
      frame_ends_o <= 1'b0;
      may_start_q <= 1'b0;
      may_end_q <= 1'b0;
    end else begin
      // The inputs speak of the next frame from the cycle after frame_ends_o.
      may_start_q <= is_between_frames_o && !frame_ends_o && !has_failed_i && |has_begun_i &&
          &has_free_buffer_i;
      may_end_q <= &has_finished_i && &has_arrived_i;
      is_between_frames_o <= ends || (is_between_frames_o && !may_start_q);
      is_odd_frame_o <= is_odd_frame_o != ends;
      frame_ends_o <= ends;
    end
endmodule
