// Sends the frames of inputPORT.bin, BEAT_BYTES in each beat, starting over after `samples`.
module o2h_tb_source #(
    parameter PORT = 0,
    parameter WIDTH = 32,
    parameter BEAT_BYTES = 4,
    parameter FRAME_BYTES = 10
) (
    input  wire               clk,
    input  wire               resetn,
    input  wire [       31:0] frames,
    input  wire [       31:0] samples,
    input  wire [       31:0] stall,
    input  wire [       31:0] seed,
    input  wire [       31:0] short_frame,
    input  wire [       31:0] long_frame,
    output reg                valid,
    input  wire               ready,
    output reg  [  WIDTH-1:0] data,
    output reg  [WIDTH/8-1:0] keep,
    output reg                last
);
  localparam EXTRA_BYTES = 3 * BEAT_BYTES;  // of a long frame

  integer file, frame, sent, packet_bytes, i, status;
  reg [8*16-1:0] path;
  reg [WIDTH-1:0] next_data;
  reg [WIDTH/8-1:0] next_keep;
  wire go;

  o2h_tb_dice #(.STREAM(2 * PORT)) dice (
      .clk(clk), .resetn(resetn), .stall(stall), .seed(seed), .go(go)
  );

  initial begin
    valid = 0;
    $sformat(path, "input%0d.bin", PORT);
    file = $fopen(path, "rb");
    if (file == 0) begin
      $display("FAIL: cannot read %0s", path);
      $finish;
    end
  end

  always @(posedge clk)
    if (!resetn) begin
      valid <= 0;
      frame = 0;
      sent  = 0;
    end else if (!valid || ready) begin
      valid <= go && frame != frames;
      if (go && frame != frames) begin
        if (sent == 0 && frame % samples == 0) status = $fseek(file, 0, 0);
        packet_bytes = frame == short_frame ? FRAME_BYTES / 2
                     : frame == long_frame  ? FRAME_BYTES + EXTRA_BYTES : FRAME_BYTES;
        for (i = 0; i < WIDTH / 8; i = i + 1) begin
          next_keep[i] = i < BEAT_BYTES && sent < packet_bytes;
          next_data[8*i+:8] = 8'hA5;  // the design must not use bytes outside the frame
          if (next_keep[i] && sent < FRAME_BYTES) next_data[8*i+:8] = $fgetc(file);
          if (next_keep[i]) sent = sent + 1;
        end
        data <= next_data;
        keep <= next_keep;
        last <= sent == packet_bytes;
        if (sent == packet_bytes) begin
          if (sent < FRAME_BYTES) status = $fseek(file, FRAME_BYTES - sent, 1);
          sent  = 0;
          frame = frame + 1;
        end
        if (status != 0) $display("FAIL: cannot seek in %0s", path);
      end
    end
endmodule
