"""A design under cocotb, driven by cocotbext-axi, a bus model that is not ours."""

import json
import logging
import random
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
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
    def __init__(self, dut, source):
        self.dut = dut
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        timing = (dut.aclk, dut.aresetn, False)
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, source), *timing)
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


async def start(dut, source="s_axis"):
    dut.aresetn.value = 0
    cocotb.start_soon(Clock(dut.aclk, 10, "ns").start(start_high=False))
    await ClockCycles(dut.aclk, 2)
    board = Board(dut, source)
    await board.reset()
    return board
