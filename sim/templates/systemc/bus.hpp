// The TLM-2.0 fabric of the platform: an address decoder, a memory, and AXI4-Stream beats.
#pragma once

#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <systemc>
#include <tlm>
#include <tlm_utils/multi_passthrough_initiator_socket.h>
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include "o2h.h"

#include <array>
#include <cstring>
#include <vector>

constexpr unsigned BEAT_BYTES = O2H_STREAM_BITS / 8;

// Simulated time runs at 100 MHz, whatever the design's clock.
constexpr unsigned CYCLES_PER_MICROSECOND = 100;
inline sc_core::sc_time cycles(double count) {
    return sc_core::sc_time(count / CYCLES_PER_MICROSECOND, sc_core::SC_US);
}

struct Beat {
    std::array<uint8_t, BEAT_BYTES> data;
    std::array<bool, BEAT_BYTES> keep;
    bool last;
};

// Four deep, like the buffer in which an unarmed DMA channel keeps stale beats.
struct Stream : tlm::tlm_fifo<Beat> {
    Stream() : tlm::tlm_fifo<Beat>(4) {}
};

// A blocking access. Returns whether a target answered it.
template <typename Socket>
bool transfer(Socket &socket, tlm::tlm_command command, uint64_t address, const void *data,
              size_t size) {
    tlm::tlm_generic_payload payload;
    sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(static_cast<unsigned char *>(const_cast<void *>(data)));
    payload.set_data_length(size);
    payload.set_streaming_width(size);
    socket->b_transport(payload, delay);
    return payload.is_response_ok();
}

class Bus : sc_core::sc_module {
  public:
    tlm_utils::multi_passthrough_target_socket<Bus> masters{"masters"};

    explicit Bus(const sc_core::sc_module_name &name) : sc_module(name) {
        masters.register_b_transport(this, &Bus::route);
    }

    void map(tlm::tlm_target_socket<> &target, uint64_t base, uint64_t size) {
        targets.bind(target);
        regions.push_back({base, size});
    }

  private:
    struct Region {
        uint64_t base, size;
    };
    tlm_utils::multi_passthrough_initiator_socket<Bus> targets{"targets"};
    std::vector<Region> regions;

    void route(int, tlm::tlm_generic_payload &payload, sc_core::sc_time &delay) {
        payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        for (size_t i = 0; i < regions.size(); i++) {
            uint64_t offset = payload.get_address() - regions[i].base;
            if (offset < regions[i].size && payload.get_data_length() <= regions[i].size - offset) {
                payload.set_address(offset);
                payload.set_response_status(tlm::TLM_OK_RESPONSE);
                return targets[i]->b_transport(payload, delay);
            }
        }
    }
};

class Memory : sc_core::sc_module {
  public:
    tlm_utils::simple_target_socket<Memory> socket{"socket"};

    Memory(const sc_core::sc_module_name &name, size_t size) : sc_module(name), bytes(size, 0xEE) {
        socket.register_b_transport(this, &Memory::access);
    }

  private:
    std::vector<uint8_t> bytes;

    void access(tlm::tlm_generic_payload &payload, sc_core::sc_time &) {
        uint8_t *stored = &bytes[payload.get_address()], *data = payload.get_data_ptr();
        std::memcpy(payload.is_write() ? stored : data, payload.is_write() ? data : stored,
                    payload.get_data_length());
    }
};
