// Plays a script to o2h_compute, and stops with an error where it differs from what is expected.
// compute_script.h explains the script, and parameters.svh has the module's parameters.
module compute_bench #(
    parameter int PIXELS = 1,
    parameter int WORD_BYTES = 4,
    parameter int WEIGHT_PORTS = 1,
    parameter int BEAT_BYTES = 4,
    parameter int INSTRUCTION_WORDS = 1,
    parameter int SCRIPT_WORDS = 1,
    parameter int RESET_CYCLE = 30
);
  localparam int DATA_WORDS = WORD_BYTES / 4;
  localparam int ACCESS_WORDS = 2 + DATA_WORDS;
  localparam int LONGEST_WAIT = 12;  // for a port, while no instruction runs
  localparam int LONGEST_READ = 16;

  logic clk_i = 0, rst_i = 1;
  logic instruction_valid_i = 0, load_valid_i = 0, read_valid_i = 0;
  logic constant_start_i = 0, constant_valid_i = 0, constant_is_table_i = 0;
  logic constant_is_weights_i = 0, constant_has_two_planes_i = 0;
  logic [31:0] constant_fold_rows_i = 0;
  logic [14:0] constant_pixel_words_i = 0;
  logic instruction_ready_o, done_o, load_ready_o, read_ready_o, read_data_valid_o;
  logic constant_ready_o, settled_o;
  logic [32*INSTRUCTION_WORDS-1:0] instruction_i;
  logic [WEIGHT_PORTS-1:0] weight_valid_i = 0;
  logic [WEIGHT_PORTS*32-1:0] weight_row_i;
  logic [WEIGHT_PORTS*8-1:0] weight_part_i;
  logic [WEIGHT_PORTS*8*BEAT_BYTES-1:0] weight_data_i;
  logic [PIXELS-1:0] load_banks_i;
  logic [7:0] read_bank_i;
  logic [31:0] load_address_i, read_address_i, constant_first_i = 0;
  logic [8*WORD_BYTES-1:0] load_data_i, read_data_o, constant_data_i;
  o2h_compute #(
      `include "parameters.svh"
  ) dut (.*);

  // Inputs change at the falling edge.
  integer cycle = 0, step = 0;
  always #1 clk_i = !clk_i;
  always @(posedge clk_i) cycle <= cycle + 1;

  logic [31:0] script[0:SCRIPT_WORDS-1];
  function automatic logic [32*INSTRUCTION_WORDS-1:0] words_at(input integer at, count);
    words_at = 0;
    for (int n = 0; n < count; n++) words_at[32*n+:32] = script[at+n];
  endfunction

  task automatic check(input logic holds, input string what);
    if (holds !== 1'b1) $fatal(1, "step %0d, cycle %0d: %s", step, cycle, what);
  endtask

  integer load_wait = 0, read_wait = 0;
  always @(posedge clk_i)
    if (!rst_i) begin
      check(^{instruction_ready_o, done_o, load_ready_o, read_ready_o, read_data_valid_o,
              settled_o} !== 1'bx, "a handshake is unknown");
      load_wait = load_valid_i && !load_ready_o && instruction_ready_o ? load_wait + 1 : 0;
      read_wait = read_valid_i && !read_ready_o && instruction_ready_o ? read_wait + 1 : 0;
      check(load_wait <= LONGEST_WAIT && read_wait <= LONGEST_WAIT, "a port starves");
    end

  task automatic write_weights(input integer at, count);
    for (int n = 0; n < count; n++) begin
      weight_valid_i = 1 << script[at];
      weight_row_i = {WEIGHT_PORTS{script[at+1]}};
      weight_part_i = {WEIGHT_PORTS{8'(script[at+2])}};
      weight_data_i = words_at(at + 3, BEAT_BYTES / 4) << 8 * BEAT_BYTES * script[at];
      at = at + 3 + BEAT_BYTES / 4;
      @(negedge clk_i) weight_valid_i = 0;
    end
  endtask

  task automatic write_records(input integer at, count);
    constant_start_i = 1;
    @(negedge clk_i) constant_start_i = 0;
    for (int n = 0; n < count; n++) begin
      constant_valid_i = 1;
      constant_data_i  = words_at(at + n * DATA_WORDS, DATA_WORDS);
      while (!constant_ready_o) @(negedge clk_i);
      @(negedge clk_i) constant_valid_i = 0;
    end
  endtask

  task automatic offer(input integer at);
    check(instruction_ready_o, "not ready");
    instruction_valid_i = 1;
    instruction_i = words_at(at, INSTRUCTION_WORDS);
    @(negedge clk_i) instruction_valid_i = 0;
    instruction_i = ~instruction_i;
  endtask

  task automatic compute(input integer at);
    offer(at + 2);
    for (int taken = 1; taken < script[at]; taken++) begin
      if (done_o) $fatal(1, "step %0d: %0d cycles, not %0d", step, taken, script[at]);
      @(negedge clk_i);
    end
    check(done_o, "it takes longer than predicted");
    check(dut.written_sum == script[at+1], "the sum of the written codes is wrong");
  endtask

  task automatic load(input integer at, count);
    for (int n = 0; n < count; n++) begin
      load_valid_i = 1;
      {load_data_i, load_address_i} = words_at(at + n * ACCESS_WORDS + 1, 1 + DATA_WORDS);
      load_banks_i = script[at+n*ACCESS_WORDS];
      while (!load_ready_o) @(negedge clk_i);
      @(negedge clk_i) load_valid_i = 0;
    end
    while (!settled_o) @(negedge clk_i);
  endtask

  integer read_cycles[0:LONGEST_READ];
  task automatic ask(input integer at, count);
    for (int n = 0; n < count; n++) begin
      read_valid_i = 1;
      read_bank_i = script[at+n*ACCESS_WORDS];
      read_address_i = script[at+n*ACCESS_WORDS+1];
      while (!read_ready_o) @(negedge clk_i);
      read_cycles[n%(LONGEST_READ+1)] = cycle;
      @(negedge clk_i) read_valid_i = 0;
    end
  endtask

  task automatic receive(input integer at, count);
    for (int n = 0; n < count; n++) begin
      while (!read_data_valid_o) @(negedge clk_i);
      check(cycle - read_cycles[n%(LONGEST_READ+1)] <= LONGEST_READ, "a read is late");
      check(read_data_o == words_at(at + n * ACCESS_WORDS + 2, DATA_WORDS), "a word is wrong");
      @(negedge clk_i);
    end
  endtask

  integer here, instructions, loads, reads, first_load, first_read;
  initial begin
    $readmemh("script.hex", script);
    @(negedge clk_i) rst_i = 0;
    offer(0);
    repeat (RESET_CYCLE) @(negedge clk_i);
    rst_i = 1;
    @(negedge clk_i) rst_i = 0;

    here = INSTRUCTION_WORDS;
    write_weights(here + 1, script[here]);
    here = here + 1 + script[here] * (3 + BEAT_BYTES / 4);
    write_records(here + 1, script[here]);
    here = here + 1 + script[here] * DATA_WORDS;

    while (here < SCRIPT_WORDS) begin
      {reads, loads, instructions} = words_at(here, 3);
      first_load = here + 3 + instructions * (2 + INSTRUCTION_WORDS);
      first_read = first_load + loads * ACCESS_WORDS;
      fork
        begin if (instructions != 0) compute(here + 3); end
        begin load(first_load, loads); end
        begin ask(first_read, reads); end
        begin receive(first_read, reads); end
      join
      here = first_read + reads * ACCESS_WORDS;
      step = step + 1;
    end
    $display("passed %0d steps", step);
    $finish;
  end

  integer step_began = 0, watched_step = 0;
  always @(posedge clk_i) begin
    if (watched_step != step) {watched_step, step_began} = {step, cycle};
    check(cycle - step_began < 100000, "the step never ends");
  end
endmodule
