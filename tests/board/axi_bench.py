"""cocotb tests: cocotbext-axi, a bus model that is not ours, drives a design. See axi_test.py."""

import json
import logging
import random
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiStreamBus, AxiStreamSink, AxiStreamSource

FOLDER = Path("..")  # the simulator runs in rtl/
DESIGN = json.loads((FOLDER / "design.json").read_text())
REGISTERS = {register["name"]: register for register in DESIGN["registers"]}
timed_test = cocotb.test(timeout_time=1, timeout_unit="ms")


def frames(name):
    data = (FOLDER / "sim" / name).read_bytes()
    size = len(data) // DESIGN["samples"]
    return [data[start : start + size] for start in range(0, len(data), size)]


INPUTS, OUTPUTS = frames("input0.bin"), frames("output0.bin")


def pauses(seed):
    dice = random.Random(seed)
    while True:
        yield dice.random() < 0.4


def mask(register, *names):
    return sum(1 << f["bit"] for f in REGISTERS[register]["fields"] if f["name"] in names)


class Board:
    def __init__(self, dut):
        self.dut = dut
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        timing = (dut.aclk, dut.aresetn, False)
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), *timing)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), *timing)
        self.master = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), *timing)
        write, read = self.master.write_if, self.master.read_if
        channels = [
            write.aw_channel,
            write.w_channel,
            write.b_channel,
            read.ar_channel,
            read.r_channel,
        ]
        for seed, channel in enumerate([self.source, self.sink, *channels]):
            channel.set_pause_generator(pauses(seed))

    async def reset(self):
        self.dut.aresetn.value = 0
        await ClockCycles(self.dut.aclk, 2)
        assert self.dut.m_axis_tvalid.value == 0
        self.dut.aresetn.value = 1
        await ClockCycles(self.dut.aclk, 20)

    async def read(self, name):
        return await self.master.read_dword(REGISTERS[name]["offset"])

    async def write(self, name, value):
        await self.master.write_dword(REGISTERS[name]["offset"], value)

    async def expect(self, *samples):
        for sample in samples:
            assert bytes((await self.sink.recv()).tdata) == OUTPUTS[sample]

    async def stream(self, *samples):
        for sample in samples:
            await self.source.send(INPUTS[sample])
        await self.expect(*samples)

    async def take_events(self):
        await ClockCycles(self.dut.aclk, 4)
        events = await self.read("EVENTS")
        await self.write("EVENTS", events)
        return {f["name"] for f in REGISTERS["EVENTS"]["fields"] if events >> f["bit"] & 1}


async def start(dut):
    dut.aresetn.value = 0
    cocotb.start_soon(Clock(dut.aclk, 10, "ns").start(start_high=False))
    await ClockCycles(dut.aclk, 2)
    board = Board(dut)
    await board.reset()
    return board


@timed_test
async def registers(dut):
    board = await start(dut)
    assert await board.read("ID") == 0x4F324857
    assert await board.read("BUILD") == int(DESIGN["build_hash"], 16)
    assert await board.read("STATUS") == mask("STATUS", "READY")
    await board.write("SCRATCH", 0x12345678)
    await board.master.write_byte(REGISTERS["SCRATCH"]["offset"] + 2, 0xAB)
    await board.write("ID", 0)
    await board.master.write_dword(0xFFC, 1)
    assert await board.master.read_dwords(0, 3) == [
        0x4F324857,
        int(DESIGN["build_hash"], 16),
        0x12AB5678,
    ]
    assert await board.master.read_dword(0xFFC) == 0


@timed_test
async def frames_counters_and_interrupt(dut):
    board = await start(dut)
    await board.stream(0, 1, 2)
    await ClockCycles(dut.aclk, 8)
    assert dut.irq.value == 0
    assert [await board.read(name) for name in ("FRAMES_IN", "FRAMES_OUT")] == [3, 3]
    cycles = await board.read("CYCLES")
    assert cycles >= 3 * DESIGN["schedule"]["cycles_per_frame"]
    assert await board.read("CYCLES") == cycles
    assert await board.take_events() == {"FRAME_DONE"}
    await board.write("INTERRUPTS", mask("EVENTS", "FRAME_DONE"))
    await board.source.send(INPUTS[3])
    await RisingEdge(dut.irq)
    assert not board.sink.empty()
    await board.expect(3)
    await board.take_events()
    await ClockCycles(dut.aclk, 2)
    assert dut.irq.value == 0


@timed_test
async def misplaced_tlast(dut):
    board = await start(dut)
    for packet, event in [
        (INPUTS[0][:4], "SHORT_FRAME"),
        (INPUTS[0][:-4], "SHORT_FRAME"),
        (INPUTS[0] + INPUTS[1], "LONG_FRAME"),
        (INPUTS[0] + bytes(4), "LONG_FRAME"),
    ]:
        await board.source.send(packet)
        await board.source.send(INPUTS[2])
        result = bytes((await board.sink.recv()).tdata)
        assert result == OUTPUTS[0] if event == "LONG_FRAME" else len(result) == len(OUTPUTS[0])
        await board.expect(2)
        assert await board.take_events() == {"FRAME_DONE", event}


@timed_test
async def unframed_batch(dut):
    board = await start(dut)
    await board.write("CONFIG", mask("CONFIG", "UNFRAMED"))
    beat = len(dut.s_axis_tkeep)
    await board.source.send(b"".join(frame + bytes(-len(frame) % beat) for frame in INPUTS[:3]))
    await board.expect(0, 1, 2)
    assert await board.take_events() == {"FRAME_DONE"}


@timed_test
async def stalled_sink(dut):
    board = await start(dut)
    board.sink.clear_pause_generator()
    board.sink.pause = True
    for sample in range(5):
        await board.source.send(INPUTS[sample])
    await ClockCycles(dut.aclk, 3 * DESIGN["schedule"]["latency_cycles"])
    assert dut.m_axis_tvalid.value == 1  # without waiting for ready
    assert await board.read("FRAMES_OUT") == 0
    assert await board.read("STATUS") == mask("STATUS", "READY", "BUSY")
    board.sink.pause = False
    await board.expect(*range(5))


@timed_test
async def resets_in_mid_frame(dut):
    board = await start(dut)
    await board.source.send(INPUTS[0])
    await RisingEdge(dut.m_axis_tvalid)
    await board.reset()
    assert board.sink.empty()
    await board.stream(1)

    board.sink.clear_pause_generator()
    board.sink.pause = True
    await board.write("CONFIG", mask("CONFIG", "UNFRAMED"))
    await board.source.send(INPUTS[0][:8])
    await board.source.wait()
    assert await board.read("INPUT") & 0x7FFFFFFF == 2
    await board.write("COMMAND", mask("COMMAND", "RESET"))
    assert await board.read("FRAMES_IN") == 0
    board.sink.pause = False
    await board.stream(2, 3)
