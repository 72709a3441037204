// The processor's part: checks the build hash, starts the shared engine, loads the weights, carries
// the streams through the data registers of the memory-mapped bus, and at the end checks the
// counters and events. It gives up when the engine reports an error.
module o2h_tb_host #(
    parameter SOURCES = 1,
    parameter SINKS = 1,
    parameter WIDTH = 32
) (
    input wire        clk,
    input wire        resetn,
    input wire [31:0] frames,
    input wire        streams_done,
    input wire        expect_short,
    input wire        expect_long,
    input wire        more_follow,  // frames beyond `frames`
    input wire [63:0] dram_base,

    input  wire [      SOURCES-1:0] in_valid,
    output reg  [      SOURCES-1:0] in_ready,
    input  wire [SOURCES*WIDTH-1:0] in_data,
    output reg  [        SINKS-1:0] out_valid,
    input  wire [        SINKS-1:0] out_ready,
    output reg  [  SINKS*WIDTH-1:0] out_data,

    output reg         awvalid,
    input  wire        awready,
    output reg         wvalid,
    input  wire        wready,
    input  wire        bvalid,
    output reg         arvalid,
    input  wire        arready,
    input  wire        rvalid,
    output reg  [11:0] address,
    output reg  [31:0] wdata,
    input  wire [31:0] rdata,

    output wire loading,
    output reg  done,
    output reg  failed
);
  `include "o2h_bench.vh"

  // Each state is entered when the access before it has been answered.
  localparam START = 0, CHECK_BUILD = 1, SET_DRAM_HIGH = 2, ENABLE = 3, AWAIT_ENGINE = 4,
      CHECK_ENGINE = 5, START_LOAD = 6, LOAD = 7, AWAIT_READY = 8, CHECK_READY = 9, RUN = 10,
      OFFER_INPUT = 11, FETCH_OUTPUT = 12, TAKE_OUTPUT = 13, CHECK_ERRORS = 14, CHECK_FRAMES = 15,
      CHECK_EVENTS = 16, END = 17;
  localparam POLL_STEPS = 256;  // between two looks at the engine's errors
  localparam ENGINE_ERRORS = EVENTS_BUS_ERROR | EVENTS_BAD_PROGRAM | EVENTS_BAD_WEIGHTS;
  localparam SETTLE_CYCLES = 32;  // for the core's reset to end, and for its counters to catch up

  integer state = START, next_state, file = 0, words, port, pause, steps, i, status;
  reg accessing;
  reg [31:0] word;
  assign loading = state == LOAD;

  initial begin
    {awvalid, wvalid, arvalid, in_ready, out_valid, done, failed} = 0;
    if (WEIGHT_WORDS != 0) file = $fopen("../driver/o2h_weights.bin", "rb");
    if (WEIGHT_WORDS != 0 && file == 0) begin
      $display("FAIL: cannot read ../driver/o2h_weights.bin");
      $finish;
    end
  end

  task read(input [11:0] offset, input integer then_state);
    begin
      arvalid <= 1;
      address <= offset;
      accessing  = 1;
      next_state = then_state;
    end
  endtask

  task write(input [11:0] offset, input [31:0] value, input integer then_state);
    begin
      {awvalid, wvalid} <= 2'b11;
      address <= offset;
      wdata <= value;
      accessing  = 1;
      next_state = then_state;
    end
  endtask

  task check(input ok, input [8*56-1:0] finding);
    if (ok !== 1'b1) begin
      $display("FAIL: %0s (read %h)", finding, rdata);
      failed <= 1;
    end
  endtask

  task run_next_port;
    begin
      port = (port + 1) % (SOURCES + SINKS);
      if (port < SOURCES) begin
        if (in_valid[port] && !in_ready[port]) read(REG_INPUT + 4 * port, OFFER_INPUT);
      end else if (!out_valid[port-SOURCES]) read(REG_OUTPUT + 4 * (port - SOURCES), FETCH_OUTPUT);
    end
  endtask

  task step;
    case (state)
      START: read(REG_BUILD, CHECK_BUILD);
      CHECK_BUILD: begin
        check(rdata === BUILD_HASH, "the build hash is not this design's");
        if (USES_DRAM) write(REG_DRAM_LOW, dram_base[31:0], SET_DRAM_HIGH);
        else next_state = START_LOAD;
      end
      SET_DRAM_HIGH: write(REG_DRAM_HIGH, dram_base[63:32], ENABLE);
      ENABLE: write(REG_ENGINE, ENGINE_ENABLE, AWAIT_ENGINE);
      AWAIT_ENGINE: read(REG_STATUS, CHECK_ENGINE);
      CHECK_ENGINE: next_state = rdata & STATUS_RESETTING ? AWAIT_ENGINE : START_LOAD;
      START_LOAD:
      if (WEIGHT_WORDS == 0) next_state = AWAIT_READY;
      else begin
        status = $fseek(file, 0, 0);
        check(status == 0, "cannot seek in the weights");
        write(REG_LOAD, LOAD_START, LOAD);
      end
      LOAD: begin
        for (i = 0; i < 4; i = i + 1) word[8*i+:8] = $fgetc(file);
        words = words + 1;
        write(REG_LOAD_DATA, word, words == WEIGHT_WORDS + 2 ? AWAIT_READY : LOAD);
      end
      AWAIT_READY: read(REG_STATUS, CHECK_READY);
      CHECK_READY: begin
        check((rdata & STATUS_LOAD_FAILED) === 0, "the design refused the weight blob");
        next_state = rdata & STATUS_LOAD_FAILED ? END : rdata & STATUS_READY ? RUN : AWAIT_READY;
      end
      RUN:
      if (!streams_done) begin
        steps = (steps + 1) % POLL_STEPS;
        if (USES_DRAM && steps == 0) read(REG_EVENTS, CHECK_ERRORS);
        else if (MEMORY_MAPPED) run_next_port;
      end else if (pause != SETTLE_CYCLES) pause = pause + 1;
      else read(REG_FRAMES_OUT, CHECK_FRAMES);
      OFFER_INPUT:
      if (rdata & INPUT_READY) begin
        in_ready[port] <= 1;
        write(REG_INPUT_DATA + 4 * port, in_data[port*WIDTH+:WIDTH], RUN);
      end else next_state = RUN;
      FETCH_OUTPUT:
      if (rdata & OUTPUT_READY) read(REG_OUTPUT_DATA + 4 * (port - SOURCES), TAKE_OUTPUT);
      else next_state = RUN;
      TAKE_OUTPUT: begin
        out_valid[port-SOURCES] <= 1;
        out_data[(port-SOURCES)*WIDTH+:WIDTH] <= rdata;
        next_state = RUN;
      end
      CHECK_ERRORS: begin
        check(!(rdata & EVENTS_BUS_ERROR), "the engine stopped at a bus error");
        check(!(rdata & EVENTS_BAD_PROGRAM), "the engine stopped at a damaged program");
        check(!(rdata & EVENTS_BAD_WEIGHTS), "the engine stopped at damaged weights");
        next_state = rdata & ENGINE_ERRORS ? END : RUN;
      end
      CHECK_FRAMES: begin
        check(more_follow ? rdata >= frames : rdata === frames, "FRAMES_OUT is not the number of frames");
        read(REG_EVENTS, CHECK_EVENTS);
      end
      CHECK_EVENTS: begin
        check(rdata === (EVENTS_FRAME_DONE | (expect_short ? EVENTS_SHORT_FRAME : 0) |
                         (expect_long ? EVENTS_LONG_FRAME : 0)), "EVENTS is not what happened");
        next_state = END;
      end
      default: done <= 1;
    endcase
  endtask

  always @(posedge clk)
    if (!resetn) begin
      {awvalid, wvalid, arvalid, in_ready, out_valid, done} <= 0;
      state <= START;
      {accessing, words, port, pause, steps} = 0;
    end else begin
      if (awready) awvalid <= 0;
      if (wready) wvalid <= 0;
      if (arready) arvalid <= 0;
      in_ready  <= 0;
      out_valid <= out_valid & ~out_ready;
      next_state = state;
      if (state == START && pause != SETTLE_CYCLES) pause = pause + 1;
      else if (!accessing) begin
        if (state == START) pause = 0;
        step;
      end else if (bvalid || rvalid) accessing = 0;
      state <= next_state;
    end
endmodule
