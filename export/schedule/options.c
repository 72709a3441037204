#include "export/schedule/options.h"

bool design_options_check(const DesignOptions *options, GError **error) {
    int bits = options->stream_bits;
    if (bits & (bits - 1))
        return fail_usage(error, "--stream-bits takes a power of two");
    if (options->bus == BUS_MEMORY_MAPPED && bits && bits != REGISTER_BITS)
        return fail_usage(error,
                          "the memory-mapped port is %d bits wide; leave out --stream-bits, or "
                          "choose --bus axi-stream",
                          REGISTER_BITS);
    if (options->bus == BUS_DNEURO && bits)
        return fail_usage(error, "the dneuro bus is as wide as a pixel; leave out --stream-bits, "
                                 "or choose --bus axi-stream");
    if (options->bus == BUS_DNEURO && options->loadable_weights)
        return fail_usage(error, "weights are loaded through registers, which the dneuro bus does "
                                 "not have; choose another bus");
    return true;
}

void design_options_set_device(DesignOptions *options, const Device *device) {
    design_options_set_board(options, &(Board){.clock_mhz = device->family->clock_mhz});
    options->device = device;
}

void design_options_set_board(DesignOptions *options, const Board *board) {
    options->device = &board->device;
    options->board = board->name;
    options->reserved = board->reserved;
    if (!options->has_own_clock)
        options->clock_mhz = board->clock_mhz;
    options->dram = board_dram_at(board, options->clock_mhz);
}
