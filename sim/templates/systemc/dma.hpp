// A model of AMD's AXI DMA in direct register mode, written from its product guide, PG021: 64-bit
// addresses, 26-bit lengths, no realignment and no interrupt lines. It moves a beat per cycle.
#pragma once

#include "bus.hpp"

class Dma : sc_core::sc_module {
  public:
    tlm_utils::simple_target_socket<Dma> registers{"registers"};
    tlm_utils::simple_initiator_socket<Dma> memory{"memory"};
    bool is_hung = false; // nothing is written to memory, as if the interconnect had stopped

    // A channel without a stream is not built, and its registers read as zero.
    Dma(const sc_core::sc_module_name &name, Stream *to_core, Stream *from_core) : sc_module(name) {
        send.stream = to_core;
        receive.stream = from_core;
        registers.register_b_transport(this, &Dma::access);
    }

    void tick() {
        if (reset_cycles_left) {
            reset_cycles_left--;
            reset(send);
            reset(receive);
            return;
        }
        if (send.is_moving && send.stream->nb_can_put())
            send_beat();
        if (receive.is_moving && !is_hung && receive.stream->nb_can_get())
            receive_beat();
    }

  private:
    enum : uint32_t {
        DMACR = 0x00,
        DMASR = 0x04,
        ADDRESS = 0x18,
        ADDRESS_MSB = 0x1C,
        LENGTH = 0x28
    };
    enum : uint32_t { RS = 1, RESET = 4 };
    enum : uint32_t { HALTED = 1, IDLE = 2, INT_ERR = 0x10, DEC_ERR = 0x40 };
    enum : uint32_t { IOC_IRQ = 0x1000, ERR_IRQ = 0x4000 };
    enum : uint32_t { S2MM = 0x30, LENGTH_MASK = (1u << 26) - 1 };
    enum : uint32_t { ACCESS_CYCLES = 4, RESET_CYCLES = 20 };

    struct Channel {
        Stream *stream = nullptr;
        uint32_t control = 0, status = HALTED, length = 0, moved = 0;
        uint64_t address = 0;
        bool is_moving = false;
    } send, receive;
    unsigned reset_cycles_left = 0;

    static void reset(Channel &channel) {
        channel = Channel{channel.stream};
        for (Beat stale; channel.stream && channel.stream->nb_get(stale);)
            continue;
    }

    static void halt(Channel &channel, uint32_t error) {
        channel.is_moving = false;
        channel.control &= ~RS;
        channel.status |= HALTED | error | ERR_IRQ;
    }

    static void complete(Channel &channel) {
        channel.is_moving = false;
        channel.status |= IDLE | IOC_IRQ;
    }

    void send_beat() {
        Beat beat;
        uint32_t size = std::min(BEAT_BYTES, send.length - send.moved);
        beat.data.fill(0xA5);
        for (unsigned i = 0; i < BEAT_BYTES; i++)
            beat.keep[i] = i < size;
        if (!transfer(memory, tlm::TLM_READ_COMMAND, send.address + send.moved, &beat.data, size))
            return halt(send, DEC_ERR);
        send.moved += size;
        beat.last = send.moved == send.length;
        send.stream->nb_put(beat);
        if (beat.last)
            complete(send);
    }

    void receive_beat() {
        Beat beat;
        receive.stream->nb_get(beat);
        uint32_t size = 0;
        while (size < BEAT_BYTES && beat.keep[size])
            size++;
        if (receive.moved + size > receive.length) // a packet that is longer than the buffer
            return halt(receive, INT_ERR);
        if (!transfer(memory, tlm::TLM_WRITE_COMMAND, receive.address + receive.moved, &beat.data,
                      size))
            return halt(receive, DEC_ERR);
        receive.moved += size;
        if (beat.last) {
            receive.length = receive.moved;
            complete(receive);
        }
    }

    static void start(Channel &channel, uint32_t length) {
        if (length == 0 || channel.status & HALTED)
            return;
        // The guide leaves both undefined; a driver must not get away with either.
        if (channel.is_moving || channel.address % std::max(BEAT_BYTES, 8u))
            return halt(channel, INT_ERR);
        channel.length = length;
        channel.moved = 0;
        channel.is_moving = true;
        channel.status &= ~IDLE;
    }

    void write(Channel &channel, uint32_t offset, uint32_t value) {
        if (offset == DMACR && value & RESET) {
            reset_cycles_left = RESET_CYCLES;
        } else if (offset == DMACR && !(channel.status & (INT_ERR | DEC_ERR))) {
            channel.control = value;
            channel.status =
                value & RS ? channel.status & ~HALTED : (channel.status | HALTED) & ~IDLE;
        } else if (offset == DMASR) {
            channel.status &= ~(value & (IOC_IRQ | ERR_IRQ));
        } else if (offset == ADDRESS) {
            channel.address = (channel.address >> 32 << 32) | value;
        } else if (offset == ADDRESS_MSB) {
            channel.address = uint64_t{value} << 32 | uint32_t(channel.address);
        } else if (offset == LENGTH) {
            start(channel, value & LENGTH_MASK);
        }
    }

    uint32_t read(const Channel &channel, uint32_t offset) const {
        return offset == DMACR         ? channel.control | (reset_cycles_left ? uint32_t{RESET} : 0)
               : offset == DMASR       ? channel.status
               : offset == ADDRESS     ? uint32_t(channel.address)
               : offset == ADDRESS_MSB ? uint32_t(channel.address >> 32)
               : offset == LENGTH      ? channel.length
                                       : 0;
    }

    void access(tlm::tlm_generic_payload &payload, sc_core::sc_time &) {
        sc_core::wait(cycles(ACCESS_CYCLES));
        bool is_receive = payload.get_address() >= S2MM;
        Channel &channel = is_receive ? receive : send;
        uint32_t offset = payload.get_address() - (is_receive ? uint32_t{S2MM} : 0), value = 0;
        if (payload.is_write()) {
            std::memcpy(&value, payload.get_data_ptr(), sizeof value);
            if (channel.stream)
                write(channel, offset, value);
        } else {
            value = channel.stream ? read(channel, offset) : 0;
            std::memcpy(payload.get_data_ptr(), &value, sizeof value);
        }
    }
};
