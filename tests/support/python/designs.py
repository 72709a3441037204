"""Small designs for the tests of the shell, the driver and the simulators."""

import os
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
from harness import ToolCase, save_graph
from onnx import TensorProto, helper
from tool import run_program

ICARUS = ("--simulator", "icarus")
SYSTEMC = ("--simulator", "systemc")


def save(nodes, inputs, outputs, constants):
    floats = {name: value.astype(np.float32) for name, value in constants.items()}
    save_graph("model.onnx", nodes, inputs, outputs, floats)


def conv(source, weights, result, **attributes):
    return helper.make_node("Conv", [source, weights], [result], **attributes)


class DesignCase(ToolCase):
    def compile(self, *options, folder="design"):
        common = ["--calib", "data.npz", "--bits", 8, "--dsps", 8, "-o", folder]
        return self.report("model.onnx", "--target", "dneuro", *common, *options)

    def chain(self, *options, folder="design", names=("x", "first", "second")):
        """Two convolutions. Neither the input's 105 bytes nor the output's 70 fill their beats."""
        x, first, second = names
        nodes = [conv(x, "w1", first, pads=[1, 1, 1, 1]), conv(first, "w2", "raw")]
        nodes.append(helper.make_node("Relu", ["raw"], [second]))
        weights = {
            "w1": self.random.normal(size=(6, 3, 3, 3)),
            "w2": self.random.normal(size=(2, 6, 1, 1)),
        }
        save(nodes, [(x, TensorProto.FLOAT, (3, 5, 7))], [second], weights)
        np.savez("data.npz", **{x: self.random.normal(size=(5, 3, 5, 7)).astype(np.float32)})
        return self.compile(*options, folder=folder)

    def junction(self, *options, folder="design"):
        """A byte input and a float input that meet, and two outputs of different sizes."""
        nodes = [
            helper.make_node("Cast", ["pixels"], ["real"], to=TensorProto.FLOAT),
            conv("real", "w", "mixed", pads=[1, 1, 1, 1]),
            helper.make_node("Add", ["mixed", "offset"], ["total"]),
            helper.make_node("GlobalAveragePool", ["mixed"], ["means"]),
        ]
        inputs = [
            ("pixels", TensorProto.UINT8, (3, 4, 5)),
            ("offset", TensorProto.FLOAT, (5, 4, 5)),
        ]
        save(nodes, inputs, ["total", "means"], {"w": self.random.normal(size=(5, 3, 3, 3)) / 200})
        offset = self.random.normal(size=(4, 5, 4, 5)).astype(np.float32)
        np.savez("data.npz", pixels=self.pixels(4, 3, 4, 5), offset=offset)
        return self.compile(*options, folder=folder)

    def accumulator(self, *options, folder="design"):
        """Adds two inputs to its state. Its result starts with the old state, which needs no input.
        All samples are the same."""
        nodes = [
            helper.make_node("Add", ["a", "b"], ["both"]),
            helper.make_node("Add", ["both", "state"], ["next"]),
            helper.make_node("Concat", ["state", "next"], ["y"], axis=2),
        ]
        inputs = [(name, TensorProto.FLOAT, (3, 2, 3)) for name in ("a", "b", "state")]
        save(nodes, inputs, ["y", "next"], {})
        a, b = self.random.uniform(1, 2, size=(2, 1, 3, 2, 3)).astype(np.float32).repeat(12, 1)
        np.savez("data.npz", a=a, b=b)
        return self.compile("--state", "next=state", *options, folder=folder)

    def execute(self, *command, cwd=".", status=0):
        done = run_program(*command, cwd=cwd, status=status)
        return done.stdout + done.stderr


def sources(folder, part):
    return [
        Path(folder, part, n).resolve() for n in Path(folder, part, "files.f").read_text().split()
    ]


def stand_in(program, script):
    """A context in which `program` first runs the shell commands `script`, with its arguments."""
    path = Path("bin", program).resolve()
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which(program)} "$@"\n')
    path.chmod(0o755)
    return mock.patch.dict(os.environ, PATH=f"{path.parent}:{os.environ['PATH']}")


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text, f"{path} lacks {old}"
    Path(path).write_text(text.replace(old, new, 1))
