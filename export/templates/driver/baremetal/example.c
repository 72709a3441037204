// The self-test on a Zynq with AMD's standalone library, at the addresses of syn/vivado_zynq.tcl.
// Add this file and the sources of driver/ to an application; with loadable weights or DRAM, put
// driver/ on the include path, from where the assembler finds the blobs.
#include "o2h.h"

#include <xil_cache.h>
#include <xil_printf.h>
#ifdef SDT // Vitis 2023.2 and later
#include <xiltimer.h>
#else
#include <xtime_l.h>
#endif

#if O2H_WEIGHT_BLOB_BYTES
extern const uint8_t o2h_weights[];
__asm__(".pushsection .rodata\no2h_weights: .incbin \"o2h_weights.bin\"\n.popsection");
#endif

#if O2H_DRAM_BYTES
extern const uint8_t o2h_blob[];
__asm__(".pushsection .rodata\no2h_blob: .incbin \"../blob.bin\"\n.popsection");
static uint8_t dram[O2H_DRAM_BYTES] __attribute__((aligned(O2H_DRAM_ALIGNMENT)));
#endif

static o2h_frame frame; // in DDR, and off the small stack
static o2h_device device;

static uint32_t microseconds(void *context) {
    XTime time;
    (void)context;
    XTime_GetTime(&time);
    return (uint32_t)(time / ((COUNTS_PER_SECOND) / 1000000));
}

static void flush(void *context, const void *memory, size_t size) {
    (void)context;
    Xil_DCacheFlushRange((INTPTR)memory, size);
}

static void invalidate(void *context, void *memory, size_t size) {
    (void)context;
    Xil_DCacheInvalidateRange((INTPTR)memory, size);
}

int main(void) {
    o2h_platform platform = {.core = O2H_CORE_ADDRESS,
                             .microseconds = microseconds,
                             .flush = flush,
                             .invalidate = invalidate};
    for (uint32_t k = 0; k < O2H_DMAS; k++)
        platform.dma[k] = O2H_DMA_ADDRESS(k);

    o2h_result result = o2h_open(&device, &platform, &O2H_BACKEND);
#if O2H_DRAM_BYTES
    o2h_buffer buffer = {dram, (uintptr_t)dram, sizeof dram};
    if (result == O2H_OK)
        result = o2h_start(&device, &buffer, o2h_blob, O2H_BLOB_BYTES);
#endif
#if O2H_WEIGHT_BLOB_BYTES
    if (result == O2H_OK)
        result = o2h_load_weights(&device, o2h_weights, O2H_WEIGHT_BLOB_BYTES);
#endif
    if (result == O2H_OK)
        result = o2h_self_test(&device, &frame, O2H_TIMEOUT_US);
    xil_printf("self-test: %s\r\n", o2h_result_text(result));
    int has_fault = result >= O2H_ERROR_TIMEOUT && result <= O2H_ERROR_DAMAGED_WEIGHTS;
    for (int port = 0; has_fault && port < O2H_PORTS; port++)
        xil_printf("port %d: %d beats, status %x\r\n", port, (int)device.fault.beats[port],
                   (unsigned)device.fault.backend[port]);
    return result != O2H_OK;
}
