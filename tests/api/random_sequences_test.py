"""Seeded random networks of embeddings, attention and normalization, from NumPy down to the RTL.

random_sequences_test.py TOOL [--first SEED] [--count N] [--rtl-count N] [--dram-count N]
"""

import argparse
import sys

import numpy as np
import random_designs_test
import random_dram_test
from network import SAMPLES
from random_networks_test import RandomNetwork
from tool import any_seed_fails, snr_db

EPSILON = 1e-5


class SequenceNetwork(RandomNetwork):
    """Each method in LAYERS takes a sample x token x channel tensor and yields one."""

    def __init__(self, seed, batch=1):
        super().__init__(seed, batch, opset=17)

    def combine(self, name, function, a, b):
        """`b` is a tensor or a constant."""
        return self.add(name, [a, b], function(a.value, getattr(b, "value", b)))

    def embedding(self, tokens, channels):
        rows = self.pick([2, 7, 40, 256, 300])
        indices = self.input(value=self.random.integers(0, rows, (SAMPLES, tokens)))
        table = self.weights(rows, channels)
        return self.add("Gather", [table, indices], table[indices.value])

    def heads_of(self, x, heads, channels, *order):
        y = self.reshape(self.dense(x, heads * channels), x.value.shape[1], heads, channels)
        return self.transpose(y, *order)

    def attend(self, x, memory):
        heads, depth, width = self.between(1, 3), self.between(1, 6), self.between(1, 6)
        queries = self.heads_of(x, heads, depth, 0, 2, 1, 3)
        keys = self.heads_of(memory, heads, depth, 0, 2, 3, 1)
        values = self.heads_of(memory, heads, width, 0, 2, 1, 3)
        scores = self.combine("MatMul", np.matmul, queries, keys)
        scores = self.combine("Mul", np.multiply, scores, np.float32(depth**-0.5))
        if self.between(0, 2) == 0:
            causal = np.triu(np.full(scores.value.shape[2:], -np.inf, np.float32), 1)
            scores = self.combine("Add", np.add, scores, causal)
        exponentials = np.exp(scores.value - scores.value.max(-1, keepdims=True))
        shares = exponentials / exponentials.sum(-1, keepdims=True)
        y = self.combine("MatMul", np.matmul, self.add("Softmax", [scores], shares), values)
        y = self.reshape(self.transpose(y, 0, 2, 1, 3), x.value.shape[1], heads * width)
        return self.combine("Add", np.add, x, self.dense(y, x.value.shape[2]))

    def self_attention(self, x):
        return self.attend(x, x)

    def cross_attention(self, x):
        return self.attend(x, self.sequence())

    def similarities(self, x):
        """Both operands come straight from one fork."""
        y = self.combine("MatMul", np.matmul, x, self.transpose(x, 0, 2, 1))
        y = self.combine("Mul", np.multiply, y, np.float32(1 / x.value.shape[2]))
        return self.dense(y, self.between(4, 10))

    def layer_norm(self, x):
        gain, bias = 1 + self.weights(2, x.value.shape[2], gain=0.3)
        centred = x.value - x.value.mean(-1, keepdims=True)
        y = centred / np.sqrt(centred.var(-1, keepdims=True) + EPSILON) * gain + bias
        return self.add("LayerNormalization", [x, gain, bias], y, epsilon=EPSILON)

    def rms_norm(self, x):
        squares = self.combine("Pow", np.power, x, np.float32(2))
        mean = self.add("ReduceMean", [squares], squares.value.mean(-1, keepdims=True), axes=[-1])
        mean = self.combine("Add", np.add, mean, np.float32(EPSILON))
        return self.combine("Div", np.divide, x, self.add("Sqrt", [mean], np.sqrt(mean.value)))

    def feed_forward(self, x):
        y = self.dense(self.function(self.dense(x, self.between(2, 12))), x.value.shape[2])
        return self.combine("Add", np.add, x, y)

    LAYERS = (self_attention, cross_attention, similarities, layer_norm, rms_norm, feed_forward)

    def sequence(self):
        tokens, channels = self.between(2, 9), self.between(4, 12)
        if self.between(0, 1):
            return self.embedding(tokens, channels)
        return self.input(tokens, channels)

    def grow(self):
        x = self.pick(self.LAYERS[:3])(self, self.sequence())
        for _ in range(self.between(0, 2)):
            x = self.pick(self.LAYERS)(self, x)
        return [x]


def check_accuracy(tool, seed):
    network = SequenceNetwork(seed, batch=[1, "batch"][seed % 2])
    (output,) = network.grow()
    model = network.save(tool.folder / "model.onnx", output)
    bits, least_db = [(8, 15), (16, 45)][seed // 2 % 2]
    design = tool.compile(model, network.inputs, "--bits", bits, "--dsps", 100)
    for stage, subject, least in [("float", model, 80), (f"{bits} bits", design, least_db)]:
        snr = snr_db(output.value, tool.outputs("run", subject, network.inputs)[output.name])
        assert snr >= least, f"{stage}: {snr:.1f} dB"


def check_dataflow(tool, seed):
    network = SequenceNetwork(seed)
    outputs = network.grow()
    options = [
        *("--bits", network.pick([8, 8, 16]), "--dsps", network.pick([60, 120, 300])),
        *network.pick([(), ("--device", "xc7z020"), ("--loadable-weights",)]),
    ]
    random_designs_test.check_design(tool, network, outputs, options)


def check_shared(tool, seed):
    network = SequenceNetwork(seed)
    random_dram_test.check_network(tool, network, network.grow())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=12)
    parser.add_argument("--rtl-count", type=int, default=1, help="in dataflow stages")
    parser.add_argument("--dram-count", type=int, default=1, help="on a shared engine")
    options = parser.parse_args()
    checks = [
        (options.count, check_accuracy),
        (options.rtl_count, check_dataflow),
        (options.dram_count, check_shared),
    ]
    failures = [any_seed_fails(options.tool, options.first, *check) for check in checks]
    return any(failures)


if __name__ == "__main__":
    sys.exit(main())
