// Picks one of COUNT items, the first one lowest, in one or two cycles. With two STAGES, the first
// picks within each group of 16 items and the second picks the group.
module o2h_staged_select #(
    parameter int WIDTH = 8,
    parameter int COUNT = 3,
    parameter int STAGES = 1,
    // Derived from the above; do not set.
    parameter int INDEX_BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic                   clk_i,
    input  logic [COUNT*WIDTH-1:0] items_i,
    input  logic [ INDEX_BITS-1:0] index_i,
    output logic [      WIDTH-1:0] item_o
);
  localparam int GROUP = STAGES == 1 ? COUNT : 16;
  localparam int GROUPS = (COUNT + GROUP - 1) / GROUP;

  wire [WIDTH-1:0] picked[0:GROUPS-1];
  genvar g, m;
  generate
  for (g = 0; g < GROUPS; g = g + 1) begin : g_group
    localparam int MEMBERS = g < GROUPS - 1 ? GROUP : COUNT - g * GROUP;
    localparam int BITS = MEMBERS > 1 ? $clog2(MEMBERS) : 1;
    wire [WIDTH-1:0] members[0:MEMBERS-1];
    logic [WIDTH-1:0] member_q;
    for (m = 0; m < MEMBERS; m = m + 1) begin : g_member
      assign members[m] = items_i[(g*GROUP+m)*WIDTH+:WIDTH];
    end
    always_ff @(posedge clk_i) member_q <= members[MEMBERS > 1 ? index_i[BITS-1:0] : BITS'(0)];
    assign picked[g] = member_q;
  end

  if (STAGES == 1) begin : g_one_stage
    assign item_o = picked[0];
  end else begin : g_two_stages
    logic [INDEX_BITS-5:0] group_q;
    always_ff @(posedge clk_i) begin
      group_q <= index_i[INDEX_BITS-1:4];
      item_o  <= picked[group_q];
    end
  end
  endgenerate
endmodule
