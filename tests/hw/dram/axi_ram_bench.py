"""cocotb tests of o2h_engine on cocotbext-axi's AxiRam. See axi_ram_test.py.

The program transposes a matrix of 10 x 10 bytes, by way of a tensor that straddles 8 GiB.
"""

import random
import struct
import zlib

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotbext.axi import AxiBus, AxiRam, AxiStreamBus, AxiStreamSink, AxiStreamSource

PAGE = 4096
INPUT, OUTPUT, BLOB, TENSOR = 0, 2 * PAGE, 4 * PAGE, 6 * PAGE - 43
WEIGHTS = BLOB + PAGE - 192
BASE = (1 << 33) - 6 * PAGE
BUS_ERROR = 1
DATA = random.Random(1).randbytes(512)
FRAMES = [random.Random(seed).randbytes(100) for seed in range(3)]

timed_test = cocotb.test(timeout_time=200, timeout_unit="us")


def sealed(*words):
    data = struct.pack(f"<{len(words)}I", *words)
    return data + struct.pack("<I", zlib.crc32(data))


def transfer(even, odd, rows, row_stride, pieces, piece_stride, piece_bytes):
    """Each byte is a pixel, and the pixels are dealt round the three banks."""
    pattern = [even, odd, rows, row_stride, pieces, piece_stride, piece_bytes]
    return [*pattern, piece_bytes, 1, 1, 0, 64, 1, 0, 0, 1, 0, 1, 0]


def program():
    """Maps offsets to their contents."""
    whole = (1, 0, 1, 0, 100)
    weights = [sealed(0, 0, 0, 0, WEIGHTS, 0, len(DATA), 0, zlib.crc32(DATA), 0)]
    loads = [
        sealed(0, 0, 0, 0, 1, 0, *transfer(INPUT, INPUT + PAGE, *whole), 0, 0),
        sealed(0, 0, 0, 1, 0, 0, *transfer(TENSOR, TENSOR, 10, 1, 10, 10, 1), 0, 0),
    ]
    stores = [
        sealed(0, 1, 0, 0, 0, *transfer(TENSOR, TENSOR, *whole)),
        sealed(1, 2, 0, 0, 1, *transfer(OUTPUT, OUTPUT + PAGE, *whole)),
    ]
    contents = {WEIGHTS: DATA}
    for track, instructions in enumerate([weights, loads, [], stores]):
        start, code = BLOB + 256 * (track + 1), b"".join(instructions)
        contents[BLOB + 64 * track] = sealed(start, len(code), len(instructions))
        contents[start] = code
    return contents


def transposed(frame):
    return b"".join(frame[column::10] for column in range(10))


def pauses(seed):
    dice = random.Random(seed)
    while True:
        yield dice.random() < 0.3


class Board:
    def __init__(self, dut):
        self.dut = dut
        clock, reset = dut.clk_i, dut.bus_rst_i
        first = AxiRam(AxiBus.from_prefix(dut, "m_axi0"), clock, reset, size=1 << 40)
        second = AxiRam(AxiBus.from_prefix(dut, "m_axi1"), clock, reset, mem=first.mem)
        self.ports = [first, second]
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), clock, dut.rst_i)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), clock, dut.rst_i)
        for offset, data in program().items():
            first.write(BASE + offset, data)

    def pause_at_random(self):
        channels = [self.source, self.sink]
        for port in self.ports:
            channels += [port.read_if.ar_channel, port.read_if.r_channel]
            channels += [port.write_if.aw_channel, port.write_if.w_channel, port.write_if.b_channel]
        for seed, channel in enumerate(channels):
            channel.set_pause_generator(pauses(seed))

    async def reset(self, *signals):
        await FallingEdge(self.dut.clk_i)
        for signal in signals:
            signal.value = 1
        await ClockCycles(self.dut.clk_i, 1, FallingEdge)
        for signal in signals:
            signal.value = 0

    async def transpose(self, *frames):
        for frame in frames:
            await self.source.send(frame)
        for frame in frames:
            result = []
            while len(result) < len(frame):
                result += await self.sink.read(len(frame) - len(result))
            assert bytes(result) == transposed(frame)
        assert self.dut.errors_o.value == 0


async def start(dut):
    dut.bus_rst_i.value = dut.rst_i.value = 1
    dut.base_i.value = BASE
    cocotb.start_soon(Clock(dut.clk_i, 10, "ns").start(start_high=False))
    await ClockCycles(dut.clk_i, 3)
    board = Board(dut)
    await board.reset(dut.bus_rst_i, dut.rst_i)
    return board


@timed_test
async def frames_with_pauses(dut):
    board = await start(dut)
    board.pause_at_random()
    await board.transpose(*FRAMES)
    assert board.ports[0].read(BASE + TENSOR - 1, 102) == b"\0" + FRAMES[-1] + b"\0"


@timed_test
async def reset_in_a_write(dut):
    """The burst is finished, or the memory would take the next one's data for it."""
    board = await start(dut)
    await board.source.send(FRAMES[0])
    await RisingEdge(dut.m_axi1_wvalid)
    await board.reset(dut.rst_i)
    assert dut.quiet_o.value == 0
    await RisingEdge(dut.quiet_o)
    assert board.ports[0].read(BASE + INPUT, 100) == FRAMES[0]
    await board.transpose(FRAMES[1])


@timed_test
async def bus_reset_in_a_read(dut):
    board = await start(dut)
    await board.source.send(FRAMES[0])
    await RisingEdge(dut.m_axi0_rvalid)
    await board.reset(dut.bus_rst_i)
    await board.transpose(FRAMES[1])


@timed_test
async def error_responses(dut):
    """AxiRam answers with SLVERR where an access raises an exception."""

    async def refuse(*_):
        raise OSError

    board = await start(dut)
    for side, access in [(board.ports[0].read_if, "_read"), (board.ports[1].write_if, "_write")]:
        setattr(side, access, refuse)
        await board.source.send(FRAMES[0])
        await dut.errors_o.value_change
        await ClockCycles(dut.clk_i, 400)
        assert (dut.errors_o.value, dut.quiet_o.value) == (BUS_ERROR, 1)
        assert board.sink.empty()
        delattr(side, access)
        await board.reset(dut.rst_i)
    await board.transpose(FRAMES[1])
