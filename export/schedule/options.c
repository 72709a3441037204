#include "export/schedule/options.h"

const char *dram_obstacle(const DesignOptions *options) {
    if (options->bus == BUS_DNEURO)
        return "the dneuro bus has no registers for the buffer's address; choose another bus";
    if (options->loadable_weights)
        return "the shared engine reads its weights from DRAM; leave out --loadable-weights";
    if (options->pin_count)
        return "a pin fixes a layer's own unit, which a shared layer does not have; leave out the "
               "pins";
    if (options->stream_bits > 8 * options->dram.beat_bytes)
        return "the streams of the shared engine are at most as wide as a port of the DRAM; give "
               "a smaller --stream-bits, or none";
    return NULL;
}

static bool check_dram_use(const DesignOptions *options, GError **error) {
    if (options->dram_use != DRAM_ON)
        return true;
    const char *option = options->reused ? "--reuse" : "--dram on";
    if (!options->dram.ports && options->board)
        return fail_usage(error,
                          "%s: the board %s has no DRAM that a design can use; 'onnx2hw devices' "
                          "lists those that have",
                          option, options->board);
    if (!options->dram.ports)
        return fail_usage(error, "%s needs a --board with DRAM; 'onnx2hw devices' lists them",
                          option);
    return !dram_obstacle(options) || fail_usage(error, "%s: %s", option, dram_obstacle(options));
}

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
    return check_dram_use(options, error);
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
