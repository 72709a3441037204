// A processor that runs the generated driver, unmodified, against the Verilated design, a memory
// and AXI DMAs. It provokes a timeout and each error of the shared engine, runs the self-test, and
// then streams the samples of inputK.f32 and compares the results with outputK.f32.
// `onnx2hw sim --simulator systemc` writes those files and gives the plusargs of the Verilog bench.
#include "accelerator.hpp"
#include "dma.hpp"
#if O2H_DRAM_BYTES
#include "dram_buffer.hpp"
#endif

#include <fstream>
#include <memory>

// Above 4 GiB, so that the driver must write both words of an address.
constexpr uint64_t MEMORY_BASE = 0x800000000;
constexpr uint64_t REGISTER_BYTES = 0x1000;
// At most, of a frame whose bursts are all short, when the DRAM pauses as often as it can.
constexpr double DRAM_SLOWDOWN = 50;

static long plusarg(VerilatedContext &context, const std::string &name) {
    std::string word = context.commandArgsPlusMatch((name + "=").c_str());
    return word.empty() ? 0 : std::stol(word.substr(name.size() + 2));
}

static std::vector<char> read_file(const std::string &path, size_t offset, size_t size) {
    std::vector<char> contents(size);
    std::ifstream file(path, std::ios::binary);
    file.seekg(offset).read(contents.data(), size);
    contents.resize(file.gcount());
    return contents;
}

class Platform : sc_core::sc_module {
  public:
    SC_HAS_PROCESS(Platform);

    Platform(const sc_core::sc_module_name &name, VerilatedContext &context)
        : sc_module(name), frame_count(plusarg(context, "frames")),
          sample_count(plusarg(context, "samples")), stall(plusarg(context, "stall")),
          accelerator("accelerator", context, stall, plusarg(context, "seed")) {
#if O2H_DRAM_BYTES
        dram.attach(context);
#endif
        processor.bind(bus.masters);
        bus.map(memory.socket, MEMORY_BASE, sizeof(o2h_frame) * frames.size());
        bus.map(accelerator.registers, O2H_CORE_ADDRESS, REGISTER_BYTES);
        for (int k = 0; O2H_USES_DMA && k < O2H_DMAS; k++) {
            dmas.push_back(
                std::make_unique<Dma>(sc_core::sc_gen_unique_name("dma"),
                                      k < O2H_INPUTS ? accelerator.inputs + k : nullptr,
                                      k < O2H_OUTPUTS ? accelerator.outputs + k : nullptr));
            dmas[k]->memory.bind(bus.masters);
            bus.map(dmas[k]->registers, O2H_DMA_ADDRESS(k), REGISTER_BYTES);
        }
        SC_METHOD(tick);
        SC_THREAD(run);
        set_stack_size(1 << 20);
    }

  private:
    long frame_count, sample_count, stall;
    // The processor's view of the memory: a write-back cache that only the hooks keep coherent.
    std::vector<o2h_frame> frames{O2H_QUEUE_DEPTH};
    tlm_utils::simple_initiator_socket<Platform> processor{"processor"};
    Bus bus{"bus"};
    Memory memory{"memory", sizeof(o2h_frame) * O2H_QUEUE_DEPTH};
    Accelerator accelerator;
    std::vector<std::unique_ptr<Dma>> dmas;
    o2h_device device;
#if O2H_DRAM_BYTES
    DramBuffer dram;
#endif
    bool has_failed = false;

    void tick() {
        accelerator.tick();
        for (auto &dma : dmas)
            dma->tick();
        if (accelerator.has_broken_dram_rule())
            sc_core::sc_stop(); // the memory has said why
        next_trigger(cycles(1));
    }

    bool expect(bool is_right, const char *step, const char *finding) {
        if (!is_right)
            std::printf("FAIL: %s: %s\n", step, finding);
        has_failed |= !is_right;
        return is_right;
    }

    bool succeeds(o2h_result result, const char *step) {
        if (result == O2H_ERROR_TIMEOUT)
            std::puts("@stuck");
        return expect(result == O2H_OK, step, o2h_result_text(result));
    }

    void access(tlm::tlm_command command, uint64_t address, const void *data, size_t size) {
        expect(transfer(processor, command, address, data, size), "bus",
               "nothing has that address");
    }

    uint64_t address_of(const void *cached) const {
        return MEMORY_BASE + (static_cast<const uint8_t *>(cached) - frames[0].bytes);
    }

    void maintain(tlm::tlm_command command, const void *cached, size_t size) {
#if O2H_DRAM_BYTES
        if (dram.holds(cached)) {
            expect(dram.maintain(command, cached, size), "cache", "not whole lines of the buffer");
            return;
        }
#endif
        expect(address_of(cached) % 64 == 0 && size % 64 == 0, "cache", "not whole lines");
        access(command, address_of(cached), cached, size);
    }

