  // A memory of DEPTH words may be deeper than its blocks. With a STYLE of "tiers_N" it is then cut
  // into tiers of N words, which lie side by side in a row. A row goes into a register before its
  // tier is picked, since a block is too slow for a multiplexer to follow it.
  localparam int TIER_WORDS =
      STYLE == "tiers_512" ? 512 : STYLE == "tiers_1024" ? 1024 : STYLE == "tiers_2048" ? 2048 :
      STYLE == "tiers_4096" ? 4096 : STYLE == "tiers_8192" ? 8192 :
      STYLE == "tiers_16384" ? 16384 : STYLE == "tiers_32768" ? 32768 : DEPTH;
  localparam int TIERS = (DEPTH + TIER_WORDS - 1) / TIER_WORDS;
  localparam int TIER_BITS = TIERS > 1 ? $clog2(TIERS) : 1;
