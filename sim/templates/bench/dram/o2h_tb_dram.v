// The BYTES bytes of DRAM from `base` on, behind AXI ports that lie side by side, port 0 lowest.
// It starts with garbage, and if HOLDS_BLOB with BLOB_FILE at BLOB_OFFSET. A reset drops the open
// bursts.
//
// A read's first beat comes LATENCY cycles after its address, and a write's response LATENCY cycles
// after its last beat. Only then can the data be read. All beats take turns at one bandwidth, and a
// burst's last beat also pays for the rest of its last 64 bytes.
module o2h_tb_dram #(
    parameter PORTS = 2,
    parameter BEAT_BYTES = 8,
    parameter ADDRESS_BITS = 32,
    parameter LENGTH_BITS = 4,
    parameter BYTES_PER_1000_CYCLES = 12000,
    parameter LATENCY = 40,
    parameter [63:0] BYTES = 4096,
    parameter BLOB_FILE = "",
    parameter HOLDS_BLOB = BLOB_FILE != "",
    parameter [63:0] BLOB_OFFSET = 0  // whole beats
) (
    input wire        clk,
    input wire        resetn,
    input wire [63:0] base,
    input wire [31:0] stall,  // of 65536: how often a channel pauses
    input wire [31:0] seed,
    input wire [31:0] dma_bytes,  // that others move in this cycle; they are served first
    input wire        fail_reads, fail_writes,  // bursts that start now end with SLVERR

    input  wire [             PORTS-1:0] awvalid,
    output reg  [             PORTS-1:0] awready,
    input  wire [PORTS*ADDRESS_BITS-1:0] awaddr,
    input  wire [ PORTS*LENGTH_BITS-1:0] awlen,
    input  wire [           PORTS*3-1:0] awsize,
    input  wire [           PORTS*2-1:0] awburst,
    input  wire [             PORTS-1:0] wvalid,
    output reg  [             PORTS-1:0] wready,
    input  wire [PORTS*8*BEAT_BYTES-1:0] wdata,
    input  wire [  PORTS*BEAT_BYTES-1:0] wstrb,
    input  wire [             PORTS-1:0] wlast,
    output reg  [             PORTS-1:0] bvalid,
    input  wire [             PORTS-1:0] bready,
    output reg  [           PORTS*2-1:0] bresp,
    input  wire [             PORTS-1:0] arvalid,
    output reg  [             PORTS-1:0] arready,
    input  wire [PORTS*ADDRESS_BITS-1:0] araddr,
    input  wire [ PORTS*LENGTH_BITS-1:0] arlen,
    input  wire [           PORTS*3-1:0] arsize,
    input  wire [           PORTS*2-1:0] arburst,
    output reg  [             PORTS-1:0] rvalid,
    input  wire [             PORTS-1:0] rready,
    output reg  [PORTS*8*BEAT_BYTES-1:0] rdata,
    output reg  [           PORTS*2-1:0] rresp,
    output reg  [             PORTS-1:0] rlast,

    output reg  [63:0] charged_bytes,  // since the reset, with dma_bytes
    output wire        failed          // a master broke a rule
);
  localparam WIDTH = 8 * BEAT_BYTES, WORDS = (BYTES + BEAT_BYTES - 1) / BEAT_BYTES;
  localparam OPEN_BURSTS = 8, MOST_BEATS = 16, LINE_BYTES = 64, LONGEST_PAUSE = 200;
  localparam OKAY = 2'b00, SLVERR = 2'b10;

  // ---- Contents. A word has its first byte highest, since $fread fills it that way.

  reg [WIDTH-1:0] memory[0:WORDS-1];

  function [WIDTH-1:0] reversed(input [WIDTH-1:0] bytes);
    integer i;
    for (i = 0; i < BEAT_BYTES; i = i + 1) reversed[8*i+:8] = bytes[WIDTH-8-8*i+:8];
  endfunction

  function [WIDTH-1:0] garbage(input [63:0] number);
    garbage = {(BEAT_BYTES + 7) / 8{(number + 64'd1) * 64'h9E3779B97F4A7C15}};
  endfunction

  // The processor's view, which takes no time. Offsets count bytes from `base`.
  function [7:0] peek(input [63:0] offset);
    peek = memory[offset/BEAT_BYTES][WIDTH-8-8*(offset%BEAT_BYTES)+:8];
  endfunction

  task poke(input [63:0] offset, input [7:0] value);
    memory[offset/BEAT_BYTES][WIDTH-8-8*(offset%BEAT_BYTES)+:8] = value;
  endtask

  integer file, word;
  initial begin
    {awready, wready, bvalid, arready, rvalid} = 0;
    for (word = 0; word < WORDS; word = word + 1) memory[word] = garbage(word);
    if (HOLDS_BLOB) begin
      file = $fopen(BLOB_FILE, "rb");
      word = BLOB_OFFSET / BEAT_BYTES;
      if (file == 0) begin
        $display("FAIL: cannot read %0s", BLOB_FILE);
        $finish;
      end else if ($fread(memory, file, word) == 0) $display("FAIL: %0s is empty", BLOB_FILE);
    end
  end

  // ---- Random pauses, the same in every simulator.

  localparam AW = 0, W = 1, B = 2, AR = 3, R = 4, CHANNELS = 5;
  reg [63:0] now, dice;
  reg [63:0] paused_until[0:PORTS*CHANNELS-1];

  task roll;
    dice = dice * 64'd6364136223846793005 + 64'd1442695040888963407;
  endtask

  // After a handshake. Long pauses are rarer on the data channels, which have more handshakes.
  task pause(input integer port, input integer channel);
    if (stall != 0) begin
      roll;
      if (dice[63:48] * (channel == R || channel == W ? 64 : 4) < stall)
        paused_until[port*CHANNELS+channel] = now + 1 + dice[47:32] % LONGEST_PAUSE;
      else if (dice[47:32] < stall) paused_until[port*CHANNELS+channel] = now + 1;
    end
  endtask

  function is_awake(input integer port, input integer channel);
    is_awake = now >= paused_until[port*CHANNELS+channel];
  endfunction

  // ---- Open bursts. Each port has a ring of them for each direction, and counts how many have
  // passed each step.

  localparam SLOTS = PORTS * OPEN_BURSTS;
  reg [31:0] reads_opened[0:PORTS-1], reads_sent[0:PORTS-1], reads_closed[0:PORTS-1];
  reg [31:0] writes_opened[0:PORTS-1], writes_filled[0:PORTS-1], writes_closed[0:PORTS-1];
  reg [31:0] read_beat[0:PORTS-1], write_beat[0:PORTS-1];

  reg [31:0] read_word[0:SLOTS-1], read_beats[0:SLOTS-1], write_word[0:SLOTS-1];
  reg [31:0] write_beats[0:SLOTS-1];
  reg [63:0] read_due[0:SLOTS-1], write_due[0:SLOTS-1];
  reg [31:0] failing_beat[0:SLOTS-1];  // of a read; MOST_BEATS if there is none
  reg reads_late[0:SLOTS-1], write_fails[0:SLOTS-1];
  reg [WIDTH-1:0] read_data[0:SLOTS*MOST_BEATS-1], write_data[0:SLOTS*MOST_BEATS-1];
  reg [BEAT_BYTES-1:0] write_strobes[0:SLOTS*MOST_BEATS-1];

  reg [31:0] slot, beat, lane;
  reg [WIDTH-1:0] merged;
  reg [PORTS-1:0] expected_wlast, awaits_data;

  function [31:0] slot_of(input integer port, input [31:0] count);
    slot_of = port * OPEN_BURSTS + count % OPEN_BURSTS;
  endfunction

  // A read sees the memory as it is now, so it misses every write that has no response yet. With
  // stalls, half of the reads look as late as they can instead.
  task open_read(input integer port);
    begin
      slot = slot_of(port, reads_opened[port]);
      read_word[slot] = (araddr[port*ADDRESS_BITS+:ADDRESS_BITS] - base) / BEAT_BYTES;
      read_beats[slot] = arlen[port*LENGTH_BITS+:4] + 1;
      read_due[slot] = now + LATENCY - 1;
      roll;
      reads_late[slot] = stall != 0 && dice[63];
      failing_beat[slot] = fail_reads ? dice[47:32] % read_beats[slot] : MOST_BEATS;
      for (beat = 0; beat < read_beats[slot]; beat = beat + 1)
        read_data[slot*MOST_BEATS+beat] = memory[read_word[slot]+beat];
      reads_opened[port] = reads_opened[port] + 1;
    end
  endtask

  task open_write(input integer port);
    begin
      slot = slot_of(port, writes_opened[port]);
      write_word[slot] = (awaddr[port*ADDRESS_BITS+:ADDRESS_BITS] - base) / BEAT_BYTES;
      write_beats[slot] = awlen[port*LENGTH_BITS+:4] + 1;
      write_fails[slot] = fail_writes;
      writes_opened[port] = writes_opened[port] + 1;
      // A slave may wait for data before it takes an address.
      roll;
      awaits_data[port] = stall != 0 && dice[63:62] == 0;
    end
  endtask

  task take_write_beat(input integer port);
    begin
      slot = slot_of(port, writes_filled[port]);
      write_data[slot*MOST_BEATS+write_beat[port]] = wdata[port*WIDTH+:WIDTH];
      write_strobes[slot*MOST_BEATS+write_beat[port]] = wstrb[port*BEAT_BYTES+:BEAT_BYTES];
      write_beat[port] = write_beat[port] + 1;
      if (write_beat[port] == write_beats[slot]) begin
        write_due[slot] = now + LATENCY - 1;
        write_beat[port] = 0;
        writes_filled[port] = writes_filled[port] + 1;
      end
    end
  endtask

  task close_write(input integer port);
    begin
      slot = slot_of(port, writes_closed[port]);
      for (beat = 0; beat < write_beats[slot] && !write_fails[slot]; beat = beat + 1) begin
        merged = memory[write_word[slot]+beat];
        for (lane = 0; lane < BEAT_BYTES; lane = lane + 1)
          if (write_strobes[slot*MOST_BEATS+beat][lane])
            merged[WIDTH-8-8*lane+:8] = write_data[slot*MOST_BEATS+beat][8*lane+:8];
        memory[write_word[slot]+beat] = merged;
      end
      writes_closed[port] = writes_closed[port] + 1;
    end
  endtask

  // ---- Bandwidth. A beat may move while there is credit, which counts thousandths of a byte.

  localparam MOST_CREDIT = BYTES_PER_1000_CYCLES + 1000 * LINE_BYTES;
  integer credit, turn, first_turn, claimant;
  reg [63:0] charged;
  reg [PORTS-1:0] next_rvalid, next_wready, next_bvalid, next_arready, next_awready;

  task charge(input integer bytes);
    begin
      credit  = credit - 1000 * bytes;
      charged = charged + bytes;
    end
  endtask

  task charge_beat(input is_last, input [31:0] beats);
    begin
      charge(BEAT_BYTES + (is_last ? -(beats * BEAT_BYTES) % LINE_BYTES : 0));
      first_turn = (claimant + 1) % (2 * PORTS);
    end
  endtask

  task offer_read_beat(input integer port);
    if (!next_rvalid[port] && reads_sent[port] != reads_opened[port] && is_awake(port, R)) begin
      slot = slot_of(port, reads_sent[port]);
      beat = read_beat[port];
      if (now >= read_due[slot]) begin
        if (beat == failing_beat[slot]) merged = garbage(now);
        else if (reads_late[slot]) merged = memory[read_word[slot]+beat];
        else merged = read_data[slot*MOST_BEATS+beat];
        next_rvalid[port] = 1;
        rdata[port*WIDTH+:WIDTH] <= reversed(merged);
        rresp[2*port+:2] <= beat == failing_beat[slot] ? SLVERR : OKAY;
        rlast[port] <= beat + 1 == read_beats[slot];
        charge_beat(beat + 1 == read_beats[slot], read_beats[slot]);
        read_beat[port] = (beat + 1) % read_beats[slot];
        if (read_beat[port] == 0) reads_sent[port] = reads_sent[port] + 1;
      end
    end
  endtask

  task invite_write_beat(input integer port);
    if (!next_wready[port] && writes_filled[port] != writes_opened[port] && is_awake(port, W)) begin
      slot = slot_of(port, writes_filled[port]);
      next_wready[port] = 1;
      expected_wlast[port] <= write_beat[port] + 1 == write_beats[slot];
      charge_beat(write_beat[port] + 1 == write_beats[slot], write_beats[slot]);
    end
  endtask

  task share_bandwidth;
    begin
      credit = credit + BYTES_PER_1000_CYCLES;
      if (credit > MOST_CREDIT) credit = MOST_CREDIT;
      charge(dma_bytes);
      claimant = first_turn;
      for (turn = 0; turn < 2 * PORTS && credit > 0; turn = turn + 1) begin
        if (claimant < PORTS) offer_read_beat(claimant);
        else invite_write_beat(claimant - PORTS);
        claimant = (claimant + 1) % (2 * PORTS);
      end
    end
  endtask

  // ---- A cycle.

  task finish_handshakes(input integer port);
    begin
      if (arvalid[port] && arready[port]) begin
        open_read(port);
        pause(port, AR);
      end
      if (rvalid[port] && rready[port]) begin
        reads_closed[port] = reads_closed[port] + rlast[port];
        pause(port, R);
      end
      if (awvalid[port] && awready[port]) begin
        open_write(port);
        pause(port, AW);
      end
      if (wvalid[port] && wready[port]) begin
        take_write_beat(port);
        pause(port, W);
      end
      if (bvalid[port] && bready[port]) pause(port, B);
    end
  endtask

  task offer_addresses_and_response(input integer port);
    begin
      next_arready[port] = reads_opened[port] - reads_closed[port] < OPEN_BURSTS
          && is_awake(port, AR);
      next_awready[port] = writes_opened[port] - writes_closed[port] < OPEN_BURSTS
          && is_awake(port, AW) && (!awaits_data[port] || wvalid[port]);
      slot = slot_of(port, writes_closed[port]);
      if (!next_bvalid[port] && writes_closed[port] != writes_filled[port]
          && now >= write_due[slot] && is_awake(port, B)) begin
        next_bvalid[port] = 1;
        bresp[2*port+:2] <= write_fails[slot] ? SLVERR : OKAY;
      end
    end
  endtask

  integer p;
  always @(posedge clk) begin
    if (resetn) begin
      next_rvalid = rvalid & ~rready;
      next_wready = wready & ~wvalid;
      next_bvalid = bvalid & ~bready;
      for (p = 0; p < PORTS; p = p + 1) finish_handshakes(p);
      for (p = 0; p < PORTS; p = p + 1) begin
        if (bvalid[p] && bready[p]) close_write(p);
        offer_addresses_and_response(p);
      end
      share_bandwidth;
      now = now + 1;
    end else begin
      {next_rvalid, next_wready, next_bvalid, next_arready, next_awready, awaits_data} = 0;
      {now, charged, credit, first_turn} = 0;
      dice = {seed, ~seed} * 64'hD1342543DE82EF95;
      for (p = 0; p < PORTS * CHANNELS; p = p + 1) paused_until[p] = 0;
      for (p = 0; p < PORTS; p = p + 1) begin
        {reads_opened[p], reads_sent[p], reads_closed[p], read_beat[p]} = 0;
        {writes_opened[p], writes_filled[p], writes_closed[p], write_beat[p]} = 0;
      end
    end
    {rvalid, wready, bvalid} <= {next_rvalid, next_wready, next_bvalid};
    {arready, awready} <= {next_arready, next_awready};
    charged_bytes <= charged;
  end

  wire [PORTS-1:0] port_failed;
  assign failed = |port_failed;

  genvar k;
  generate
    for (k = 0; k < PORTS; k = k + 1) begin : g_port
      o2h_tb_axi_rules #(
          .PORT(k), .BEAT_BYTES(BEAT_BYTES), .ADDRESS_BITS(ADDRESS_BITS),
          .LENGTH_BITS(LENGTH_BITS), .BYTES(BYTES)
      ) rules (
          .clk(clk), .resetn(resetn), .base(base),
          .awvalid(awvalid[k]), .awready(awready[k]), .awaddr(awaddr[k*ADDRESS_BITS+:ADDRESS_BITS]),
          .awlen(awlen[k*LENGTH_BITS+:LENGTH_BITS]), .awsize(awsize[3*k+:3]),
          .awburst(awburst[2*k+:2]),
          .wvalid(wvalid[k]), .wready(wready[k]), .wlast(wlast[k]), .wdata(wdata[k*WIDTH+:WIDTH]),
          .wstrb(wstrb[k*BEAT_BYTES+:BEAT_BYTES]), .expected_wlast(expected_wlast[k]),
          .bready(bready[k]),
          .arvalid(arvalid[k]), .arready(arready[k]), .araddr(araddr[k*ADDRESS_BITS+:ADDRESS_BITS]),
          .arlen(arlen[k*LENGTH_BITS+:LENGTH_BITS]), .arsize(arsize[3*k+:3]),
          .arburst(arburst[2*k+:2]), .rready(rready[k]),
          .failed(port_failed[k])
      );
    end
  endgenerate
endmodule
