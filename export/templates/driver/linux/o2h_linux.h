// The platform on Linux: registers through UIO, and a contiguous u-dma-buf buffer that holds the
// shared engine's memory, if there is one, and then the frames. syn/overlay.dts declares both.
#ifndef O2H_LINUX_H
#define O2H_LINUX_H

#include "o2h.h"

#ifdef __cplusplus
extern "C" {
#endif

// Owned by the caller. It must stay where it is while it is open.
typedef struct {
    o2h_platform platform; // for o2h_open
    o2h_frame *frames;     // the only ones that the DMA can reach
    size_t frame_count;
#if O2H_DRAM_BYTES
    o2h_buffer buffer; // for o2h_start; call o2h_stop before o2h_linux_close
#endif
    char problem[320]; // why opening failed

    uint8_t *mapped; // the u-dma-buf buffer
    size_t mapped_size;
    uint64_t buffer_address;
    int sync_for_device, sync_for_cpu;
} o2h_linux;

// Finds the devices by the names that the overlay gives them. `root` is put in front of /dev and
// /sys, and is normally "". Returns 0, or -1 with `problem` set and nothing left open.
int o2h_linux_open(o2h_linux *host, const char *root);
void o2h_linux_close(o2h_linux *host);

#ifdef __cplusplus
}
#endif
#endif
