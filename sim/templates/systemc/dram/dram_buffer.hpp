// The shared engine's buffer as the processor sees it: a write-back cache in front of the contents
// of the Verilog memory model. Offsets count bytes from the buffer's start.
#pragma once

#include "bus.hpp"
#include "verilated_syms.h"

#include <cstdlib>

class DramBuffer {
  public:
    enum Track { WEIGHTS_TRACK, LOAD_TRACK };

    DramBuffer() : cache(static_cast<uint8_t *>(std::aligned_alloc(O2H_DRAM_ALIGNMENT, SIZE))) {
        std::memset(cache, 0xEE, SIZE);
    }
    ~DramBuffer() {
        std::free(cache);
    }

    // Once the Verilated design exists.
    void attach(VerilatedContext &context) {
        for (const auto &[name, scope] : *context.scopeNameMap())
            if (const VerilatedVar *memory = scope->varFind("memory")) {
                contents = static_cast<uint8_t *>(memory->datap());
                word_bytes = memory->entSize();
            }
    }

    void *cached() const {
        return cache;
    }
    bool holds(const void *pointer) const {
        return offset_of(pointer) < O2H_DRAM_BYTES;
    }

    // Writes cache lines back, or reads them anew. False unless they lie within the buffer.
    bool maintain(tlm::tlm_command command, const void *pointer, size_t size) {
        size_t first = offset_of(pointer);
        if (first % LINE_BYTES || size > O2H_DRAM_BYTES - first)
            return false;
        for (size_t offset = first; offset < first + size; offset++)
            if (command == tlm::TLM_WRITE_COMMAND)
                stored(offset) = cache[offset];
            else
                cache[offset] = stored(offset);
        return true;
    }

    // Behind the cache, as a stray write would.
    void flip_bit(size_t offset) {
        stored(offset) ^= 1;
    }

    // The blob starts with a header for each track: the address, bytes and count of instructions.
    uint32_t first_instruction(Track track) const {
        return word_at(O2H_BLOB_OFFSET + track * HEADER_STRIDE);
    }
    bool has_instructions(Track track) const {
        return word_at(O2H_BLOB_OFFSET + track * HEADER_STRIDE + 8) != 0;
    }
    uint32_t first_weight() const {
        return word_at(first_instruction(WEIGHTS_TRACK) + WAITS_BYTES);
    }

  private:
    static constexpr size_t LINE_BYTES = 64, HEADER_STRIDE = 64, WAITS_BYTES = 16;
    static constexpr size_t SIZE =
        (size_t{O2H_DRAM_BYTES} + O2H_DRAM_ALIGNMENT - 1) / O2H_DRAM_ALIGNMENT * O2H_DRAM_ALIGNMENT;

    uint8_t *cache, *contents = nullptr;
    size_t word_bytes = 0;

    size_t offset_of(const void *pointer) const {
        return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(cache);
    }

    // The model keeps the first byte of a word highest.
    uint8_t &stored(size_t offset) {
        return contents[offset ^ (word_bytes - 1)];
    }

    uint32_t word_at(size_t offset) const {
        uint32_t word;
        std::memcpy(&word, cache + offset, sizeof word);
        return word;
    }
};
