"""Seeded random loops over steps and over frames: exact in the RTL, and as fast as predicted.

random_loops_test.py TOOL [--first SEED] [--count N] [--dram-count N] [--simulator NAME]
"""

import argparse
import sys

import numpy as np
from network import SAMPLES, Tensor
from onnx import helper
from random_dram_test import TOLERANCE, write_board
from random_networks_test import RandomNetwork
from tool import any_seed_fails, snr_db

FRAMES = 5
GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


class LoopNetwork(RandomNetwork):
    """The values of its tensors only stand in for their shapes."""

    LARGEST_TENSOR = 300

    def __init__(self, seed):
        super().__init__(seed)
        self.states: list[tuple[Tensor, Tensor]] = []  # an output, and the input that it becomes

    def keep(self, output, state):
        self.states.append((output, state))
        del self.inputs[state.name]

    def input(self, *shape, value=None):
        """Named by all that were declared, since states leave the data."""
        tensor = Tensor(f"input{len(self.declared)}", self.weights(SAMPLES, *shape))
        self.declared.append(helper.make_tensor_value_info(tensor.name, 1, [1, *shape]))
        self.inputs[tensor.name] = tensor.value
        return tensor

    def like(self, operator, operands, *shape, **attributes):
        return self.add(operator, operands, self.weights(SAMPLES, *shape), **attributes)

    def recurrent_layer(self, x):
        """From batch x step x channel to the same."""
        kind, hidden = self.pick(GATES), self.between(2, 9)
        direction = self.pick(["forward", "forward", "reverse", "bidirectional"])
        ways, rows = 1 + (direction == "bidirectional"), GATES[kind] * hidden
        steps, channels = x.value.shape[1:]
        start = self.pick(["zero", "zero", "input", "state"])
        starts = [
            self.input(ways, hidden) for _ in range((start != "zero") * (1 + (kind == "LSTM")))
        ]
        operands = [
            self.like("Transpose", [x], steps, channels, perm=(1, 0, 2)),
            self.weights(ways, rows, channels, gain=channels**-0.5),
            self.weights(ways, rows, hidden, gain=0.7 * hidden**-0.5),
            self.weights(ways, 2 * rows, gain=0.2),
            *[None][: len(starts)],
            *(self.like("Transpose", [s], ways, hidden, perm=(1, 0, 2)) for s in starts),
        ]
        reset = {"linear_before_reset": self.between(0, 1)} if kind == "GRU" else {}
        y = self.like(kind, operands, hidden_size=hidden, direction=direction, **reset)
        node = self.nodes[-1]
        for i, state in enumerate(starts if start == "state" else []):
            node.output.append(f"{y.name}_last{i}")
            last = Tensor(node.output[-1], state.value)
            self.keep(self.like("Transpose", [last], ways, hidden, perm=(1, 0, 2)), state)
        y = self.like("Transpose", [y], steps, ways, hidden, perm=(2, 0, 1, 3))
        return self.reshape(y, steps, ways * hidden)

    def grow_sequence(self):
        x = self.input(self.between(1, 7), self.between(1, 6))
        for _ in range(self.pick([1, 1, 2])):
            x = self.recurrent_layer(x)
        steps, channels = x.value.shape[1:]
        if self.between(0, 1):
            x = self.like("Gather", [x, np.int64(steps - 1)], channels, axis=1)
        return [self.dense(x, self.between(2, 5))]

    def leaky_sum(self, x):
        """An image that goes round through layers which keep its shape."""
        shape = x.value.shape[1:]
        y = state = self.input(*shape)
        for _ in range(self.between(0, 2)):
            reach = self.between(0, 1)
            layer = self.pick([self.function, self.softmax, self.shuffle, self.gate, None])
            y = layer(y) if layer else self.conv(y, shape[0], [1 + 2 * reach] * 2, pads=[reach] * 4)
        y = self.like("Add", [self.like("Mul", [y, np.float32(0.4)], *shape), x], *shape)
        y = self.like("Tanh", [y], *shape)
        self.keep(self.like("Identity", [y], *shape), state)
        return self.pick([y, y, state])

    def delay(self, x):
        state = self.input(*x.value.shape[1:])
        self.keep(self.like("Identity", [x], *x.value.shape[1:]), state)
        return self.like("Sub", [x, state], *x.value.shape[1:])

    def cache(self, x):
        """The last rows of the frames before, as a streaming convolution keeps them."""
        channels, height, width = x.value.shape[1:]
        rows = self.between(1, height + 2)
        state = self.input(channels, rows, width)
        both = self.like("Concat", [state, x], channels, rows + height, width, axis=2)
        last = self.like("Slice", [both, [height], [height + rows], [2]], channels, rows, width)
        self.keep(last, state)
        return self.conv(both, self.between(1, 4), (rows + 1, 1))

    def grow_stream(self):
        x = self.input(self.between(1, 5), self.between(1, 4), self.between(1, 4))
        for _ in range(self.between(1, 2)):
            x = self.pick([self.leaky_sum, self.leaky_sum, self.delay, self.cache])(
                self.conv(x, self.between(1, 5))
            )
        return [self.conv(x, self.between(1, 3))]


