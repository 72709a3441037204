// Shares the second port of the scratch memory's banks. The drain claims a cycle of all banks,
// three cycles before it gives its addresses and words; the banks see those one cycle later. In the
// other cycles a read and a load go side by side.
//
// A read is only taken if it can go, so its word comes READ_CYCLES + 4 cycles later. Loads wait in
// a queue. If a read has kept one from its bank, no more reads are taken until that load has gone.
module o2h_scratch_port #(
    parameter int BANKS = 3,
    parameter int WIDTH = 32,
    parameter int ADDRESS_BITS = 10,
    parameter int READ_CYCLES = 2,  // of the banks
    // Derived from the above; do not set.
    parameter int BANK_BITS = BANKS > 1 ? $clog2(BANKS) : 1
) (
    input  logic                          clk_i,
    input  logic                          rst_i,
    input  logic                          claim_i,
    input  logic [             BANKS-1:0] drain_writes_i,
    input  logic [BANKS*ADDRESS_BITS-1:0] drain_addresses_i,
    input  logic [       BANKS*WIDTH-1:0] drain_words_i,
    input  logic                          load_valid_i,
    output logic                          load_ready_o,
    input  logic [             BANKS-1:0] load_banks_i,
    input  logic [      ADDRESS_BITS-1:0] load_address_i,
    input  logic [             WIDTH-1:0] load_data_i,
    output logic                          settled_o,  // no later access can overtake a load
    input  logic                          read_valid_i,
    output logic                          read_ready_o,
    input  logic [         BANK_BITS-1:0] read_bank_i,
    input  logic [      ADDRESS_BITS-1:0] read_address_i,
    output logic                          read_data_valid_o,
    output logic [             WIDTH-1:0] read_data_o,
    output logic [             BANKS-1:0] bank_writes_o,
    output logic [BANKS*ADDRESS_BITS-1:0] bank_addresses_o,
    output logic [       BANKS*WIDTH-1:0] bank_words_o,
    input  logic [       BANKS*WIDTH-1:0] bank_words_i
);
  localparam int SLOTS = 16;  // more than the queue holds

  // claimed[n] is claim_i, n cycles later. A read is taken at 1, and a load leaves its queue at 2.
  logic [3:1] claimed;
  logic [BANKS-1:0] busy_banks, waiting_banks, loaded_banks;
  logic is_waiting, is_held_up;
  wire reads = read_valid_i && read_ready_o;
  wire has_room = (waiting_banks & busy_banks) == '0;
  wire loads = is_waiting && has_room;

  // Only the banks of a load take part in the choice. The rest is fetched once it is made.
  logic [$clog2(SLOTS)-1:0] first, free;
  logic [ADDRESS_BITS-1:0] load_address;
  logic [WIDTH-1:0] load_data;
  o2h_fifo #(.WIDTH(BANKS), .DEPTH(SLOTS / 2), .STORE_STYLE("lut_ram")) u_banks (
      .clk_i, .rst_i, .in_valid_i(load_valid_i), .in_ready_o(load_ready_o),
      .in_data_i(load_banks_i), .out_valid_o(is_waiting), .out_ready_i(has_room),
      .out_data_o(waiting_banks));
  o2h_ram #(.WIDTH(ADDRESS_BITS + WIDTH), .DEPTH(SLOTS), .STYLE("lut_ram")) u_loads (
      .clk_i, .write_i(1'b1), .write_address_i(free), .write_data_i({load_address_i, load_data_i}),
      .read_i(1'b1), .read_address_i(first), .read_data_o({load_address, load_data}));
  assign settled_o = first == free;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      {first, free, claimed, busy_banks, loaded_banks, is_held_up, read_ready_o} <= '0;
    end else begin
      if (load_valid_i && load_ready_o) free <= free + 1'b1;
      if (loads) first <= first + 1'b1;
      claimed <= {claimed[2:1], claim_i};
      read_ready_o <= !claim_i && !is_held_up;
      busy_banks <= {BANKS{claimed[1]}} | (reads ? BANKS'(1) << read_bank_i : '0);
      loaded_banks <= loads ? waiting_banks : '0;
      if (!claimed[2]) is_held_up <= is_waiting && !has_room;
    end

  logic [ADDRESS_BITS-1:0] read_address;
  o2h_delay #(.WIDTH(ADDRESS_BITS), .STAGES(2)) u_read_address (
      .clk_i, .rst_i(1'b0), .data_i(read_address_i), .data_o(read_address));

  always_ff @(posedge clk_i) begin
    bank_writes_o <= drain_writes_i | loaded_banks;
    for (int b = 0; b < BANKS; b++) begin
      bank_addresses_o[b*ADDRESS_BITS+:ADDRESS_BITS] <=
          claimed[3] ? drain_addresses_i[b*ADDRESS_BITS+:ADDRESS_BITS] :
          loaded_banks[b] ? load_address : read_address;
      bank_words_o[b*WIDTH+:WIDTH] <= claimed[3] ? drain_words_i[b*WIDTH+:WIDTH] : load_data;
    end
  end

  logic [BANK_BITS-1:0] read_bank;
  logic [WIDTH-1:0] read_data;
  o2h_operand_delay #(.WIDTH(BANK_BITS), .STAGES(3 + READ_CYCLES)) u_read_bank (
      .clk_i, .data_i(read_bank_i), .data_o(read_bank));
  o2h_tree_select #(.WIDTH(WIDTH), .COUNT(BANKS)) u_read_data (
      .items_i(bank_words_i), .index_i(read_bank), .item_o(read_data));
  always_ff @(posedge clk_i) read_data_o <= read_data;
  o2h_delay #(.STAGES(4 + READ_CYCLES)) u_read_valid (
      .clk_i, .rst_i, .data_i(reads), .data_o(read_data_valid_o));
endmodule
