#include "export/schedule/options.h"
#include "export/target/board_file.h"

#include <criterion/criterion.h>

static DesignOptions on_board(const char *name, double own_clock_mhz) {
    DesignOptions options = {.clock_mhz = own_clock_mhz, .has_own_clock = own_clock_mhz > 0};
    design_options_set_board(&options, board_find(name, NULL));
    return options;
}

Test(board, bandwidth_shrinks_only_above_the_clock_that_it_was_taken_at) {
    cr_assert_eq(on_board("kv260", 0).dram.bytes_per_cycle, 32);
    cr_assert_eq(on_board("kv260", 100).dram.bytes_per_cycle, 32);
    cr_assert_eq(on_board("kv260", 300).dram.bytes_per_cycle, 32);
    cr_assert_float_eq(on_board("kv260", 400).dram.bytes_per_cycle, 24, 1e-9);
    cr_assert_float_eq(on_board("pynq-z2", 150).dram.bytes_per_cycle, 10, 1e-9);
}

Test(board, a_bare_part_keeps_nothing_of_the_board) {
    DesignOptions options = on_board("ZedBoard", 0);
    cr_assert_str_eq(options.device->part, "xc7z020clg484-1");
    cr_assert(options.clock_mhz == 125 && options.dram.is_axi3 && options.reserved.luts > 0);
    design_options_set_device(&options, device_find("xc7z020", NULL));
    cr_assert_str_eq(options.device->part, "xc7z020clg400-1");
    cr_assert(!options.board && !options.dram.ports && options.reserved.luts == 0);
    cr_assert_eq(options.clock_mhz, 150);
}
