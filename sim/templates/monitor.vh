  localparam @SIZES@;

  reg logging, tapping, started = 0;
  reg [63:0] cycle, tap_from, tap_to;
  reg [63:0] beats[0:STREAMS], starved[0:LAYERS], blocked[0:LAYERS], output_beats[0:OUTPUTS];
  reg [1:0] state[0:STREAMS];
  integer i;
  wire [63:0] dram_bytes;  // since the reset
  wire resetting = !resetn || dut.core.rst_i;

  initial begin
    logging = $test$plusargs("log") != 0;
    tapping = $value$plusargs("tap_from=%d", tap_from) != 0;
    if (!$value$plusargs("tap_to=%d", tap_to)) tap_to = 0;
  end

  function tapped(input [63:0] beat, input [63:0] frame_beats);
    tapped = beat >= tap_from * frame_beats && beat < (tap_to + 1) * frame_beats;
  endfunction

  task count_output(input integer port, input [63:0] frame_beats);
    begin
      output_beats[port] = output_beats[port] + 1;
      if (output_beats[port] % frame_beats == 0) begin
        $display("@frame %0d %0d %0d %0d", port, output_beats[port] / frame_beats - 1, cycle,
                 dram_bytes);
        $fflush;
      end
    end
  endtask

  always @(posedge clk) begin
    if (started && (report || resetting)) begin
@STATES@
      $display("@cycles %0d", cycle);
      for (i = 0; i < STREAMS; i = i + 1)
        $display("@stream %0d %0d %b %b", i, beats[i], state[i][1], state[i][0]);
      for (i = 0; i < LAYERS; i = i + 1) $display("@layer %0d %0d %0d", i, starved[i], blocked[i]);
    end

    // A unit that needs no input, such as a constant, starts before the first beat.
    if (resetting) begin
      started = 0;
      for (i = 0; i < STREAMS; i = i + 1) beats[i] = 0;
      for (i = 0; i < OUTPUTS; i = i + 1) output_beats[i] = 0;
      cycle = 0;
    end else if (logging) begin
      if (!started && (@INPUT_MOVES@)) begin
        $display("@start");
        started = 1;
        for (i = 0; i < LAYERS; i = i + 1) {starved[i], blocked[i]} = 0;
      end
      if (tapping) begin
@TAPS@
      end
@COUNTS@
@ACTIVITY@
@OUTPUTS@
      cycle = cycle + started;
    end
  end