    o2h_platform hooks() {
        o2h_platform platform = {};
        platform.core = O2H_CORE_ADDRESS;
        for (int k = 0; k < O2H_DMAS; k++)
            platform.dma[k] = O2H_DMA_ADDRESS(k);
        platform.context = this;
        platform.microseconds = [](void *) {
            // The counter starts near its end, so that every run crosses its wrap-around.
            return uint32_t(uint64_t(sc_core::sc_time_stamp() / cycles(CYCLES_PER_MICROSECOND)) -
                            3);
        };
        platform.read = [](void *self, uintptr_t address) {
            uint32_t value = 0;
            static_cast<Platform *>(self)->access(tlm::TLM_READ_COMMAND, address, &value, 4);
            return value;
        };
        platform.write = [](void *self, uintptr_t address, uint32_t value) {
            static_cast<Platform *>(self)->access(tlm::TLM_WRITE_COMMAND, address, &value, 4);
        };
        platform.bus_address = [](void *self, const void *cached) {
            return static_cast<Platform *>(self)->address_of(cached);
        };
        platform.flush = [](void *self, const void *cached, size_t size) {
            static_cast<Platform *>(self)->maintain(tlm::TLM_WRITE_COMMAND, cached, size);
        };
        platform.invalidate = [](void *self, void *cached, size_t size) {
            static_cast<Platform *>(self)->maintain(tlm::TLM_READ_COMMAND, cached, size);
        };
        return platform;
    }

    // Allows for the stalls, and for a processor that carries every word of a full queue.
    uint32_t timeout_us() const {
        double frame = 4.0 * (O2H_LATENCY_CYCLES + O2H_CYCLES_PER_FRAME) + 10000;
        if (O2H_DRAM_BYTES)
            frame *= 1 + DRAM_SLOWDOWN * stall / 65536;
        double carrying = O2H_USES_DMA ? 0 : 4.0 * O2H_PORTS * O2H_QUEUE_DEPTH * O2H_FRAME_BYTES;
        return uint32_t((frame * 65536 / (65536 - stall) + carrying) / CYCLES_PER_MICROSECOND);
    }

    bool load_weights() {
#if O2H_WEIGHT_BLOB_BYTES
        auto blob = read_file("../driver/o2h_weights.bin", 0, O2H_WEIGHT_BLOB_BYTES + 1);
        return expect(o2h_submit(&device, &frames[0]) == O2H_ERROR_NOT_LOADED, "loading",
                      "a frame was accepted before the weights") &&
               succeeds(o2h_load_weights(&device, blob.data(), blob.size()), "loading");
#else
        return true;
#endif
    }

#if O2H_DRAM_BYTES
    bool start_engine() {
        auto blob = read_file("../blob.bin", 0, O2H_BLOB_BYTES);
        o2h_buffer buffer = {dram.cached(), accelerator.dram_base(), O2H_DRAM_BYTES};
        return expect(o2h_submit(&device, &frames[0]) == O2H_ERROR_NO_BUFFER, "starting",
                      "a frame was accepted before the buffer") &&
               succeeds(o2h_start(&device, &buffer, blob.data(), blob.size()), "starting");
    }

    // The reset makes the engine forget what it has read ahead.
    bool fails_with(o2h_result expected, const char *step) {
        if (!succeeds(o2h_reset(&device), step))
            return false;
        o2h_result result = o2h_infer(&device, &frames[0], timeout_us());
        return expect(result == expected, step, o2h_result_text(result));
    }

    bool provoke_bus_error(bool in_writes) {
        accelerator.set_bus_errors(!in_writes, in_writes);
        bool is_noticed = fails_with(O2H_ERROR_BUS, "provoking a bus error");
        accelerator.set_bus_errors(false, false);
        return is_noticed;
    }

    bool provoke_damage(uint32_t offset, o2h_result expected, const char *step) {
        dram.flip_bit(offset);
        bool is_noticed = fails_with(expected, step);
        dram.flip_bit(offset);
        return is_noticed;
    }

    // Resets while bursts are open. The self-test shows later that nothing is left of them.
    bool abandon_frame() {
        if (!succeeds(o2h_reset(&device), "resetting") ||
            !succeeds(o2h_submit(&device, &frames[0]), "submitting"))
            return false;
        wait(cycles(std::min<uint64_t>(O2H_LATENCY_CYCLES / 3, 20000)));
        return succeeds(o2h_reset(&device), "resetting in mid-frame");
    }

