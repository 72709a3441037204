#!/usr/bin/env python3
"""Measure what ten times the layers, pixels or samples cost each command, as a Markdown table.

Time is the processor time of the whole command on one thread, so that a busy machine matters
little, and memory is its peak resident size. Needs numpy, onnx, pillow and GNU time.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from PIL import Image

CHANNELS = 8
GROWTH = 10
IMPORT_COMMANDS = ("inspect", "run MODEL")
DESIGN_COMMANDS = ("compile", "run DIR", "explore")
DATA_COMMANDS = ("run MODEL", "compile")


@dataclass(frozen=True)
class Job:
    """A network of `branches` chains of `depth` layers side by side, and its grey images."""

    depth: int = 2
    branches: int = 1
    width: int = 16
    height: int = 16
    samples: int = 8
    form: str = "npy"


@dataclass(frozen=True)
class Case:
    title: str
    small: Job
    grown: str  # the field of `small` that is multiplied
    commands: tuple[str, ...]


CASES = [
    Case("layers in a chain", Job(depth=1000), "depth", IMPORT_COMMANDS),
    Case("layers in a chain", Job(depth=30), "depth", DESIGN_COMMANDS),
    Case("branches of a fork", Job(depth=1, branches=1000), "branches", IMPORT_COMMANDS),
    Case("branches of a fork", Job(depth=1, branches=30), "branches", DESIGN_COMMANDS),
    Case(
        "columns of 256 pixels",
        Job(width=200, height=256),
        "width",
        ("run MODEL", *DESIGN_COMMANDS),
    ),
    Case("samples, npy", Job(samples=2000), "samples", (*DATA_COMMANDS, "run DIR")),
    Case("samples, npz", Job(samples=2000, form="npz"), "samples", DATA_COMMANDS),
    Case("samples, CSV", Job(samples=2000, form="csv"), "samples", DATA_COMMANDS),
    Case("samples, PNG files", Job(samples=2000, form="png"), "samples", DATA_COMMANDS),
]


class Builder:
    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *operands: str | NDArray[np.float64], **attributes: object) -> str:
        names = [x if isinstance(x, str) else self.constant(x) for x in operands]
        self.nodes.append(helper.make_node(operator, names, [f"t{len(self.nodes)}"]))
        self.nodes[-1].attribute.extend(helper.make_attribute(*a) for a in attributes.items())
        return str(self.nodes[-1].output[0])

    def constant(self, value: NDArray[np.float64]) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value.astype(np.float32), name))
        return name

    def layer(self, x: str) -> str:
        """Close to the identity, so that a signal survives a thousand of them."""
        weights = self.random.normal(0, 0.001, (CHANNELS, CHANNELS, 3, 3))
        weights[:, :, 1, 1] += np.eye(CHANNELS)
        x = self.add("Conv", x, weights, pads=[1] * 4)
        one, zero = np.ones(CHANNELS), np.zeros(CHANNELS)
        return self.add("Relu", self.add("BatchNormalization", x, one, zero, zero, one))


def write_model(job: Job, path: Path) -> None:
    net = Builder()
    stem = net.add("Conv", "x", net.random.uniform(0, 0.01, (CHANNELS, 1, 3, 3)), pads=[1] * 4)
    ends = [stem] * job.branches
    for _ in range(job.depth):
        ends = [net.layer(x) for x in ends]
    y = net.add("GlobalAveragePool", net.add("Concat", *ends, axis=1))
    image = helper.make_tensor_value_info("x", 1, [1, 1, job.height, job.width])
    result = helper.make_empty_tensor_value_info(y)
    graph = helper.make_graph(net.nodes, "scaling", [image], [result], net.constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)


def write_data(job: Job, path: Path) -> None:
    shape = (job.samples, job.height, job.width)
    images = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    if job.form == "npy":
        np.save(path, images)
    elif job.form == "npz":
        np.savez_compressed(path, x=images)
    elif job.form == "csv":
        np.savetxt(path, images.reshape(job.samples, -1), "%d", ",")
    else:
        path.mkdir()
        for index, image in enumerate(images):
            Image.fromarray(image).save(path / f"{index}.png")


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(tool: Path, arguments: list[object], work: Path) -> tuple[float, float]:
    """Seconds and MiB. A child of this process would start out with its peak, hence GNU time."""
    command = ["time", "--format=%M", "--output", work / "peak", tool, *arguments]
    start = processor_seconds()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return processor_seconds() - start, int((work / "peak").read_text()) / 1024


def measure_job(tool: Path, job: Job, commands: tuple[str, ...]) -> list[tuple[float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        model, data, design = work / "model.onnx", work / f"data.{job.form}", work / "design"
        write_model(job, model)
        write_data(job, data)
        # The budget grows with the layers, as each needs an engine.
        options = ["--calib", data, "--bits", 8, "--dsps", 32 * job.depth * job.branches]
        lines: dict[str, list[object]] = {
            "inspect": ["inspect", model],
            "run MODEL": ["run", model, "--input", data],
            "compile": ["compile", model, "-o", design, *options],
            "run DIR": ["run", design, "--input", data],
            "explore": ["explore", model, *options],
        }
        return [measure(tool, lines[command], work) for command in commands]


def print_case(tool: Path, case: Case) -> None:
    size = getattr(case.small, case.grown)
    small = measure_job(tool, case.small, case.commands)
    large = measure_job(tool, replace(case.small, **{case.grown: GROWTH * size}), case.commands)
    title = f"{size:,} to {GROWTH * size:,} {case.title}"
    for command, before, after in zip(case.commands, small, large, strict=True):
        seconds = f"{before[0]:.2f} | {after[0]:.2f} | {after[0] / before[0]:.1f}"
        memory = f"{before[1]:.0f} | {after[1]:.0f} | {after[1] / before[1]:.1f}"
        print(f"| {title} | `{command}` | {seconds} | {memory} |", flush=True)
        title = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only the cases with it in their title")
    parser.add_argument("--tool", type=Path, default=Path("build/onnx2hw"))
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    print("| growth | command | small, s | large, s | ratio | small, MiB | large, MiB | ratio |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for case in CASES:
        if arguments.word in case.title:
            print_case(arguments.tool.resolve(), case)


if __name__ == "__main__":
    main()
