// Compares a stream with the frames of outputPORT.bin, starting over after `samples`, and checks
// the rules of the handshake and, if FRAMED, TLAST and TKEEP. Reports its first finding.
module o2h_tb_sink #(
    parameter PORT = 0,
    parameter WIDTH = 32,
    parameter FRAMED = 1,
    parameter BEAT_BYTES = 4,
    parameter FRAME_BYTES = 10
) (
    input  wire               clk,
    input  wire               resetn,
    input  wire [       31:0] frames,
    input  wire [       31:0] samples,
    input  wire [       31:0] stall,
    input  wire [       31:0] seed,
    input  wire [       31:0] unchecked_frame,
    input  wire               more_follow,  // frames beyond `frames`, which it does not take
    input  wire               log,
    input  wire               valid,
    output wire               ready,
    input  wire [  WIDTH-1:0] data,
    input  wire [WIDTH/8-1:0] keep,
    input  wire               last,
    output reg                done,
    output reg                failed
);
  integer file, frame, received, i, status;
  reg [8*16-1:0] path;
  reg [7:0] expected;
  reg [WIDTH-1:0] offered;
  reg waiting, wrong;
  wire go;
  assign ready = go && !(more_follow && done);

  o2h_tb_dice #(.STREAM(2 * PORT + 1)) dice (
      .clk(clk), .resetn(resetn), .stall(stall), .seed(seed), .go(go)
  );

  initial begin
    {done, failed, wrong} = 0;
    $sformat(path, "output%0d.bin", PORT);
    file = $fopen(path, "rb");
    if (file == 0) begin
      $display("FAIL: cannot read %0s", path);
      $finish;
    end
  end

  task complain(input [8*40-1:0] finding);
    begin
      if (!wrong)
        $display("FAIL: output %0d, frame %0d, byte %0d: %0s", PORT, frame, received, finding);
      wrong = 1;
    end
  endtask

  // Printing takes its time by the call, but simulators limit the width of one.
  localparam PIECE_BYTES = BEAT_BYTES <= 512 ? BEAT_BYTES : 1;
  reg [8*PIECE_BYTES-1:0] piece;
  integer first;

  task log_beat;
    for (first = 0; first < BEAT_BYTES; first = first + PIECE_BYTES) begin
      for (i = 0; i < PIECE_BYTES; i = i + 1)
        piece[8*(PIECE_BYTES-1-i)+:8] = data[8*(first+i)+:8];
      $display("@out %0d %h", PORT, piece);
    end
  endtask

  task check_beat;
    begin
      if (received == 0 && frame % samples == 0) status = $fseek(file, 0, 0);
      if (status != 0) complain("cannot seek in the expected frames");
      for (i = 0; i < BEAT_BYTES; i = i + 1) begin
        if (FRAMED && keep[i] !== (received < FRAME_BYTES)) complain("TKEEP is wrong");
        if (received < FRAME_BYTES) begin
          expected = $fgetc(file);
          if (data[8*i+:8] !== expected && frame != unchecked_frame && frame < frames)
            complain("differs from the golden model");
          received = received + 1;
        end
      end
      if (FRAMED && last !== (received == FRAME_BYTES)) complain("TLAST is wrong");
      if (received == FRAME_BYTES) begin
        // Padding at the start of a result may come ahead of its input, but never all of it.
        if (frame == frames) complain("a frame came without an input");
        received = 0;
        frame = frame + 1;
      end
    end
  endtask

  always @(posedge clk) begin
    if (!resetn) begin
      frame = 0;
      received = 0;
      waiting = 0;
    end else begin
      if (valid !== 1'b0 && valid !== 1'b1) complain("valid is unknown");
      if (waiting && (!valid || data !== offered)) complain("a beat changed while it waited");
      if (valid && ready && log && frame < frames) log_beat;
      if (valid && ready) check_beat;
      waiting = valid && !ready;
      if (waiting) offered = data;
    end
    done   <= resetn && frame >= frames;
    failed <= wrong;
  end
endmodule