    bool provoke_engine_errors() {
        // A program of additions or pools has no weights.
        bool has_weights = dram.has_instructions(DramBuffer::WEIGHTS_TRACK);
        return provoke_bus_error(false) && provoke_bus_error(true) &&
               provoke_damage(dram.first_instruction(DramBuffer::LOAD_TRACK), O2H_ERROR_PROGRAM,
                              "damaging the program") &&
               (!has_weights || provoke_damage(dram.first_weight(), O2H_ERROR_DAMAGED_WEIGHTS,
                                               "damaging the weights")) &&
               abandon_frame();
    }
#else
    bool start_engine() {
        return true;
    }
    bool provoke_engine_errors() {
        return true;
    }
#endif

    // Leaves a frame half done, with stale beats in the DMAs, for the driver to recover from.
    bool provoke_timeout() {
        for (auto &dma : dmas)
            dma->is_hung = true;
        uint32_t patience = O2H_USES_DMA ? O2H_LATENCY_CYCLES / CYCLES_PER_MICROSECOND + 2 : 0;
        o2h_result result = o2h_submit(&device, &frames[0]);
        o2h_frame *done = nullptr;
        if (result == O2H_OK)
            result = o2h_collect(&device, &done, patience);
        for (auto &dma : dmas)
            dma->is_hung = false;
        // Without a DMA to hang, a very small design may be through in no time.
        return expect(result == O2H_ERROR_TIMEOUT || (!O2H_USES_DMA && result == O2H_OK),
                      "provoking a timeout", o2h_result_text(result));
    }

    // Clears the state behind a frame in flight, and then leaves some for the self-test to clear.
    bool disturb_state() {
#if O2H_HAS_STATE
        o2h_frame *done = nullptr;
        return submit(0) &&
               succeeds(o2h_clear_state(&device, timeout_us()), "clearing the state") &&
               succeeds(o2h_collect(&device, &done, 0), "collecting behind the clearing") &&
               succeeds(o2h_infer(&device, done, timeout_us()), "filling the state");
#else
        return true;
#endif
    }

    std::vector<float> values_of(const char *side, int k, const o2h_tensor &tensor, long frame) {
        std::vector<float> values(tensor.elements);
        size_t size = sizeof(float) * tensor.elements;
        auto bytes =
            read_file(side + std::to_string(k) + ".f32", frame % sample_count * size, size);
        if (expect(bytes.size() == size, side, "cannot read the samples"))
            std::memcpy(values.data(), bytes.data(), size);
        return values;
    }

    bool submit(long frame) {
        o2h_frame *buffer = &frames[frame % O2H_QUEUE_DEPTH];
        for (int k = 0; k < O2H_INPUTS; k++)
            o2h_pack_float(buffer, &o2h_inputs[k],
                           values_of("input", k, o2h_inputs[k], frame).data());
        return succeeds(o2h_submit(&device, buffer), "submitting");
    }

    bool collect(long frame) {
        o2h_frame *buffer = nullptr;
        if (!succeeds(o2h_collect(&device, &buffer, timeout_us()), "collecting"))
            return false;
        for (int k = 0; k < O2H_OUTPUTS; k++) {
            const o2h_tensor &output = o2h_outputs[k];
            std::printf("@out %d ", k);
            for (uint32_t i = 0; i < output.bytes; i++)
                std::printf("%02x", buffer->bytes[output.offset + i]);
            std::putchar('\n');
            std::vector<float> values(output.elements);
            o2h_unpack_float(buffer, &output, values.data());
            expect(values == values_of("output", k, output, frame), "unpacking",
                   "the values are not the golden model's");
        }
        return true;
    }

    void run_driver() {
        o2h_platform platform = hooks();
        if (!succeeds(o2h_open(&device, &platform, &O2H_BACKEND), "opening") || !start_engine() ||
            !load_weights() || !provoke_engine_errors() || !provoke_timeout() || !disturb_state())
            return;
        // After a wrong answer the samples still run, since they show where it comes from.
        o2h_result answer = o2h_self_test(&device, &frames[0], timeout_us());
        if ((!succeeds(answer, "self-test") && answer != O2H_ERROR_SELF_TEST) ||
            !succeeds(o2h_reset(&device), "resetting"))
            return;
        for (long submitted = 0, collected = 0; collected < frame_count;) {
            bool has_room = submitted < frame_count && submitted - collected < O2H_QUEUE_DEPTH;
            if (!(has_room ? submit(submitted++) : collect(collected++)))
                return;
        }
    }

    void run() {
        wait(cycles(16));
        accelerator.release_reset();
        run_driver();
        accelerator.ask_for_report();
        wait(cycles(2));
        if (!has_failed)
            std::puts("PASS");
        sc_core::sc_stop();
    }
};

int sc_main(int argc, char **argv) {
    VerilatedContext context;
    context.threads(1);
    context.commandArgs(argc, argv);
    context.traceEverOn(true);
    auto platform = std::make_unique<Platform>("platform", context);
    sc_core::sc_start();
    return 0;
}
