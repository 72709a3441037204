"""cocotb tests of CLEAR_STATE, on a design with two inputs. See axi_test.py.

All samples are the same, so a result tells how many frames have passed since the last clearing.
"""

from axi_board import INPUTS, OUTPUTS, frames, mask, pauses, start, timed_test
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamSource

SECOND_INPUT = frames("input1.bin")[0]


async def start_with_two_inputs(dut):
    second = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis1"), dut.aclk, dut.aresetn, False)
    second.set_pause_generator(pauses(100))
    return await start(dut, "s_axis0"), second


async def clear(board):
    await board.write("COMMAND", mask("COMMAND", "CLEAR_STATE"))


async def is_clearing(board):
    return bool(await board.read("STATUS") & mask("STATUS", "RESETTING"))


@timed_test
async def frames_that_have_begun_keep_the_old_state(dut):
    board, second = await start_with_two_inputs(dut)
    assert len(set(OUTPUTS)) == len(OUTPUTS)
    await board.source.send(INPUTS[0])
    await second.send(SECOND_INPUT)
    await board.expect(0)
    await board.source.send(INPUTS[0])
    await board.source.wait()
    await clear(board)
    await board.source.send(INPUTS[0])
    await ClockCycles(dut.aclk, 200)
    assert await is_clearing(board)  # the second input still owes a frame
    for _ in range(2):
        await second.send(SECOND_INPUT)
    await board.expect(1, 0)
    assert not await is_clearing(board)
    assert await board.read("FRAMES_IN") == 1
    assert await board.take_events() == {"FRAME_DONE"}


@timed_test
async def no_frame_is_lost_in_a_running_stream(dut):
    board, second = await start_with_two_inputs(dut)
    count, restarts = len(OUTPUTS), set()
    for delay in range(0, 60, 5):
        for _ in range(count):
            await board.source.send(INPUTS[0])
            await second.send(SECOND_INPUT)
        await ClockCycles(dut.aclk, delay)
        await clear(board)
        results = [bytes((await board.sink.recv()).tdata) for _ in range(count)]
        before = results.index(OUTPUTS[0], 1)
        assert results == OUTPUTS[:before] + OUTPUTS[: count - before]
        restarts.add(before)
        await clear(board)
        while await is_clearing(board):
            pass
    assert len(restarts) > 1
