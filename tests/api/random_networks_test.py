"""Seeded random branching networks: NumPy against float, float against golden, golden against RTL.

random_networks_test.py TOOL [--first SEED] [--count N] [--golden-every N] [--rtl-every N]
"""

import argparse
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from network import Network, windows
from tool import any_seed_fails, snr_db

FUNCTIONS: dict = {
    "Relu": lambda x: np.maximum(x, 0),
    "Tanh": np.tanh,
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "LeakyRelu": lambda x: np.where(x > 0, x, 0.01 * x),
    "Softplus": lambda x: np.logaddexp(x, 0),
    "Neg": np.negative,
}
COMBINERS = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "Max": np.maximum,
    "Min": np.minimum,
}


class RandomNetwork(Network):
    """Each method in LAYERS takes an image and yields one."""

    LARGEST_TENSOR = 1500  # elements per sample

    def between(self, low, high):
        return int(self.random.integers(low, high + 1))

    def pick(self, choices):
        return list(choices)[self.between(0, len(choices) - 1)]

    def divisor(self, number):
        return self.pick([d for d in range(1, number + 1) if number % d == 0])

    def window(self, x, most_dilation):
        kernel = [self.between(1, min(3, side + 1)) for side in x.value.shape[2:]]
        dilations = [self.between(1, most_dilation) for _ in kernel]
        pads = [self.between(0, k - 1) for k in kernel * 2]
        for i, side in enumerate(x.value.shape[2:]):
            span = (kernel[i] - 1) * dilations[i] + 1
            pads[i] = max(pads[i], span - side - pads[i + 2])
        strides = [self.pick([1, 1, 2]) for _ in kernel]
        return kernel, {"strides": strides, "dilations": dilations, "pads": pads}

    def convolution(self, x):
        kernel, geometry = self.window(x, 2)
        group = self.pick([1, self.divisor(x.value.shape[1])])
        channels = group * self.between(1, max(1, 6 // group))
        return self.conv(x, channels, kernel, group=group, **geometry)

    def deconvolution(self, x):
        samples, channels, *sides = x.value.shape
        group, outputs = self.divisor(channels), self.between(1, 2)
        kernel, strides, dilations = ([self.between(1, n) for _ in sides] for n in (4, 3, 2))
        extra = [self.between(0, stride - 1) for stride in strides]
        weights = self.weights(channels, outputs, *kernel, gain=0.5)
        reach = (np.array(sides) - 1) * strides + 1
        full = reach + (np.array(kernel) - 1) * dilations + extra
        y = np.zeros((samples, group, outputs, *full))
        for i, j in np.ndindex(*kernel):
            tap = weights[:, :, i, j].reshape(group, -1, outputs)
            rows = slice(i * dilations[0], i * dilations[0] + reach[0], strides[0])
            columns = slice(j * dilations[1], j * dilations[1] + reach[1], strides[1])
            grouped = x.value.reshape(samples, group, -1, *sides)
            y[..., rows, columns] += np.einsum("ngchw,gcm->ngmhw", grouped, tap)
        pads = [self.between(0, (int(size) - 1) // 3) for size in [*full, *full]]
        y = y.reshape(samples, -1, *full)[..., pads[0] : full[0] - pads[2], :]
        bias = self.weights(group * outputs)
        y = y[..., pads[1] : full[1] - pads[3]] + bias[:, None, None]
        geometry = {"strides": strides, "dilations": dilations, "output_padding": extra}
        return self.add("ConvTranspose", [x, weights, bias], y, group=group, pads=pads, **geometry)

    def pooling(self, x):
        kernel, geometry = self.window(x, 1)
        taps = windows(x.value, kernel, **geometry, fill=np.nan)
        del geometry["dilations"]
        geometry["kernel_shape"] = kernel
        if self.between(0, 1):
            return self.add("MaxPool", [x], np.nanmax(taps, (4, 5)), **geometry)
        pads_count = self.between(0, 1)
        y = np.nanmean(np.nan_to_num(taps) if pads_count else taps, (4, 5))
        return self.add("AveragePool", [x], y, count_include_pad=pads_count, **geometry)

    def function(self, x):
        name = self.pick(FUNCTIONS)
        y = self.add(name, [x], FUNCTIONS[name](x.value))
        return self.add("Mul", [x, y], x.value * y.value) if name == "Sigmoid" else y

    def with_constant(self, x):
        constant = self.weights(*(self.pick([1, size]) for size in x.value.shape[1:]))
        name = self.pick([*COMBINERS, "PRelu"])
        if name == "PRelu":
            return self.add(name, [x, constant], np.where(x.value < 0, constant, 1) * x.value)
        if self.between(0, 1):
            return self.add(name, [constant, x], COMBINERS[name](constant, x.value))
        return self.add(name, [x, constant], COMBINERS[name](x.value, constant))

    def reduction(self, x):
        axes = self.pick([(2, 3), (2, 3), (1,), (2,), (3,), (1, 3)])
        name, function = self.pick([("ReduceMean", np.mean), ("ReduceMax", np.max)])
        return self.add(name, [x], function(x.value, axes, keepdims=True), axes=axes)

    def gate(self, x):
        y = self.function(self.reduction(x))
        name = self.pick(COMBINERS)
        return self.add(name, [x, y], COMBINERS[name](x.value, y.value))

    def softmax(self, x):
        axis = self.pick([1, 1, 2, 3])
        y = x.value - np.logaddexp.reduce(x.value.astype(np.float64), axis, keepdims=True)
        name, y = self.pick([("LogSoftmax", y), ("Softmax", np.exp(y))])
        return self.add(name, [x], y, axis=axis)

    def product(self, x):
        return self.dense(x, self.between(1, 6))

    def permutation(self, x):
        return self.transpose(x, 0, *map(int, self.random.permutation([1, 2, 3])))

    def reshaping(self, x):
        size = x.value[0].size
        channels = self.divisor(size)
        height = self.divisor(size // channels)
        return self.reshape(x, channels, height, size // channels // height)

    def shuffle(self, x):
        channels, *sides = x.value.shape[1:]
        groups = self.divisor(channels)
        y = self.transpose(self.reshape(x, groups, channels // groups, *sides), 0, 2, 1, 3, 4)
        return self.reshape(y, channels, *sides)

    def selection(self, x):
        axis = self.between(1, 3)
        length = x.value.shape[axis]
        if self.between(0, 2) == 0:
            indices = self.random.integers(-length, length, self.between(1, length + 1))
            return self.add("Gather", [x, indices], x.value.take(indices, axis), axis=axis)
        start, step = self.between(0, length - 1), self.pick([1, 1, 2, -1])
        y = x.value.take(np.arange(length)[start::step], axis)
        return self.add("Slice", [x, [start], [step * 10**6], [axis], [step]], y)

    def padding(self, x):
        mode, fill = self.pick(["constant", "edge", "reflect"]), self.pick([0.0, 0.5])
        most = [0, mode == "constant", *(min(2, side - 1) for side in x.value.shape[2:])]
        pads = [self.between(0, limit) for limit in most * 2]
        options = {"constant_values": fill} if mode == "constant" else {}
        y = np.pad(x.value, np.reshape(pads, (2, 4)).T, mode, **options)
        return self.add("Pad", [x, pads, fill], y, mode=mode)

    def resize_to(self, x, sides):
        mode = self.pick(["nearest", "linear"])
        linear = ["half_pixel", "asymmetric", "align_corners"]
        transform = self.pick(linear) if mode == "linear" else "half_pixel"
        y = x.value
        for axis, size in zip((2, 3), sides, strict=True):
            length, places = y.shape[axis], np.arange(size, dtype=np.float32)
            scale = np.float32(size) / np.float32(length)
            positions = {
                "half_pixel": (places + 0.5) / scale - 0.5,
                "asymmetric": places / scale,
                "align_corners": places * (length - 1) / max(size - 1, 1),
            }[transform].clip(0, length - 1)
            positions = np.ceil(positions - 0.5) if mode == "nearest" else positions
            matrix = np.maximum(1 - abs(positions[:, None] - np.arange(length)), 0)
            y = np.moveaxis(np.moveaxis(y, axis, -1) @ matrix.T, -1, axis)
        shape = self.add("Shape", [x], 0)
        sizes = self.add("Concat", [self.add("Slice", [shape, [0], [2]], 0), sides], 0, axis=0)
        operands = [x, None, None, sizes]
        return self.add("Resize", operands, y, mode=mode, coordinate_transformation_mode=transform)

    def resizing(self, x):
        whole = [side * self.between(1, 3) for side in x.value.shape[2:]]
        return self.resize_to(x, self.pick([whole, [self.between(1, 9) for _ in whole]]))

    def join(self, a, b):
        if a.value.shape[2:] != b.value.shape[2:]:
            b = self.resize_to(b, list(a.value.shape[2:]))
        axis = self.pick([None, None, 1, 1, 2, 3])
        if axis != 1 and a.value.shape[1] != b.value.shape[1]:
            b = self.conv(b, a.value.shape[1])
        if axis:
            return self.add("Concat", [a, b], np.concatenate([a.value, b.value], axis), axis=axis)
        name = self.pick(COMBINERS)
        return self.add(name, [a, b], COMBINERS[name](a.value, b.value))

    LAYERS: tuple[Callable[..., Any], ...] = (
        *[convolution] * 4,
        *[function, pooling, with_constant] * 2,
        *[deconvolution, reduction, gate, softmax, product, resizing],
        *[permutation, reshaping, shuffle, selection, padding],
    )

    def head(self, x):
        if self.between(0, 2):
            return x
        return self.dense(self.reshape(x, x.value[0].size), self.between(2, 5))

    def image(self):
        return self.input(self.between(1, 4), self.between(3, 8), self.between(3, 8))

    def grow(self):
        """Returns the outputs."""
        tensors = [self.image()]
        if self.between(0, 3) == 0:
            tensors[0] = self.transpose(tensors[0], 0, 3, 1, 2)
        count = self.between(4, 10)
        while len(tensors) < count:
            if len(tensors) > 2 and self.between(0, 2) == 0:
                y = self.join(tensors[-1], self.pick(tensors[:-1]))
            else:
                y = self.pick(self.LAYERS)(self, tensors[-1])
            # What has grown too large, or hardly depends on the input, stays as a dead branch.
            varies = y.value.std(0).mean() > 0.05 * max(abs(y.value).max() / 4, 0.2)
            if y.value[0].size <= self.LARGEST_TENSOR and varies:
                tensors.append(y)
            elif len(self.nodes) > 100:
                break
        return [self.head(x) for x in tensors[-1:] + tensors[2:-1][: self.between(0, 1)]]


def check(tool, seed, golden, rtl):
    network = RandomNetwork(seed, batch=[1, "batch", 4][seed % 3])
    outputs = network.grow()
    model = network.save(tool.folder / "model.onnx", *outputs)

    def compare(stage, actual, least_db):
        for output in outputs:
            snr = snr_db(output.value, actual[output.name])
            assert snr >= least_db, f"{stage}: {output.name} has {snr:.1f} dB"

    compare("float", tool.outputs("run", model, network.inputs), 80)
    if not golden:
        return
    bits, least_db = [(8, 15), (16, 45)][seed // 3 % 2]
    design = tool.compile(model, network.inputs, "--bits", bits, "--dsps", 64)
    expected = tool.outputs("run", design, network.inputs)
    compare(f"golden at {bits} bits", expected, least_db)
    if rtl:
        actual = tool.outputs("sim", design, network.inputs, "--frames", 3, "--stall", 0.3)
        for name, value in expected.items():
            assert np.array_equal(actual[name], value[:3]), f"RTL: {name} differs"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--golden-every", type=int, default=4, help="0 for none")
    parser.add_argument("--rtl-every", type=int, default=52, help="0 for none")
    options = parser.parse_args()

    def check_as_asked(tool, seed):
        golden, rtl = (n and seed % n == 0 for n in (options.golden_every, options.rtl_every))
        check(tool, seed, golden or rtl, rtl)

    return any_seed_fails(options.tool, options.first, options.count, check_as_asked)


if __name__ == "__main__":
    sys.exit(main())
