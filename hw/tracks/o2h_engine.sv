// The shared engine: runs the program in DRAM once for each frame of its input streams. The
// instructions are in export/shared/program/instructions.h, and docs/shared-engine.md has the parts.
//
// The AXI ports lie side by side, port 0 lowest. Weights come through the first WEIGHT_PORTS, and all
// else passes the last one. Every address is `base_i`, a multiple of 4096, plus an offset.
//
// `bus_rst_i` says that the ports' other ends are reset too. `rst_i` may come at any time and be of any
// length: the bursts that are open are finished first, and quiet_o says when none is. `base_i` may
// change only during a reset.
//
// errors_o is {damaged data, damaged program, bus error}. A bit stays until a reset, and meanwhile no
// instruction starts.
module o2h_engine #(
    `include "o2h_epilogue_declare.svh"
    `include "o2h_compute_declare.svh"
    `include "o2h_streams_declare.svh"
    parameter int PORTS = 2,
    parameter int ADDRESS_BITS = 40,
    parameter int HAS_EMBEDDING = 0,  // see o2h_load_mover
    parameter int COMPUTE_WORDS = 73,  // of an instruction
    parameter logic [31:0] BLOB_OFFSET = 32'd16384,
    parameter logic [31:0] KEY = 32'd0  // engine_key
) (
    input  logic                          clk_i,
    input  logic                          bus_rst_i,
    input  logic                          rst_i,
    input  logic [                  63:0] base_i,
    output logic                          quiet_o,
    output logic [                   2:0] errors_o,
    input  logic [            INPUTS-1:0] in_valid_i,
    output logic [            INPUTS-1:0] in_ready_o,
    input  logic [          IN_WIDTH-1:0] in_data_i,
    output logic [           OUTPUTS-1:0] out_valid_o,
    input  logic [           OUTPUTS-1:0] out_ready_i,
    output logic [         OUT_WIDTH-1:0] out_data_o,
    output logic [             PORTS-1:0] m_axi_awvalid_o,
    input  logic [             PORTS-1:0] m_axi_awready_i,
    output logic [PORTS*ADDRESS_BITS-1:0] m_axi_awaddr_o,
    output logic [           PORTS*4-1:0] m_axi_awlen_o,
    output logic [             PORTS-1:0] m_axi_wvalid_o,
    input  logic [             PORTS-1:0] m_axi_wready_i,
    output logic [PORTS*BEAT_BYTES*8-1:0] m_axi_wdata_o,
    output logic [  PORTS*BEAT_BYTES-1:0] m_axi_wstrb_o,
    output logic [             PORTS-1:0] m_axi_wlast_o,
    input  logic [             PORTS-1:0] m_axi_bvalid_i,
    output logic [             PORTS-1:0] m_axi_bready_o,
    input  logic [           PORTS*2-1:0] m_axi_bresp_i,
    output logic [             PORTS-1:0] m_axi_arvalid_o,
    input  logic [             PORTS-1:0] m_axi_arready_i,
    output logic [PORTS*ADDRESS_BITS-1:0] m_axi_araddr_o,
    output logic [           PORTS*4-1:0] m_axi_arlen_o,
    input  logic [             PORTS-1:0] m_axi_rvalid_i,
    output logic [             PORTS-1:0] m_axi_rready_o,
    input  logic [PORTS*BEAT_BYTES*8-1:0] m_axi_rdata_i,
    input  logic [           PORTS*2-1:0] m_axi_rresp_i,
    input  logic [             PORTS-1:0] m_axi_rlast_i
);
  localparam int BEAT_BITS = BEAT_BYTES * 8;
  localparam int SCRATCH_BITS = SCRATCH_WORDS > 1 ? $clog2(SCRATCH_WORDS) : 1;
  localparam int LAST = PORTS - 1;
  localparam int WEIGHTS = 0, LOAD = 1, COMPUTE = 2, STORE = 3;  // the tracks

  // ---- Reset and errors. All but the ports are held in reset until no burst is open.

  logic [ADDRESS_BITS-1:12] base_page_q;
  logic [PORTS:0] is_idle, has_bus_error;  // each port's reading half, then the writing half
  logic hold_q, has_failed_q, program_is_damaged, weights_are_damaged, load_is_damaged;
  wire resets = rst_i || bus_rst_i;
  wire flush = hold_q && quiet_o;
  wire unused_base = ^base_i;

  always_ff @(posedge clk_i) begin
    hold_q  <= resets || (hold_q && !quiet_o);
    quiet_o <= bus_rst_i || &is_idle;
    if (flush) base_page_q <= base_i[ADDRESS_BITS-1:12];
    has_failed_q <= !resets && errors_o != 3'd0;
    if (resets || hold_q) errors_o <= 3'd0;
    else
      errors_o <= errors_o |
          {weights_are_damaged || load_is_damaged, program_is_damaged, |has_bus_error};
  end

  // ---- The ports. The last one's readers are the tracks, the loads, the outputs and perhaps weights.

  localparam int LOAD_READER = 4;
  localparam int FIRST_OUTPUT = 5;
  localparam int READERS = FIRST_OUTPUT + OUTPUTS;
  localparam int WRITERS = 1 + INPUTS;  // the stores, then the inputs

  logic [READERS-1:0] read_valid, read_taken, beat_valid;
  logic [READERS*38-1:0] read_bursts;
  logic [BEAT_BITS-1:0] beat;
  logic beat_ends_span, beat_ends_job;
  logic [WEIGHT_PORTS-1:0] weights_ask, weights_taken, weight_valid, weight_ends_job;
  logic [WEIGHT_PORTS*38-1:0] weights_bursts;
  logic [WEIGHT_PORTS*BEAT_BITS-1:0] weight_data;

  genvar p;
  generate
  for (p = 0; p < PORTS; p = p + 1) begin : g_port
    localparam int OTHERS = p == LAST ? READERS : 0;
    localparam int CLIENTS = p == LAST && p >= WEIGHT_PORTS ? OTHERS : OTHERS + 1;
    logic [CLIENTS-1:0] asks, taken, arrives;
    logic [CLIENTS*38-1:0] bursts;
    logic [BEAT_BITS-1:0] data;
    logic ends_span, ends_job;

    o2h_read_port #(.CLIENTS(CLIENTS), .BEAT_BYTES(BEAT_BYTES), .ADDRESS_BITS(ADDRESS_BITS)) reads (
        .clk_i, .bus_rst_i, .hold_i(hold_q), .base_page_i(base_page_q), .idle_o(is_idle[p]),
        .failed_o(has_bus_error[p]), .burst_valid_i(asks), .burst_taken_o(taken), .bursts_i(bursts),
        .beat_valid_o(arrives), .beat_ends_span_o(ends_span), .beat_ends_job_o(ends_job),
        .beat_o(data),
        .arvalid_o(m_axi_arvalid_o[p]), .arready_i(m_axi_arready_i[p]),
        .araddr_o(m_axi_araddr_o[p*ADDRESS_BITS+:ADDRESS_BITS]), .arlen_o(m_axi_arlen_o[p*4+:4]),
        .rvalid_i(m_axi_rvalid_i[p]), .rdata_i(m_axi_rdata_i[p*BEAT_BITS+:BEAT_BITS]),
        .rresp_i(m_axi_rresp_i[p*2+:2]), .rlast_i(m_axi_rlast_i[p]));

    if (p < WEIGHT_PORTS) begin : g_weights
      assign asks[OTHERS] = weights_ask[p];
      assign bursts[OTHERS*38+:38] = weights_bursts[p*38+:38];
      assign weights_taken[p] = taken[OTHERS];
      assign weight_valid[p] = arrives[OTHERS];
      assign weight_ends_job[p] = ends_job;
      assign weight_data[p*BEAT_BITS+:BEAT_BITS] = data;
    end else if (p < LAST) begin : g_spare
      wire unused = ^{taken, arrives, ends_job, data};
      assign {asks, bursts} = '0;
    end

    if (p == LAST) begin : g_others
      assign asks[READERS-1:0] = read_valid;
      assign bursts[READERS*38-1:0] = read_bursts;
      assign read_taken = taken[READERS-1:0];
      assign beat_valid = arrives[READERS-1:0];
      assign {beat, beat_ends_span, beat_ends_job} = {data, ends_span, ends_job};
    end else begin : g_no_writes
      wire unused = ^{ends_span, m_axi_awready_i[p], m_axi_wready_i[p], m_axi_bvalid_i[p],
                      m_axi_bresp_i[p*2+:2]};
      assign {m_axi_awvalid_o[p], m_axi_wvalid_o[p], m_axi_wlast_o[p]} = 3'd0;
      assign m_axi_awaddr_o[p*ADDRESS_BITS+:ADDRESS_BITS] = '0;
      assign m_axi_awlen_o[p*4+:4] = '0;
      assign m_axi_wdata_o[p*BEAT_BITS+:BEAT_BITS] = '0;
      assign m_axi_wstrb_o[p*BEAT_BYTES+:BEAT_BYTES] = '0;
    end
  end
  endgenerate

  assign m_axi_rready_o = {PORTS{1'b1}};
  assign m_axi_bready_o = {PORTS{1'b1}};

  logic [WRITERS-1:0] write_push, write_freed, write_valid, write_taken, job_written;
  logic [WRITERS*BEAT_BYTES*9-1:0] write_beats;
  logic [WRITERS*38-1:0] write_bursts;

  o2h_write_port #(.CLIENTS(WRITERS), .BEAT_BYTES(BEAT_BYTES), .ADDRESS_BITS(ADDRESS_BITS)) writes (
      .clk_i, .bus_rst_i, .hold_i(hold_q), .flush_i(flush), .base_page_i(base_page_q),
      .idle_o(is_idle[PORTS]), .failed_o(has_bus_error[PORTS]), .push_i(write_push),
      .beats_i(write_beats), .freed_o(write_freed), .burst_valid_i(write_valid),
      .burst_taken_o(write_taken), .bursts_i(write_bursts), .job_written_o(job_written),
      .awvalid_o(m_axi_awvalid_o[LAST]), .awready_i(m_axi_awready_i[LAST]),
      .awaddr_o(m_axi_awaddr_o[LAST*ADDRESS_BITS+:ADDRESS_BITS]),
      .awlen_o(m_axi_awlen_o[LAST*4+:4]),
      .wvalid_o(m_axi_wvalid_o[LAST]), .wready_i(m_axi_wready_i[LAST]),
      .wdata_o(m_axi_wdata_o[LAST*BEAT_BITS+:BEAT_BITS]),
      .wstrb_o(m_axi_wstrb_o[LAST*BEAT_BYTES+:BEAT_BYTES]), .wlast_o(m_axi_wlast_o[LAST]),
      .bvalid_i(m_axi_bvalid_i[LAST]), .bresp_i(m_axi_bresp_i[LAST*2+:2]));

  // ---- Streams and frames. The tracks are in reset between two frames.

  logic [INPUTS-1:0] has_begun, has_arrived;
  logic [OUTPUTS-1:0] posts, has_free_buffer;
  logic [3:0] has_finished;
  logic is_between_frames, is_odd_frame, frame_ends;

  o2h_streams #(
      `include "o2h_streams_forward.svh"
      .BEAT_BYTES(BEAT_BYTES)
  ) streams (
      .rst_i(hold_q), .has_begun_o(has_begun), .has_arrived_o(has_arrived),
      .frame_ends_i(frame_ends), .write_push_o(write_push[1+:INPUTS]),
      .write_beats_o(write_beats[BEAT_BYTES*9+:INPUTS*BEAT_BYTES*9]),
      .write_freed_i(write_freed[1+:INPUTS]), .write_valid_o(write_valid[1+:INPUTS]),
      .write_taken_i(write_taken[1+:INPUTS]), .write_bursts_o(write_bursts[38+:INPUTS*38]),
      .job_written_i(job_written[1+:INPUTS]), .posts_i(posts), .has_free_buffer_o(has_free_buffer),
      .read_valid_o(read_valid[FIRST_OUTPUT+:OUTPUTS]),
      .read_taken_i(read_taken[FIRST_OUTPUT+:OUTPUTS]),
      .read_bursts_o(read_bursts[FIRST_OUTPUT*38+:OUTPUTS*38]),
      .beat_valid_i(beat_valid[FIRST_OUTPUT+:OUTPUTS]), .beat_ends_job_i(beat_ends_job),
      .beat_i(beat), .*);
  o2h_frame_control #(.INPUTS(INPUTS), .OUTPUTS(OUTPUTS)) frames (
      .clk_i, .rst_i(resets || hold_q), .has_failed_i(has_failed_q), .has_begun_i(has_begun),
      .has_arrived_i(has_arrived), .has_free_buffer_i(has_free_buffer),
      .has_finished_i(has_finished), .is_between_frames_o(is_between_frames),
      .is_odd_frame_o(is_odd_frame), .frame_ends_o(frame_ends));

  // ---- The tracks, and what runs their instructions.

  logic [3:0] offers, takes, ended;
  logic [11*32-1:0] weights_instruction;
  logic [28*32-1:0] load_instruction;
  logic [COMPUTE_WORDS*32-1:0] compute_instruction;
  logic [25*32-1:0] store_instruction;
  assign ended[STORE] = job_written[0];

  o2h_tracks #(
      .BEAT_BYTES(BEAT_BYTES),
      .COMPUTE_WORDS(COMPUTE_WORDS),
      .INPUTS(INPUTS),
      .BLOB_OFFSET(BLOB_OFFSET),
      .KEY(KEY)
  ) tracks (
      .clk_i, .rst_i(is_between_frames), .burst_valid_o(read_valid[3:0]),
      .burst_taken_i(read_taken[3:0]), .bursts_o(read_bursts[4*38-1:0]),
      .beat_valid_i(beat_valid[3:0]), .beat_i(beat), .has_failed_i(has_failed_q),
      .has_arrived_i(has_arrived), .valid_o(offers), .ready_i(takes),
      .weights_o(weights_instruction), .load_o(load_instruction), .compute_o(compute_instruction),
      .store_o(store_instruction), .ended_i(ended), .finished_o(has_finished),
      .damaged_o(program_is_damaged));

  logic [WEIGHT_PORTS*32-1:0] weight_row;
  logic [WEIGHT_PORTS*8-1:0] weight_part;

  o2h_weights_mover #(
      .PORTS(WEIGHT_PORTS),
      .BEAT_BYTES(BEAT_BYTES),
      .ROW_BEATS(FOLD_CHUNKS * WORD_BYTES * WORD_BYTES / WEIGHT_PORTS / BEAT_BYTES),
      .ROW_BITS(WEIGHT_ROWS > 1 ? $clog2(WEIGHT_ROWS) : 1)
  ) weights (
      .clk_i, .rst_i(is_between_frames), .valid_i(offers[WEIGHTS]), .ready_o(takes[WEIGHTS]),
      .instruction_i(weights_instruction), .ended_o(ended[WEIGHTS]),
      .damaged_o(weights_are_damaged), .burst_valid_o(weights_ask), .burst_taken_i(weights_taken),
      .bursts_o(weights_bursts), .beat_valid_i(weight_valid), .beat_ends_job_i(weight_ends_job),
      .beats_i(weight_data), .rows_o(weight_row), .parts_o(weight_part));

  logic [WORD_BYTES*8-1:0] loaded_word, stored_word;
  logic [PIXELS-1:0] load_banks;
  logic [31:0] load_address, constant_first, store_address;
  logic [7:0] store_bank;
  logic load_valid, load_ready, constant_start, constant_is_table, constant_valid, constant_ready;
  logic settled, store_valid, store_ready, has_stored_word;

  o2h_load_mover #(
      .BEAT_BYTES(BEAT_BYTES),
      .WORD_BYTES(WORD_BYTES),
      .PIXELS(PIXELS),
      .SCRATCH_BITS(SCRATCH_BITS),
      .HAS_EMBEDDING(HAS_EMBEDDING)
  ) loads (
      .clk_i, .rst_i(is_between_frames), .is_odd_frame_i(is_odd_frame), .valid_i(offers[LOAD]),
      .ready_o(takes[LOAD]), .instruction_i(load_instruction), .ended_o(ended[LOAD]),
      .damaged_o(load_is_damaged), .burst_valid_o(read_valid[LOAD_READER]),
      .burst_taken_i(read_taken[LOAD_READER]), .burst_o(read_bursts[LOAD_READER*38+:38]),
      .beat_valid_i(beat_valid[LOAD_READER]), .beat_ends_span_i(beat_ends_span),
      .beat_ends_job_i(beat_ends_job), .beat_i(beat), .word_o(loaded_word),
      .load_valid_o(load_valid), .load_ready_i(load_ready), .load_banks_o(load_banks),
      .load_address_o(load_address), .constant_start_o(constant_start),
      .constant_is_table_o(constant_is_table), .constant_first_o(constant_first),
      .constant_valid_o(constant_valid), .constant_ready_i(constant_ready), .settled_i(settled));

  o2h_store_mover #(
      .BEAT_BYTES(BEAT_BYTES),
      .WORD_BYTES(WORD_BYTES),
      .PIXELS(PIXELS),
      .SCRATCH_BITS(SCRATCH_BITS),
      .OUTPUTS(OUTPUTS)
  ) stores (
      .clk_i, .rst_i(is_between_frames), .is_odd_frame_i(is_odd_frame), .valid_i(offers[STORE]),
      .ready_o(takes[STORE]), .instruction_i(store_instruction), .posts_o(posts),
      .push_o(write_push[0]), .beat_o(write_beats[BEAT_BYTES*9-1:0]), .freed_i(write_freed[0]),
      .burst_valid_o(write_valid[0]), .burst_taken_i(write_taken[0]), .burst_o(write_bursts[37:0]),
      .job_written_i(job_written[0]), .read_valid_o(store_valid), .read_ready_i(store_ready),
      .read_bank_o(store_bank), .read_address_o(store_address),
      .read_data_valid_i(has_stored_word), .read_data_i(stored_word));

  o2h_compute #(
      `include "o2h_epilogue_forward.svh"
      `include "o2h_compute_forward.svh"
      .INSTRUCTION_WORDS(COMPUTE_WORDS)
  ) compute (
      .clk_i, .rst_i(hold_q),
      .instruction_valid_i(offers[COMPUTE]), .instruction_ready_o(takes[COMPUTE]),
      .instruction_i(compute_instruction), .done_o(ended[COMPUTE]),
      .weight_valid_i(weight_valid), .weight_row_i(weight_row), .weight_part_i(weight_part),
      .weight_data_i(weight_data),
      .load_valid_i(load_valid), .load_ready_o(load_ready), .load_banks_i(load_banks),
      .load_address_i(load_address), .load_data_i(loaded_word),
      .read_valid_i(store_valid), .read_ready_o(store_ready), .read_bank_i(store_bank),
      .read_address_i(store_address), .read_data_valid_o(has_stored_word),
      .read_data_o(stored_word),
      .constant_start_i(constant_start), .constant_is_table_i(constant_is_table),
      // The load is still offered when it starts: these are of its target, planes and ring.
      .constant_is_weights_i(load_instruction[5*32+2]),
      .constant_has_two_planes_i(load_instruction[15*32+1]),
      .constant_fold_rows_i(load_instruction[17*32+:32]),
      .constant_pixel_words_i(load_instruction[18*32+:15]),
      .constant_first_i(constant_first), .constant_valid_i(constant_valid),
      .constant_ready_o(constant_ready), .constant_data_i(loaded_word), .settled_o(settled));
endmodule
