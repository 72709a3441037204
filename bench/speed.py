#!/usr/bin/env python3
"""Time the compiler and the golden model on a model, beside ONNX Runtime in float.

Each figure is the best of three runs. Those of onnx2hw are for the whole command, with its start
and its files. Needs numpy and onnxruntime.
"""

import argparse
import os
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from accuracy import call


def processor_seconds() -> float:
    return sum(os.times()[:4])


def best_seconds(clock: Callable[[], float], work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("calibration", type=Path, help=".npy; also repeated to make the samples")
    parser.add_argument("samples", type=int)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not idle")
    parser.add_argument("--tool", type=Path, default=Path("build/onnx2hw"))
    arguments = parser.parse_args()
    clock = processor_seconds if arguments.cpu_time else time.perf_counter
    os.environ["OMP_NUM_THREADS"] = str(arguments.threads)
    with tempfile.TemporaryDirectory() as work:
        design, data = Path(work, "design"), Path(work, "samples.npy")
        options = ["--target", "dneuro", "-o", design, "--calib", arguments.calibration]
        seconds = best_seconds(clock, lambda: call(arguments.tool, arguments.model, *options))
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"compile: {seconds:.1f} s, {megabytes:.0f} MiB")
        calibration = np.load(arguments.calibration)
        samples = calibration[np.arange(arguments.samples) % len(calibration)]
        np.save(data, samples)
        call(arguments.tool, arguments.model, *options, "--bits", 8)
        seconds = best_seconds(clock, lambda: call(arguments.tool, "run", design, "--input", data))
        print(f"golden model: {len(samples) / seconds:.0f} samples per second")
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = arguments.threads
    session = onnxruntime.InferenceSession(arguments.model, settings)
    name = session.get_inputs()[0].name
    seconds = best_seconds(
        clock, lambda: [session.run(None, {name: sample[None]}) for sample in samples]
    )
    print(f"ONNX Runtime: {len(samples) / seconds:.0f} samples per second")


if __name__ == "__main__":
    main()
