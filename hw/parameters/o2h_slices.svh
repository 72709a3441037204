  // WIDTH bits, in slices that each have an enable from o2h_load_enables. A slice fills whole LUT
  // RAMs on UltraScale+, and leaves room below 128 loads for a counter on the same enable.
  localparam int SLICE_BITS = 112;
  localparam int SLICES = (WIDTH + SLICE_BITS - 1) / SLICE_BITS;
