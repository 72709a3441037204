// The Verilated design, with its AXI4-Lite slave as a TLM target and its streams as FIFOs.
#pragma once

#include "Vbench.h"
#include "bus.hpp"

#include <random>

class Accelerator : sc_core::sc_module {
  public:
    tlm_utils::simple_target_socket<Accelerator> registers{"registers"};
    Stream inputs[O2H_INPUTS], outputs[O2H_OUTPUTS];

    // Each stream waits in `stall` of 65536 cycles.
    Accelerator(const sc_core::sc_module_name &name, VerilatedContext &context, unsigned stall,
                unsigned seed)
        : sc_module(name), context(context), pins(&context), stall(stall), random(seed) {
        registers.register_b_transport(this, &Accelerator::access);
        pins.clk = pins.resetn = pins.report = 0;
        pins.fail_reads = pins.fail_writes = 0;
        pins.s_axi_awvalid = pins.s_axi_wvalid = pins.s_axi_arvalid = 0;
        pins.s_axi_bready = pins.s_axi_rready = 1;
        pins.s_axi_wstrb = 0xF;
        std::memset(bytes(pins.in_valid), 0, sizeof pins.in_valid);
    }

    ~Accelerator() override {
        pins.final();
    }

    void release_reset() {
        pins.resetn = 1;
    }
    void ask_for_report() {
        pins.report = 1;
    }

    // Of a design with DRAM.
    uint64_t dram_base() const {
        return pins.dram_base;
    }
    bool has_broken_dram_rule() const {
        return pins.dram_failed;
    }
    void set_bus_errors(bool for_reads, bool for_writes) {
        pins.fail_reads = for_reads;
        pins.fail_writes = for_writes;
    }

    void tick() {
        if (O2H_USES_DMA)
            drive_streams();
        clock(0);
        // What the design shows before the edge decides each handshake.
        bool address_taken = pins.s_axi_awready, data_taken = pins.s_axi_wready;
        bool read_taken = pins.s_axi_arready;
        if (pins.s_axi_bvalid || pins.s_axi_rvalid) {
            read_value = pins.s_axi_rdata;
            answered.notify(sc_core::SC_ZERO_TIME);
        }
        if (O2H_USES_DMA)
            sample_streams();
        clock(1);
        pins.s_axi_awvalid &= !address_taken;
        pins.s_axi_wvalid &= !data_taken;
        pins.s_axi_arvalid &= !read_taken;
    }

  private:
    VerilatedContext &context;
    Vbench pins;
    unsigned stall;
    std::mt19937 random;
    sc_core::sc_event answered;
    uint32_t read_value = 0;
    bool is_offering[O2H_INPUTS] = {};

    // Verilator stores a vector of any width as little-endian words.
    template <typename Pin> static uint8_t *bytes(Pin &pin) {
        return reinterpret_cast<uint8_t *>(&pin);
    }
    template <typename Pin> static bool bit(Pin &pin, unsigned index) {
        return bytes(pin)[index / 8] >> index % 8 & 1;
    }
    template <typename Pin> static void set_bit(Pin &pin, unsigned index, bool value) {
        bytes(pin)[index / 8] ^= (bit(pin, index) != value) << index % 8;
    }

    bool goes() {
        return stall == 0 || random() % 65536 >= stall;
    }

    void clock(bool level) {
        pins.clk = level;
        pins.eval();
        context.timeInc(5);
    }

    void drive_streams() {
        for (unsigned k = 0; k < O2H_INPUTS; k++) {
            Beat beat;
            bool was_offering = is_offering[k];
            is_offering[k] = inputs[k].nb_peek(beat) && (was_offering || goes());
            set_bit(pins.in_valid, k, is_offering[k]);
            if (!is_offering[k] || was_offering)
                continue;
            std::memcpy(bytes(pins.in_data) + k * BEAT_BYTES, &beat.data, BEAT_BYTES);
            set_bit(pins.in_last, k, beat.last);
            for (unsigned i = 0; i < BEAT_BYTES; i++)
                set_bit(pins.in_keep, k * BEAT_BYTES + i, beat.keep[i]);
        }
        for (unsigned k = 0; k < O2H_OUTPUTS; k++)
            set_bit(pins.out_ready, k, outputs[k].nb_can_put() && goes());
    }

    void sample_streams() {
        Beat beat;
        for (unsigned k = 0; k < O2H_INPUTS; k++)
            if (is_offering[k] && bit(pins.in_ready, k)) {
                inputs[k].nb_get(beat);
                is_offering[k] = false;
            }
        for (unsigned k = 0; k < O2H_OUTPUTS; k++) {
            if (!bit(pins.out_valid, k) || !bit(pins.out_ready, k))
                continue;
            std::memcpy(&beat.data, bytes(pins.out_data) + k * BEAT_BYTES, BEAT_BYTES);
            beat.last = bit(pins.out_last, k);
            for (unsigned i = 0; i < BEAT_BYTES; i++)
                beat.keep[i] = bit(pins.out_keep, k * BEAT_BYTES + i);
            outputs[k].nb_put(beat);
        }
    }

    void access(tlm::tlm_generic_payload &payload, sc_core::sc_time &) {
        pins.s_axi_awaddr = pins.s_axi_araddr = payload.get_address();
        if (payload.is_write())
            std::memcpy(&pins.s_axi_wdata, payload.get_data_ptr(), sizeof read_value);
        pins.s_axi_awvalid = pins.s_axi_wvalid = payload.is_write();
        pins.s_axi_arvalid = payload.is_read();
        sc_core::wait(answered);
        if (payload.is_read())
            std::memcpy(payload.get_data_ptr(), &read_value, sizeof read_value);
    }
};
