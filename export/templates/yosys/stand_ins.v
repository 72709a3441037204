// Delays in picoseconds for cells that Yosys's `sta` would pass over, or time only in part. Each has
// the largest figures of its xc7 counterpart in Yosys's xilinx/cells_sim.v. A cell may have fewer
// ports than its stand-in, and narrower ones.

// Any block RAM or UltraRAM, without its output register.
module stand_in_block_ram (
    input         CLKARDCLK, CLK,
    input  [22:0] ADDRARDADDR, ADDRBWRADDR, ADDR_A, ADDR_B,
    input  [ 8:0] WEA, WEBWE, BWE_A, BWE_B,
    input         ENARDEN, ENBWREN, EN_A, EN_B, RDB_WR_A, RDB_WR_B,
    input  [71:0] DIADI, DIBDI, DIPADIP, DIPBDIP,
    input  [71:0] DINADIN, DINBDIN, DINPADINP, DINPBDINP, DIN_A, DIN_B,
    output [31:0] DOADO, DOBDO, DOPADOP, DOPBDOP,
    output [31:0] DOUTADOUT, DOUTBDOUT, DOUTPADOUTP, DOUTPBDOUTP,
    output [71:0] DOUT_A, DOUT_B
);
  specify
    $setup(ADDRARDADDR, posedge CLKARDCLK, 566);
    $setup(ADDRBWRADDR, posedge CLKARDCLK, 566);
    $setup(ADDR_A, posedge CLK, 566);
    $setup(ADDR_B, posedge CLK, 566);
    $setup(WEA, posedge CLKARDCLK, 532);
    $setup(WEBWE, posedge CLKARDCLK, 532);
    $setup(BWE_A, posedge CLK, 532);
    $setup(BWE_B, posedge CLK, 532);
    $setup(ENARDEN, posedge CLKARDCLK, 532);
    $setup(ENBWREN, posedge CLKARDCLK, 532);
    $setup(EN_A, posedge CLK, 532);
    $setup(EN_B, posedge CLK, 532);
    $setup(RDB_WR_A, posedge CLK, 532);
    $setup(RDB_WR_B, posedge CLK, 532);
    $setup(DIADI, posedge CLKARDCLK, 737);
    $setup(DIBDI, posedge CLKARDCLK, 737);
    $setup(DIPADIP, posedge CLKARDCLK, 737);
    $setup(DIPBDIP, posedge CLKARDCLK, 737);
    $setup(DINADIN, posedge CLKARDCLK, 737);
    $setup(DINBDIN, posedge CLKARDCLK, 737);
    $setup(DINPADINP, posedge CLKARDCLK, 737);
    $setup(DINPBDINP, posedge CLKARDCLK, 737);
    $setup(DIN_A, posedge CLK, 737);
    $setup(DIN_B, posedge CLK, 737);
    (posedge CLKARDCLK => (DOADO : 32'bx)) = 2454;
    (posedge CLKARDCLK => (DOBDO : 32'bx)) = 2454;
    (posedge CLKARDCLK => (DOPADOP : 32'bx)) = 2454;
    (posedge CLKARDCLK => (DOPBDOP : 32'bx)) = 2454;
    (posedge CLKARDCLK => (DOUTADOUT : 32'bx)) = 2454;
    (posedge CLKARDCLK => (DOUTBDOUT : 32'bx)) = 2454;
    (posedge CLKARDCLK => (DOUTPADOUTP : 32'bx)) = 2454;
    (posedge CLKARDCLK => (DOUTPBDOUTP : 32'bx)) = 2454;
    (posedge CLK => (DOUT_A : 72'bx)) = 2454;
    (posedge CLK => (DOUT_B : 72'bx)) = 2454;
  endspecify
endmodule

// The LUT RAMs of UltraScale+ that have eight ports. ADDRH is also the address for writing.
module stand_in_lut_ram (
    input        WCLK, WE,
    input  [5:0] ADDRA, ADDRB, ADDRC, ADDRD, ADDRE, ADDRF, ADDRG, ADDRH,
    input  [1:0] DIA, DIB, DIC, DID, DIE, DIF, DIG, DIH,
    output [1:0] DOA, DOB, DOC, DOD, DOE, DOF, DOG, DOH
);
  specify
    $setup(WE, posedge WCLK, 654);
    $setup(ADDRH, posedge WCLK, 362);
    $setup(DIA, posedge WCLK, 461);
    $setup(DIB, posedge WCLK, 461);
    $setup(DIC, posedge WCLK, 461);
    $setup(DID, posedge WCLK, 461);
    $setup(DIE, posedge WCLK, 461);
    $setup(DIF, posedge WCLK, 461);
    $setup(DIG, posedge WCLK, 461);
    $setup(DIH, posedge WCLK, 461);
    (posedge WCLK => (DOA : 2'bx)) = 1190;
    (posedge WCLK => (DOB : 2'bx)) = 1190;
    (posedge WCLK => (DOC : 2'bx)) = 1190;
    (posedge WCLK => (DOD : 2'bx)) = 1190;
    (posedge WCLK => (DOE : 2'bx)) = 1190;
    (posedge WCLK => (DOF : 2'bx)) = 1190;
    (posedge WCLK => (DOG : 2'bx)) = 1190;
    (posedge WCLK => (DOH : 2'bx)) = 1190;
    (ADDRA *> DOA) = 642;
    (ADDRB *> DOB) = 642;
    (ADDRC *> DOC) = 642;
    (ADDRD *> DOD) = 642;
    (ADDRE *> DOE) = 642;
    (ADDRF *> DOF) = 642;
    (ADDRG *> DOG) = 642;
    (ADDRH *> DOH) = 642;
  endspecify
endmodule

// o2h_product and o2h_mac on UltraScale+, where Yosys leaves their registers outside the DSP.
module stand_in_dsp (
    input         clk_i, restart_i,
    input  [47:0] a_i, b_i, sum_i,
    output [47:0] product_o, sum_o
);
  specify
    $setup(a_i, posedge clk_i, 254);
    $setup(b_i, posedge clk_i, 324);
    $setup(restart_i, posedge clk_i, 1244);
    $setup(sum_i, posedge clk_i, 1244);
    (posedge clk_i => (product_o : 48'bx)) = 329;
    (posedge clk_i => (sum_o : 48'bx)) = 329;
  endspecify
endmodule
