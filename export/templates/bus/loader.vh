  wire load_valid, load_first;
  wire [31:0] load_word;

  o2h_loader #(
      .WORDS(WEIGHT_WORDS),
      .BUILD_HASH(BUILD_HASH)
  ) loader (
      .clk_i(aclk),
      .rst_i(bus_reset),
      .start_i(load_start),
      .word_valid_i(load_data_written),
      .word_i(write_data),
      .load_valid_o(load_valid),
      .load_first_o(load_first),
      .load_data_o(load_word),
      .loaded_o(loaded),
      .failed_o(status_load_failed),
      .reset_core_o(loader_reset)
  );
