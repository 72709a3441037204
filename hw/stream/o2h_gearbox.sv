// Changes how a stream is cut into beats, at the full rate of its slower side. Each side carries
// LANES codes per beat and starts a new beat with each run of PERIOD codes.
//
// Codes move in granules, the largest groups that no beat on either side divides. If a beat of one
// side is a single granule, a register or a multiplexer does the job.
module o2h_gearbox #(
    parameter int BITS = 8,
    parameter int IN_LANES = 3,
    parameter int IN_PERIOD = 7,
    parameter int OUT_LANES = 2,
    parameter int OUT_PERIOD = 21,
    parameter logic [8*16-1:0] BANK_STYLE = "logic"
) (
    input  logic                      clk_i,
    input  logic                      rst_i,
    input  logic                      in_valid_i,
    output logic                      in_ready_o,
    input  logic [ IN_LANES*BITS-1:0] in_data_i,
    output logic                      out_valid_o,
    input  logic                      out_ready_i,
    output logic [OUT_LANES*BITS-1:0] out_data_o
);
  function automatic integer gcd(input integer a, input integer b);
    integer other, rest;
    gcd   = a;
    other = b;
    while (other != 0) begin
      rest  = gcd % other;
      gcd   = other;
      other = rest;
    end
  endfunction

  localparam int IN_USED = IN_LANES < IN_PERIOD ? IN_LANES : IN_PERIOD;
  localparam int OUT_USED = OUT_LANES < OUT_PERIOD ? OUT_LANES : OUT_PERIOD;
  // Where runs end together on both sides, the idle lanes of a last granule can travel with it.
  localparam int COMMON = gcd(IN_USED, OUT_USED);
  localparam int GRANULE =
      IN_PERIOD == OUT_PERIOD ? COMMON : gcd(COMMON, gcd(IN_PERIOD, OUT_PERIOD));

  // From here on, counts are in granules. A run of whole beats is as good as a run of one.
  localparam int WIDTH = GRANULE * BITS;
  localparam int IN = IN_USED / GRANULE;
  localparam int OUT = OUT_USED / GRANULE;
  localparam int IN_GRANULES = (IN_PERIOD + GRANULE - 1) / GRANULE;
  localparam int OUT_GRANULES = (OUT_PERIOD + GRANULE - 1) / GRANULE;
  localparam int IN_RUN = IN_GRANULES % IN == 0 ? IN : IN_GRANULES;
  localparam int OUT_RUN = OUT_GRANULES % OUT == 0 ? OUT : OUT_GRANULES;

  wire unused = &in_data_i;
  wire [IN*WIDTH-1:0] in_data = in_data_i[IN*WIDTH-1:0];
  logic [OUT*WIDTH-1:0] out_data;
  assign out_data_o = (OUT_LANES * BITS)'(out_data);

  generate
  if (IN == 1) begin : g_widen
    o2h_gearbox_widen #(
        .WIDTH(WIDTH),
        .LANES(OUT),
        .RUN  (OUT_RUN)
    ) widen (
        .in_data_i (in_data),
        .out_data_o(out_data),
        .*
    );
  end else if (OUT == 1) begin : g_narrow
    o2h_gearbox_narrow #(
        .WIDTH(WIDTH),
        .LANES(IN),
        .RUN  (IN_RUN)
    ) narrow (
        .in_data_i (in_data),
        .out_data_o(out_data),
        .*
    );
  end else begin : g_ring
    o2h_gearbox_ring #(
        .WIDTH(WIDTH),
        .IN(IN),
        .IN_RUN(IN_RUN),
        .OUT(OUT),
        .OUT_RUN(OUT_RUN),
        .STYLE(BANK_STYLE)
    ) ring (
        .in_data_i (in_data),
        .out_data_o(out_data),
        .*
    );
  end
  endgenerate
endmodule
