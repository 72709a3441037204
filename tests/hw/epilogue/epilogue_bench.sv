// Runs layers through o2h_epilogue, and loads each one's constants while the one before runs.
// Inputs are unknown wherever the module must not read them. epilogue_test.c writes the files.
module epilogue_bench #(
    parameter int PIXELS = 1,
    parameter int LANES = 1,
    parameter int WORD_BYTES = 4,
    parameter int SUM_BITS = 8,
    parameter int LEAD = 1,
    parameter int OPERAND_DELAY = 1,
    parameter int LATENCY = 1,
    parameter int LAYERS = 1,
    parameter int BEATS = 1,
    parameter int STEPS = 1
);
  localparam int CODES = PIXELS * LANES * 16;
  localparam int SUMS = PIXELS * LANES * SUM_BITS;
  localparam logic [1:0] WORD = 0, START_TABLE = 2, END_LAYER = 3;

  typedef struct packed {
    logic is_last, has_operands;
    logic [31:0] row;
    logic [SUMS-1:0] sums;
    logic [CODES-1:0] operands, codes;
  } beat_t;

  logic [255:0] settings[0:LAYERS-1];
  logic [$bits(beat_t)-1:0] beats[0:BEATS-1];
  logic [8*WORD_BYTES+1:0] steps[0:STEPS-1];  // {kind, data}

  logic clk_i = 0, rst_i = 1, early_valid_i = 0, constant_start_i = 0, constant_valid_i = 0;
  logic constant_is_table_i, constant_ready_o, settled_o;
  logic [255:0] settings_i;
  logic [31:0] constant_first_i;
  logic [8*WORD_BYTES-1:0] constant_data_i;
  logic [CODES-1:0] codes_o;
  beat_t early, at_sums, at_operands, at_codes;
  logic codes_are_due;
  int loaded_layers = 0, started_layers = 0, checked = 0;

  wire [31:0] early_row_i = early.row;
  wire [SUMS-1:0] sums_i = at_sums.sums;
  wire [CODES-1:0] operands_i = at_operands.has_operands ? at_operands.operands : 'x;

  dut unit (.*);
  o2h_delay #($bits(beat_t), LEAD) to_sums (clk_i, 1'b0, early, at_sums);
  o2h_delay #($bits(beat_t), OPERAND_DELAY) to_operands (clk_i, 1'b0, at_sums, at_operands);
  o2h_delay #($bits(beat_t), LATENCY) to_codes (clk_i, 1'b0, at_sums, at_codes);
  o2h_delay #(1, LEAD + LATENCY) valids (clk_i, rst_i, early_valid_i, codes_are_due);

  always #1 clk_i = !clk_i;

  always @(posedge clk_i)
    if (codes_are_due) begin
      if (codes_o !== at_codes.codes)
        $fatal(1, "layer %0d, beat %0d: %h, not %h", started_layers - 1, checked, codes_o,
               at_codes.codes);
      checked <= checked + 1;
    end

  initial begin : load
    logic [1:0] kind;
    logic [8*WORD_BYTES-1:0] data;
    $readmemh("steps.mem", steps);
    @(posedge clk_i) rst_i <= 0;
    for (int i = 0; i < STEPS; i++) begin
      {kind, data} = steps[i];
      if (kind == END_LAYER) begin
        do @(posedge clk_i); while (settled_o !== 1);
        loaded_layers++;
        wait (started_layers == loaded_layers);
      end else if (kind == WORD) begin
        while ($urandom % 4 == 0) @(posedge clk_i);
        {constant_valid_i, constant_data_i} <= {1'b1, data};
        do @(posedge clk_i); while (constant_ready_o !== 1);
        {constant_valid_i, constant_data_i} <= {1'b0, {8 * WORD_BYTES{1'bx}}};
      end else begin
        constant_start_i <= 1;
        {constant_is_table_i, constant_first_i} <= {kind == START_TABLE, 32'(data)};
        @(posedge clk_i) {constant_start_i, constant_is_table_i, constant_first_i} <= {1'b0, 33'bx};
      end
    end
  end

  initial begin : run
    beat_t beat;
    int next;
    $readmemh("settings.mem", settings);
    $readmemh("beats.mem", beats);
    next = 0;
    for (int layer = 0; layer < LAYERS; layer++) begin
      wait (loaded_layers > layer);
      started_layers++;
      settings_i <= settings[layer];
      repeat (4 - LEAD) @(posedge clk_i);
      do begin
        beat = beats[next++];
        {early_valid_i, early} <= {1'b1, beat};
        @(posedge clk_i) {early_valid_i, early} <= {1'b0, {$bits(beat_t) {1'bx}}};
        while ($urandom % 3 == 0) @(posedge clk_i);
      end while (!beat.is_last);
      wait (checked == next);
    end
    $display("checked %0d", checked);
    $finish;
  end

  initial #100000 $fatal(1, "stuck");
endmodule
