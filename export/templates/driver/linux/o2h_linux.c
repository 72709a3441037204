#define _POSIX_C_SOURCE 200809L

#include "o2h_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define BUFFER_NAME "o2h_buffer"
#define USES_BUFFER (O2H_USES_DMA || O2H_DRAM_BYTES)
#define FRAMES_OFFSET ((O2H_DRAM_BYTES + 4095u) / 4096u * 4096u) // in the buffer

enum { REGISTER_BYTES = 4096, PATH_BYTES = 256, LINE_BYTES = 96 };

static int complain(o2h_linux *host, const char *what) {
    snprintf(host->problem, sizeof host->problem, "%.255s: %.60s", what, strerror(errno));
    return -1;
}

static int read_line(const char *path, char line[LINE_BYTES]) {
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    if (!fgets(line, LINE_BYTES, file))
        line[0] = '\0';
    fclose(file);
    line[strcspn(line, "@\n")] = '\0'; // some kernels append a node's address to its name
    return 0;
}

static void *map_device(o2h_linux *host, const char *path, size_t size) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    void *memory =
        file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        complain(host, path);
    if (file >= 0)
        close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

// UIO numbers depend on the order of probing, so devices are found by name. Returns 0 on failure.
static uintptr_t map_registers(o2h_linux *host, const char *root, const char *name) {
    char path[PATH_BYTES], line[LINE_BYTES];
    glob_t names;
    int number = -1;
    snprintf(path, sizeof path, "%s/sys/class/uio/uio*/name", root);
    if (glob(path, 0, NULL, &names) == 0) {
        for (size_t i = 0; i < names.gl_pathc; i++)
            if (read_line(names.gl_pathv[i], line) == 0 && strcmp(line, name) == 0)
                number = atoi(names.gl_pathv[i] + strlen(root) + strlen("/sys/class/uio/uio"));
        globfree(&names);
    }
    if (number < 0) {
        snprintf(host->problem, sizeof host->problem,
                 "no UIO device is named %s; load the overlay, and uio_pdrv_genirq with "
                 "of_id=generic-uio",
                 name);
        return 0;
    }
    snprintf(path, sizeof path, "%s/dev/uio%d", root, number);
    return (uintptr_t)map_device(host, path, REGISTER_BYTES);
}

static uint32_t microseconds(void *context) {
    struct timespec time;
    (void)context;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint32_t)time.tv_sec * 1000000u + (uint32_t)(time.tv_nsec / 1000);
}

#if USES_BUFFER
static uint64_t bus_address(void *context, const void *memory) {
    const o2h_linux *host = (const o2h_linux *)context;
    uintptr_t offset = (uintptr_t)memory - (uintptr_t)host->mapped;
    // A frame from anywhere else would send the DMA into memory that is not ours.
    if (offset >= host->mapped_size) {
        fputs("a frame must be one of o2h_linux.frames, and a buffer o2h_linux.buffer\n", stderr);
        abort();
    }
    return host->buffer_address + offset;
}

// u-dma-buf takes the offset, the size, the direction and a 1 in one number.
static void synchronize(o2h_linux *host, int file, const void *memory, size_t size,
                        unsigned direction) {
    char request[24];
    int length = snprintf(request, sizeof request, "0x%08X%08X",
                          (unsigned)(bus_address(host, memory) - host->buffer_address),
                          (unsigned)size | direction << 2 | 1u);
    if (pwrite(file, request, (size_t)length, 0) != length) {
        perror(BUFFER_NAME ": cache maintenance"); // going on would give wrong results
        abort();
    }
}

static void flush(void *context, const void *memory, size_t size) {
    o2h_linux *host = (o2h_linux *)context;
    synchronize(host, host->sync_for_device, memory, size, 1); // to the device
}

static void invalidate(void *context, void *memory, size_t size) {
    o2h_linux *host = (o2h_linux *)context;
    synchronize(host, host->sync_for_cpu, memory, size, 2); // from the device
}

