// The driver of a design with DRAM and the memory-mapped port, against a model of its registers.
#include "network_linux.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#define HIGH_ADDRESS 0x870000000u

static _Alignas(64) uint8_t memory[NETWORK_DRAM_BYTES], as_flushed[NETWORK_DRAM_BYTES];
static uint8_t blob[NETWORK_BLOB_BYTES];
static network_frame frame;
static network_device device;

static uint32_t registers[1024], time_us;
static int reads_until_quiet; // of STATUS, after the engine was disabled
static int drain_reads = 3;

#define REGISTER(name) registers[NETWORK_REG_##name / 4]

static uint32_t ticking(void *context) {
    (void)context;
    return time_us += 100;
}

static uint32_t read_register(void *context, uintptr_t offset) {
    (void)context;
    if (offset != NETWORK_REG_STATUS)
        return registers[offset / 4];
    if (reads_until_quiet && reads_until_quiet--)
        return NETWORK_STATUS_RESETTING;
    return REGISTER(ENGINE) ? NETWORK_STATUS_READY : NETWORK_STATUS_QUIET;
}

static void write_register(void *context, uintptr_t offset, uint32_t value) {
    (void)context;
    if (offset == NETWORK_REG_DRAM_LOW || offset == NETWORK_REG_DRAM_HIGH)
        assert(!REGISTER(ENGINE) && !reads_until_quiet);
    if (offset == NETWORK_REG_ENGINE && value)
        assert(memcmp(as_flushed + NETWORK_BLOB_OFFSET, blob, sizeof blob) == 0);
    if (offset == NETWORK_REG_ENGINE && !value && REGISTER(ENGINE))
        reads_until_quiet = drain_reads;
    registers[offset / 4] = offset == NETWORK_REG_EVENTS ? REGISTER(EVENTS) & ~value : value;
}

static void flush(void *context, const void *start, size_t size) {
    (void)context;
    assert(start == memory && size == sizeof memory);
    memcpy(as_flushed, memory, size);
}

static network_result start_at(uint64_t bus_address, size_t size) {
    memset(as_flushed, 0, sizeof as_flushed);
    return network_start(&device, &(network_buffer){memory, bus_address, size}, blob, sizeof blob);
}

static void open_stops_a_running_engine(void) {
    network_platform platform = {
        .microseconds = ticking, .read = read_register, .write = write_register, .flush = flush};
    REGISTER(ID) = 0x4F324857;
    REGISTER(BUILD) = NETWORK_BUILD_HASH;
    REGISTER(ENGINE) = NETWORK_ENGINE_ENABLE;
    assert(network_open(&device, &platform, &NETWORK_BACKEND) == NETWORK_OK);
    assert(!REGISTER(ENGINE) && !reads_until_quiet);
    assert(network_infer(&device, &frame, 1000) == NETWORK_ERROR_NO_BUFFER);
}

static void start_takes_any_buffer_within_reach(void) {
    uint64_t end = UINT64_C(1) << NETWORK_DRAM_ADDRESS_BITS;
    uint64_t highest = (end - sizeof memory) / NETWORK_DRAM_ALIGNMENT * NETWORK_DRAM_ALIGNMENT;
    assert(start_at(highest + NETWORK_DRAM_ALIGNMENT, sizeof memory) == NETWORK_ERROR_BUFFER);
    assert(start_at(-(uint64_t)NETWORK_DRAM_ALIGNMENT, sizeof memory) == NETWORK_ERROR_BUFFER);
    assert(start_at(highest, sizeof memory) == NETWORK_OK);
    assert(start_at(HIGH_ADDRESS, sizeof memory) == NETWORK_OK);
    assert(REGISTER(DRAM_HIGH) == 8 && REGISTER(DRAM_LOW) == 0x70000000 && REGISTER(ENGINE));
}

static void a_refused_start_changes_nothing(void) {
    network_buffer buffer = {memory, 0, sizeof memory};
    assert(start_at(64, sizeof memory) == NETWORK_ERROR_BUFFER);
    assert(start_at(0, sizeof memory - 1) == NETWORK_ERROR_BUFFER);
    assert(network_start(&device, &buffer, blob, sizeof blob - 1) == NETWORK_ERROR_BLOB);
    assert(network_start(&device, &buffer, NULL, sizeof blob) == NETWORK_ERROR_BLOB);
    for (size_t i = 0; i < sizeof blob; i += sizeof blob / 7) {
        blob[i] ^= 0x10;
        assert(start_at(0, sizeof memory) == NETWORK_ERROR_BLOB);
        blob[i] ^= 0x10;
    }
    assert(REGISTER(ENGINE) && REGISTER(DRAM_HIGH) == 8);
    assert(memcmp(memory + NETWORK_BLOB_OFFSET, blob, sizeof blob) == 0);
}

static void expect_fault(uint32_t events, network_result expected) {
    uint32_t started_us = time_us;
    REGISTER(EVENTS) = events;
    assert(network_infer(&device, &frame, 1000000) == expected);
    assert(time_us - started_us < 10000 && device.fault.events == events);
    assert(!REGISTER(EVENTS) && REGISTER(ENGINE));
}

static void each_fault_has_its_result(void) {
    expect_fault(NETWORK_EVENTS_BUS_ERROR | NETWORK_EVENTS_BAD_WEIGHTS, NETWORK_ERROR_BUS);
    expect_fault(NETWORK_EVENTS_BAD_PROGRAM, NETWORK_ERROR_PROGRAM);
    expect_fault(NETWORK_EVENTS_BAD_WEIGHTS, NETWORK_ERROR_DAMAGED_WEIGHTS);
    for (network_result a = NETWORK_OK; a <= NETWORK_ERROR_BLOB; a++)
        for (network_result b = a + 1; b <= NETWORK_ERROR_BLOB + 1; b++)
            assert(strcmp(network_result_text(a), network_result_text(b)) != 0);
}

static void stop_waits_for_the_last_burst(void) {
    assert(network_stop(&device) == NETWORK_OK && !reads_until_quiet);
    assert(network_infer(&device, &frame, 1000) == NETWORK_ERROR_NO_BUFFER);
    assert(start_at(0, sizeof memory) == NETWORK_OK);
    drain_reads = 1000000;
    assert(network_stop(&device) == NETWORK_ERROR_RESET);
}

// Both roots hold plain files in place of the devices.
static void linux_has_the_buffer(void) {
    network_linux host;
    assert(network_linux_open(&host, "small") == -1 && strstr(host.problem, "are needed"));
    assert(network_linux_open(&host, "root") == 0);
    assert(host.buffer.bus_address == HIGH_ADDRESS && host.buffer.size == NETWORK_DRAM_BYTES);
    assert(((const char *)host.buffer.memory)[NETWORK_DRAM_BYTES - 1] == 'b');
    host.platform.flush(&host, host.buffer.memory, host.buffer.size);
    network_linux_close(&host);
}

int main(void) {
    FILE *file = fopen("design/blob.bin", "rb");
    assert(file && fread(blob, sizeof blob, 1, file) == 1 && fgetc(file) == EOF);
    fclose(file);
    open_stops_a_running_engine();
    start_takes_any_buffer_within_reach();
    a_refused_start_changes_nothing();
    each_fault_has_its_result();
    stop_waits_for_the_last_burst();
    linux_has_the_buffer();
    return 0;
}
