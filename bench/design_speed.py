#!/usr/bin/env python3
"""Time the scheduler and the simulator by the wall clock. Needs numpy and onnx.

A simulation counts with its whole command, golden model included. Every build starts from an empty
cache.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from run import Benchmark, call, compile_design, model_folder

FIRST_SIMULATION = Benchmark("tiny_ic_resnet8", 220)
LONG_SIMULATIONS = [
    (Benchmark("aerial", 830, "xc7k325t"), 10),
    (Benchmark("aerial", 220), 2),
    (Benchmark("face", 1000, "xczu9eg"), 1),
    (Benchmark("mobilenet_v2", 1248), 10),
]


def print_schedule_time(args: argparse.Namespace) -> None:
    model = model_folder("resnet50", args) / "model.onnx"
    command = [args.tool.with_name("schedule_time"), model, "2000"]
    seconds = float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"Scheduling ResNet-50 for 2,000 DSPs: {seconds:.2f} s\n", flush=True)


def simulation_row(benchmark: Benchmark, frames: int, args: argparse.Namespace) -> str:
    macs = compile_design(benchmark, args)["macs"] * frames
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        first, again = (
            call(args.tool, "sim", args.work / benchmark.name, "--frames", frames)["seconds"]
            for _ in range(2)
        )
    return f"| `{benchmark.name}` | {frames} | {first} | {again} | {macs / again / 1e6:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="folder for models and designs")
    parser.add_argument("models", type=Path, help="folder of the trained models' folders")
    parser.add_argument("--tool", type=Path, default=Path("build/onnx2hw"))
    args = parser.parse_args()
    print_schedule_time(args)
    print("| design | frames | with its build, s | built, s | million MACs per second |")
    print("|---|--:|--:|--:|--:|")
    for benchmark, frames in [(FIRST_SIMULATION, 3), *LONG_SIMULATIONS]:
        print(simulation_row(benchmark, frames, args), flush=True)


if __name__ == "__main__":
    main()