static const char *buffer_attribute(char path[PATH_BYTES], const char *root, const char *name) {
    snprintf(path, PATH_BYTES, "%s/sys/class/u-dma-buf/" BUFFER_NAME "/%s", root, name);
    return path;
}

static int open_buffer(o2h_linux *host, const char *root) {
    char path[PATH_BYTES], address[LINE_BYTES], size[LINE_BYTES];
    if (read_line(buffer_attribute(path, root, "phys_addr"), address) ||
        read_line(buffer_attribute(path, root, "size"), size))
        return complain(host, path);
    host->buffer_address = strtoull(address, NULL, 0);
    host->mapped_size = (size_t)strtoull(size, NULL, 0);
    size_t needed = FRAMES_OFFSET + O2H_USES_DMA * sizeof(o2h_frame);
    if (host->mapped_size < needed) {
        snprintf(host->problem, sizeof host->problem,
                 BUFFER_NAME " has %zu bytes, and %zu are needed; load this design's overlay",
                 host->mapped_size, needed);
        return -1;
    }
    host->sync_for_device = open(buffer_attribute(path, root, "sync_for_device"), O_WRONLY);
    if (host->sync_for_device >= 0)
        host->sync_for_cpu = open(buffer_attribute(path, root, "sync_for_cpu"), O_WRONLY);
    if (host->sync_for_cpu < 0)
        return complain(host, path);
    snprintf(path, sizeof path, "%s/dev/" BUFFER_NAME, root);
    host->mapped = (uint8_t *)map_device(host, path, host->mapped_size);
    host->platform.bus_address = bus_address;
    host->platform.flush = flush;
    host->platform.invalidate = invalidate;
#if O2H_DRAM_BYTES
    host->buffer = (o2h_buffer){host->mapped, host->buffer_address, O2H_DRAM_BYTES};
#endif
    return host->mapped ? 0 : -1;
}
#else
static int open_buffer(o2h_linux *host, const char *root) {
    (void)host, (void)root;
    return 0;
}
#endif

#if O2H_USES_DMA
static int open_transport(o2h_linux *host, const char *root) {
    for (int k = 0; k < O2H_DMAS; k++) {
        char name[LINE_BYTES];
        snprintf(name, sizeof name, "o2h_dma%d", k);
        host->platform.dma[k] = map_registers(host, root, name);
        if (!host->platform.dma[k])
            return -1;
    }
    host->frames = (o2h_frame *)(void *)(host->mapped + FRAMES_OFFSET);
    host->frame_count = (host->mapped_size - FRAMES_OFFSET) / sizeof(o2h_frame);
    return 0;
}
#else
static int open_transport(o2h_linux *host, const char *root) {
    (void)root; // without a DMA, any memory will do
    host->frame_count = O2H_QUEUE_DEPTH;
    host->frames = (o2h_frame *)calloc(host->frame_count, sizeof(o2h_frame));
    return host->frames ? 0 : complain(host, "frames");
}
#endif

int o2h_linux_open(o2h_linux *host, const char *root) {
    memset(host, 0, sizeof *host);
    host->sync_for_device = host->sync_for_cpu = -1;
    host->platform.context = host;
    host->platform.microseconds = microseconds;
    host->platform.core = map_registers(host, root, "o2h_core");
    if (host->platform.core && open_buffer(host, root) == 0 && open_transport(host, root) == 0)
        return 0;
    o2h_linux_close(host);
    return -1;
}

void o2h_linux_close(o2h_linux *host) {
    if (host->platform.core)
        munmap((void *)host->platform.core, REGISTER_BYTES);
#if O2H_USES_DMA
    for (int k = 0; k < O2H_DMAS && host->platform.dma[k]; k++)
        munmap((void *)host->platform.dma[k], REGISTER_BYTES);
#else
    free(host->frames);
#endif
    if (host->mapped)
        munmap(host->mapped, host->mapped_size);
    if (host->sync_for_device >= 0)
        close(host->sync_for_device);
    if (host->sync_for_cpu >= 0)
        close(host->sync_for_cpu);
}
