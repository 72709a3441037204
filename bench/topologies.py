#!/usr/bin/env python3
"""Write the benchmark topologies as ONNX files with seeded random weights.

usage: topologies.py OUT_DIR [NAME ...]        (needs numpy and onnx)

Each OUT_DIR/NAME/ gets model.onnx, calib.npy (2 samples) and test.npy (1 sample).
The weights are random: these measure throughput, memory and scale, never accuracy.
`aerial` and `face` have the layer shapes of DNeuro's two published demos; their weight
counts (76,512 and 414,000) equal the published 74.72 KiB and 404.30 KiB.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

Tensor = tuple[str, int]  # name and channels


class Net:
    """A graph under construction."""

    def __init__(self, channels: int, height: int, width: int, seed: int = 0) -> None:
        self.rng = np.random.default_rng(seed)
        self.shape = [1, channels, height, width]
        self.input = ("input", channels)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: object) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        return name

    def op(self, kind: str, inputs: list[str], channels: int, **attributes: object) -> Tensor:
        name = f"{kind.lower()}{len(self.nodes)}"
        node = helper.make_node(kind, inputs, [name])
        node.attribute.extend(helper.make_attribute(*item) for item in sorted(attributes.items()))
        self.nodes.append(node)
        return name, channels

    def conv(
        self,
        x: Tensor,
        channels: int,
        kernel: int,
        stride: int = 1,
        group: int = 1,
        act: str | None = "Relu",
        gain: float = 1.0,
        pads: bool = True,
    ) -> Tensor:
        shape = (channels, x[1] // group, kernel, kernel)
        spread = gain * np.sqrt((2 if act else 1) / np.prod(shape[1:]))
        weights = self.constant(self.rng.normal(0, spread, shape))
        bias = self.constant(self.rng.normal(0, 0.05, channels))
        y = self.op(
            "Conv",
            [x[0], weights, bias],
            channels,
            kernel_shape=[kernel] * 2,
            strides=[stride] * 2,
            pads=[kernel // 2 if pads else 0] * 4,
            group=group,
        )
        return self.act(y, act)

    def act(self, x: Tensor, kind: str | None) -> Tensor:
        if kind == "Relu6":
            return self.op("Clip", [x[0], self.constant(0), self.constant(6)], x[1])
        return self.op(kind, [x[0]], x[1]) if kind else x

    def depthwise(self, x: Tensor, stride: int = 1, act: str = "Relu") -> Tensor:
        return self.conv(x, x[1], 3, stride, x[1], act)

    def pool(self, x: Tensor, kernel: int = 2, pad: int = 0) -> Tensor:
        return self.op(
            "MaxPool", [x[0]], x[1], kernel_shape=[kernel] * 2, strides=[2, 2], pads=[pad] * 4
        )

    def add(self, a: Tensor, b: Tensor) -> Tensor:
        return self.op("Add", [a[0], b[0]], a[1])

    def concat(self, a: Tensor, b: Tensor) -> Tensor:
        return self.op("Concat", [a[0], b[0]], a[1] + b[1], axis=1)

    def upsample(self, x: Tensor) -> Tensor:
        return self.op(
            "Resize",
            [x[0], "", self.constant([1, 1, 2, 2])],
            x[1],
            mode="nearest",
            coordinate_transformation_mode="asymmetric",
            nearest_mode="floor",
        )

    def average(self, x: Tensor) -> Tensor:
        return self.op("Flatten", [self.op("GlobalAveragePool", [x[0]], x[1])[0]], x[1])

    def classify(self, x: Tensor, classes: int) -> Tensor:
        weights = self.constant(self.rng.normal(0, np.sqrt(1 / x[1]), (classes, x[1])))
        return self.op("Gemm", [self.average(x)[0], weights], classes, transB=1)

    def save(self, output: Tensor, folder: Path) -> None:
        graph = helper.make_graph(
            self.nodes,
            folder.name,
            [helper.make_tensor_value_info("input", TensorProto.FLOAT, self.shape)],
            [helper.make_tensor_value_info(output[0], TensorProto.FLOAT, None)],
            self.constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
        folder.mkdir(parents=True, exist_ok=True)
        onnx.save(onnx.shape_inference.infer_shapes(model), str(folder / "model.onnx"))
        for name, count in (("calib", 2), ("test", 1)):
            np.save(folder / f"{name}.npy", self.rng.random([count] + self.shape[1:], np.float32))


def separable(net: Net, x: Tensor, blocks: Sequence[tuple[int, int]]) -> Tensor:
    for channels, stride in blocks:
        x = net.conv(net.depthwise(x, stride), channels, 1)
    return x


def aerial() -> tuple[Net, Tensor]:
    net = Net(3, 480, 640)
    blocks = [(32, 1), (64, 1), (64, 2), (96, 1), (96, 2), (128, 1), (128, 1), (128, 1)]
    x = separable(net, net.conv(net.input, 32, 3, 2), blocks)
    return net, net.conv(net.depthwise(x), 9, 1, act=None)


def face() -> tuple[Net, Tensor]:
    net = Net(1, 480, 640)
    x = net.pool(net.conv(net.input, 48, 5))
    for channels, depth in ((64, 2), (96, 3)):
        for _ in range(depth):
            x = net.conv(x, channels, 3)
        x = net.pool(x)
    return net, net.conv(net.conv(net.conv(x, 128, 3), 128, 1), 1, 1, act="Sigmoid")


def mobilenet_v1() -> tuple[Net, Tensor]:
    net = Net(3, 224, 224)
    blocks = (
        [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2)]
        + [(512, 1)] * 5
        + [(1024, 2), (1024, 1)]
    )
    x = separable(net, net.conv(net.input, 32, 3, 2), blocks)
    return net, net.classify(x, 1000)


def mobilenet_v2() -> tuple[Net, Tensor]:
    net = Net(3, 224, 224)
    x = net.conv(net.input, 32, 3, 2, act="Relu6")
    for expand, channels, repeat, stride in (
        (1, 16, 1, 1),
        (6, 24, 2, 2),
        (6, 32, 3, 2),
        (6, 64, 4, 2),
        (6, 96, 3, 1),
        (6, 160, 3, 2),
        (6, 320, 1, 1),
    ):
        for i in range(repeat):
            y = net.conv(x, x[1] * expand, 1, act="Relu6") if expand > 1 else x
            y = net.conv(net.depthwise(y, stride if i == 0 else 1, "Relu6"), channels, 1, act=None)
            x = net.add(x, y) if i else y
    return net, net.classify(net.conv(x, 1280, 1, act="Relu6"), 1000)


def residual(net: Net, x: Tensor, widths: Sequence[int], depth: int) -> Tensor:
    for stage, channels in enumerate(widths):
        for i in range(depth):
            stride = 2 if stage and not i else 1
            y = net.conv(net.conv(x, channels, 3, stride), channels, 3, act=None, gain=0.5)
            skip = x if stride == 1 else net.conv(x, channels, 1, stride, act=None)
            x = net.act(net.add(skip, y), "Relu")
    return x


def resnet20() -> tuple[Net, Tensor]:
    net = Net(3, 32, 32)
    return net, net.classify(residual(net, net.conv(net.input, 16, 3), (16, 32, 64), 3), 10)


def resnet18() -> tuple[Net, Tensor]:
    net = Net(3, 224, 224)
    x = net.pool(net.conv(net.input, 64, 7, 2), 3, 1)
    return net, net.classify(residual(net, x, (64, 128, 256, 512), 2), 1000)


def resnet50() -> tuple[Net, Tensor]:
    net = Net(3, 224, 224)
    x = net.pool(net.conv(net.input, 64, 7, 2), 3, 1)
    for stage, (channels, depth) in enumerate(((64, 3), (128, 4), (256, 6), (512, 3))):
        for i in range(depth):
            stride = 2 if stage and not i else 1
            y = net.conv(net.conv(x, channels, 1), channels, 3, stride)
            y = net.conv(y, 4 * channels, 1, act=None, gain=0.5)
            skip = x if i else net.conv(x, 4 * channels, 1, stride, act=None)
            x = net.act(net.add(skip, y), "Relu")
    return net, net.classify(x, 1000)


def squeezenet() -> tuple[Net, Tensor]:
    net = Net(3, 224, 224)
    x = net.conv(net.input, 64, 3, 2)
    for stage in ((16, 16), (32, 32), (48, 48, 64, 64)):
        x = net.pool(x, 3)
        for squeeze in stage:
            x = net.conv(x, squeeze, 1)
            x = net.concat(net.conv(x, 4 * squeeze, 1), net.conv(x, 4 * squeeze, 3))
    return net, net.average(net.conv(x, 1000, 1))


def vgg16() -> tuple[Net, Tensor]:
    net = Net(3, 224, 224)
    x = net.input
    for channels, depth in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
        for _ in range(depth):
            x = net.conv(x, channels, 3)
        x = net.pool(x)
    x = net.conv(net.conv(x, 4096, 7, pads=False), 4096, 1)
    return net, net.conv(x, 1000, 1, act=None)


def u_shape(side: int, widths: Sequence[int]) -> tuple[Net, Tensor]:
    net = Net(3, side, side)
    x, skips = net.input, []
    for channels in widths:
        skips.append(net.conv(net.conv(x, channels, 3), channels, 3))
        x = net.pool(skips[-1])
    x = net.conv(x, widths[-1], 3)
    for skip in reversed(skips):
        x = net.conv(net.concat(net.upsample(x), skip), skip[1], 3)
    return net, net.conv(x, 4, 1, act=None)


def unet() -> tuple[Net, Tensor]:
    return u_shape(128, (16, 32, 64))


def unet_512() -> tuple[Net, Tensor]:
    return u_shape(512, (32, 64, 128, 256))


TOPOLOGIES = {
    f.__name__: f
    for f in (
        aerial,
        face,
        mobilenet_v1,
        mobilenet_v2,
        resnet20,
        resnet18,
        resnet50,
        squeezenet,
        unet,
        unet_512,
        vgg16,
    )
}

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for topology in sys.argv[2:] or TOPOLOGIES:
        network, result = TOPOLOGIES[topology]()
        network.save(result, Path(sys.argv[1]) / topology)
