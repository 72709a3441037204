#!/usr/bin/env python3
"""Time two compiles, and the golden and float models beside ONNX Runtime in float.

All figures are by the wall clock, the best of several turns in which the programs alternate with
the same number of threads. Those of onnx2hw are for the whole command, with its start and its
files. ONNX Runtime has its samples in memory and its session ready, and counts with the faster of
two ways to use its threads: within each sample, or one sample each. Only for a single sample does
its time include making the session. Needs numpy, onnx, onnxruntime and GNU time.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from topologies import TOPOLOGIES, Net

# Compiles: the network, and its calibration samples.
COMPILES = [("tiny_ic_resnet8", 100), ("mobilenet_v2", 32)]


@dataclass(frozen=True)
class Run:
    network: str
    samples: int
    bits: int = 8
    quantized_file: str | None = None  # compiled in the float network's place

    @property
    def label(self) -> str:
        return f"`{self.quantized_file or self.network}`, {self.bits} bits"


RUNS = [
    Run("tiny_ic_resnet8", 10000),
    Run("mobilenet_v2", 300),
    Run("tiny_vww_mobilenet", 4000),
    Run("tiny_kws_dscnn", 20000),
    Run("signal", 1000),
    Run("tiny_ic_resnet8", 10000, quantized_file="tiny_ic_resnet8_qdq"),
    Run("tiny_ic_resnet8", 10000, bits=16),
    Run("mobilenet_v2", 300, bits=16),
]


def save_signal_network(folder: Path) -> None:
    """Six strided 1-D convolutions over 4 channels of 4,096 steps."""
    net = Net(4, 1, 4096)
    net.shape = [1, 4, 4096]
    x = net.input
    for channels in (32, 32, 64, 64, 128, 128):
        weights = net.constant(net.rng.normal(0, np.sqrt(2 / (7 * x[1])), (channels, x[1], 7)))
        x = net.act(net.op("Conv", [x[0], weights], channels, strides=[2], pads=[3, 3]), "Relu")
    net.save(net.op("GlobalAveragePool", [x[0]], x[1]), folder)


class Bench:
    def __init__(self, tool: Path, models: Path, work: Path, turns: int) -> None:
        self.tool, self.models, self.work, self.turns = tool, models, work, turns
        save_signal_network(work / "signal")
        net, output = TOPOLOGIES["mobilenet_v2"]()
        net.save(output, work / "mobilenet_v2")

    def folder(self, network: str) -> Path:
        return self.work / network if (self.work / network).exists() else self.models / network

    def samples(self, network: str, count: int) -> NDArray[Any]:
        """The network's calibration samples over and over, each shuffled if they are few."""
        stored = np.load(self.folder(network) / "calib.npy")
        samples: NDArray[Any] = stored[np.arange(count) % len(stored)]
        if len(stored) < 16:
            flat = samples.reshape(count, -1)
            np.random.default_rng(1).permuted(flat, axis=1, out=flat)
        np.save(self.work / f"{count}.npy", samples)
        return samples

    def call(self, threads: int, *arguments: object) -> float:
        """Returns the peak memory in MiB."""
        peak = self.work / "peak"
        command = ["time", "-f%M", "-o", peak, self.tool, *arguments, "--json"]
        environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
        done = subprocess.run(
            list(map(str, command)), env=environment, capture_output=True, check=False
        )
        if done.returncode:
            raise SystemExit(done.stderr.decode())
        return int(peak.read_text()) / 1024

    def compile(self, threads: int, network: str, *options: object) -> float:
        model = self.folder(network) / "model.onnx"
        return self.call(threads, model, "--target", "dneuro", "-o", self.work / "design", *options)

    def best_seconds(self, *jobs: Callable[[], object]) -> list[float]:
        best = [float("inf")] * len(jobs)
        for _ in range(self.turns):
            for index, job in enumerate(jobs):
                start = time.perf_counter()
                job()
                best[index] = min(best[index], time.perf_counter() - start)
        return best

    def compile_row(self, network: str, count: int, threads: int) -> str:
        self.samples(network, count)
        peaks: list[float] = []
        calibration = ("--calib", self.work / f"{count}.npy")
        (seconds,) = self.best_seconds(
            lambda: peaks.append(self.compile(threads, network, *calibration))
        )
        return f"| `{network}` | {count} | {seconds:.2f} s | {max(peaks):.0f} MiB |"

    def run_row(self, run: Run, count: int, threads: int) -> str:
        model, samples = self.folder(run.network) / "model.onnx", self.samples(run.network, count)
        data = ("--input", self.work / f"{count}.npy")
        if count == 1:
            peers = [lambda: runtime_job(model, samples, threads, 1)()]
        else:
            shares = {(threads, 1), (1, threads)}
            peers = [runtime_job(model, samples, *share) for share in sorted(shares)]
        golden, floats, *peer = self.best_seconds(
            lambda: self.call(threads, "run", self.work / "design", *data),
            lambda: self.call(threads, "run", model, *data),
            *peers,
        )
        rates = " | ".join(f"{count / seconds:,.0f}" for seconds in (floats, golden, min(peer)))
        return f"| {run.label} | {count:,} | {threads} | {rates} | {min(peer) / golden:.2f} |"

    def compile_for(self, run: Run, threads: int) -> None:
        if run.quantized_file:
            self.compile(threads, run.quantized_file)
        else:
            calibration = self.folder(run.network) / "calib.npy"
            self.compile(threads, run.network, "--calib", calibration, "--bits", run.bits)


def runtime_job(
    model: Path, samples: NDArray[Any], threads: int, workers: int
) -> Callable[[], None]:
    """Makes a session, and returns what runs the samples through it."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    settings.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, settings)
    name = session.get_inputs()[0].name

    def run_share(worker: int) -> None:
        for sample in samples[worker::workers]:
            session.run(None, {name: sample[None]})

    def run_all() -> None:
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(run_share, range(workers)))

    return run_all


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="folder of the trained models' folders")
    parser.add_argument("--threads", type=int, default=2, help="also times one thread")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--tool", type=Path, default=Path("build/onnx2hw"))
    arguments = parser.parse_args()
    threads = arguments.threads
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(arguments.tool, arguments.models, Path(work), arguments.turns)
        print("| network | calibration samples | compile | peak memory |\n|---|--:|--:|--:|")
        for network, count in COMPILES:
            print(bench.compile_row(network, count, threads), flush=True)
        print(f"\nSamples per second, beside ONNX Runtime {onnxruntime.__version__}:\n")
        print("| network | samples | threads | float | golden | ONNX Runtime | golden / Runtime |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for run in RUNS:
            bench.compile_for(run, threads)
            for used in sorted({1, threads}):
                print(bench.run_row(run, run.samples, used), flush=True)
            if run in RUNS[:2]:
                print(bench.run_row(run, 1, threads), flush=True)


if __name__ == "__main__":
    main()