def compile_random(tool, seed, choose_options):
    """Returns the compile's report and the data, once the golden model has come close to float."""
    network = LoopNetwork(seed)
    outputs = network.grow_stream() if seed % 2 else network.grow_sequence()
    model = network.save(tool.folder / "model.onnx", *outputs, *(o for o, _ in network.states))
    flags = [word for o, i in network.states for word in ("--state", f"{o.name}={i.name}")]
    bits, least_db = network.pick([(8, 12), (8, 12), (12, 30), (16, 40)])
    design = tool.folder / "design"
    plan = tool.report(
        *(model, "-o", design, "--calib", tool.save(network.inputs), "--bits", bits),
        *flags,
        *choose_options(network),
    )
    golden = tool.outputs("run", design, network.inputs)
    for name, expected in tool.outputs("run", model, network.inputs, *flags).items():
        assert snr_db(expected, golden[name]) >= least_db, f"{name} is far from float"
    return plan, network


def check_rtl(tool, seed, choose_options, tolerance, simulator):
    plan, network = compile_random(tool, seed, choose_options)
    # A mismatch or a deadlock fails the command.
    simulate = ("sim", tool.folder / "design", "--frames", FRAMES, "--simulator", simulator)
    measured = tool.report(*simulate)
    tool.report(*simulate, "--stall", network.pick([0.2, 0.6, 0.9]))
    errors = {key: plan[key] / measured[key] - 1 for key in ("cycles_per_frame", "latency_cycles")}
    print(f"seed {seed}:", *(f"{key} {measured[key]}, {errors[key]:+.1%};" for key in errors))
    assert abs(errors["cycles_per_frame"]) <= tolerance, "the frame interval is not as predicted"
    assert abs(errors["latency_cycles"]) <= 0.2, "the latency is not as predicted"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=6)
    parser.add_argument("--dram-count", type=int, default=1)
    parser.add_argument("--simulator", default="icarus", help="for designs without DRAM")
    options = parser.parse_args()

    def check_dataflow(tool, seed):
        def limits(network):
            return network.pick([("--dsps", 8), ("--dsps", 24), ("--dsps", 60), ("--fps", 20000)])

        check_rtl(tool, seed, limits, 0.02, options.simulator)

    def check_engine(tool, seed):
        def board(network):
            return "--dram", "on", "--board", write_board(tool.folder / "board.json", network)

        check_rtl(tool, seed, board, TOLERANCE, "verilator")

    fails = any_seed_fails(options.tool, options.first, options.count, check_dataflow)
    return any_seed_fails(options.tool, options.first, options.dram_count, check_engine) or fails


if __name__ == "__main__":
    sys.exit(main())
