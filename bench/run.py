#!/usr/bin/env python3
"""Measure the designs of docs/benchmarks.md by RTL simulation and synthesis.

Every design is compiled, simulated against the golden model at full speed and with stalls, and
synthesized. Results are kept in WORK/NAME.json, so an interrupted run goes on where it stopped. The
tables are printed as Markdown. Needs numpy and onnx.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from topologies import TOPOLOGIES

Report = dict[str, Any]
STAGES = ("sim", "stalled", "synth")


@dataclass(frozen=True)
class Benchmark:
    network: str
    dsps: int | None = None
    device: str | None = None
    options: tuple[str, ...] = ("--bits", "8")
    board: str | None = None
    is_calibrated: bool = True
    variant: str | None = None  # tells apart designs that differ only in their options

    @property
    def name(self) -> str:
        parts = (self.network, self.device or self.board, self.dsps, self.variant)
        return "-".join(str(part) for part in parts if part)


CEILINGS = [
    Benchmark("aerial", 220),
    Benchmark("aerial", 830, "xc7k325t"),
    Benchmark("face", 360),
    Benchmark("face", 1000, "xczu9eg"),
    Benchmark("mobilenet_v1", 360),
    Benchmark("mobilenet_v1", 1248),
    Benchmark("mobilenet_v2", 360),
    Benchmark("mobilenet_v2", 1248),
    Benchmark("resnet20", 220),
    Benchmark("resnet20", 626),
    Benchmark("squeezenet", 360),
    Benchmark("squeezenet", 1248),
]
OTHERS = [
    Benchmark("resnet20", 636, "xck26"),
    Benchmark("tiny_ic_resnet8", device="xck26"),
    Benchmark("tiny_ic_resnet8", device="xc7z020"),
    Benchmark("tiny_ic_resnet8", 220),
    Benchmark("tiny_ic_resnet8", 525),
    Benchmark("tiny_kws_dscnn", 188),
    Benchmark("tiny_vww_mobilenet", 994),
    Benchmark("qonnx_resnet8_w4a4", 800, options=(), is_calibrated=False),
    Benchmark("tiny_kws_dscnn", device="lfe5u-85f", options=("--bits", "8", "--clock", "150")),
    Benchmark("mnist8_cntk", device="ice40up5k"),
]


def call(tool: Path, *arguments: object) -> Report:
    started = time.monotonic()
    command = [str(tool), *map(str, arguments), "--json"]
    report: Report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {**report, "seconds": round(time.monotonic() - started, 2)}


def model_folder(network: str, args: argparse.Namespace) -> Path:
    if network not in TOPOLOGIES or (args.models and Path(args.models, network).is_dir()):
        return Path(args.models, network)
    folder = Path(args.work, "models", network)
    if not (folder / "test.npy").exists():
        net, output = TOPOLOGIES[network]()
        net.save(output, folder)
    return folder


def samples_file(model: Path, stem: str) -> Path:
    """A .npy file, or a .npz if the model has several inputs."""
    return next(model.glob(f"{stem}.np[yz]"))


def compile_design(benchmark: Benchmark, args: argparse.Namespace) -> Report:
    """Into the work folder, under the benchmark's name."""
    model, design = model_folder(benchmark.network, args), args.work / benchmark.name
    options: list[object] = [*benchmark.options]
    if benchmark.is_calibrated:
        options += ["--calib", samples_file(model, "calib")]
    target = {"--dsps": benchmark.dsps, "--device": benchmark.device, "--board": benchmark.board}
    for flag, value in target.items():
        options += [flag, str(value)] if value else []
    return call(args.tool, model / "model.onnx", "--target", "dneuro", "-o", design, *options)


def measure(benchmark: Benchmark, args: argparse.Namespace) -> Report:
    """Runs the stages that have no result for the hardware that the tool now generates."""
    model, design = model_folder(benchmark.network, args), args.work / benchmark.name
    plan = compile_design(benchmark, args)
    build = json.loads((design / "design.json").read_text())["build_hash"]
    saved = args.work / f"{benchmark.name}.json"
    result: Report = json.loads(saved.read_text()) if saved.exists() else {}
    result = {**(result if result.get("build") == build else {}), "build": build, "plan": plan}
    # Stages that hand over whole frames are in their steady state from the second frame on.
    frames = 2 if benchmark.board else 3
    samples = ["--input", samples_file(model, "test")]
    commands = {
        "sim": ["sim", design, *samples, "--frames", frames],
        "stalled": ["sim", design, *samples, "--frames", 1, "--stall", 0.4],
        "synth": ["synth", design],
    }
    for stage, arguments in commands.items():
        if stage in args.stages and stage not in result:
            result[stage] = call(args.tool, *arguments)
            saved.write_text(json.dumps(result))
    return result


def efficiency(result: Report) -> float:
    """MACs per budgeted DSP per cycle; predicted if the design was not simulated."""
    plan = result["plan"]
    cycles = {**plan, **result.get("sim", {})}["cycles_per_frame"]
    return float(plan["macs"] / plan["dsp_budget"] / cycles)


def cell(result: Report, stage: str, key: str) -> str:
    """The measured figure, and in brackets how far the prediction was from it."""
    predicted = result["plan"][key]
    if stage not in result:
        return f"{predicted:,.10g} (predicted)"
    measured = result[stage][key]
    error = f" ({predicted / measured - 1:+.1%})" if measured and measured != predicted else ""
    return f"{measured:,.10g}{error}"


def row(benchmark: Benchmark, result: Report) -> list[str]:
    synth = result.get("synth", {})
    fit = "" if synth.get("fits", True) else ", does not fit"
    clock = f", {synth['fmax_mhz']:.1f} MHz" if "fmax_mhz" in synth else ""
    return [
        f"`{benchmark.network}`",
        f"{benchmark.device or ''}{fit}{clock}",
        f"{result['plan']['dsp_budget']:,}",
        f"{efficiency(result):.2f}",
        cell(result, "sim", "cycles_per_frame"),
        cell(result, "sim", "latency_cycles"),
        *(cell(result, "synth", key) for key in ("dsps", "luts", "ram_blocks")),
        f"{result['plan']['activation_bytes'] / 1024:,.0f}",
    ]


def parse_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("work", type=Path, help="folder for models, designs and results")
    parser.add_argument("--only", nargs="+", default=["*"], help="patterns such as 'face-*'")
    parser.add_argument("--stages", nargs="*", default=STAGES, choices=STAGES)
    parser.add_argument("--models", type=Path, help="folder of the trained models' folders")
    parser.add_argument("--tool", type=Path, default=Path("build/onnx2hw"))
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    return args


def is_wanted(benchmark: Benchmark, args: argparse.Namespace) -> bool:
    if not any(fnmatch(benchmark.name, pattern) for pattern in args.only):
        return False
    if benchmark.network not in TOPOLOGIES and not args.models:
        print(f"{benchmark.name} needs --models", file=sys.stderr)
        return False
    return True


def main() -> None:
    args = parse_arguments(__doc__)
    print("| network | device | budget | efficiency | cycles | latency ", end="")
    print("| DSPs | LUTs | RAM blocks | buffers, KiB |")
    print("|---|---|" + "--:|" * 8)
    efficiencies = []
    for benchmark in CEILINGS + OTHERS:
        if not is_wanted(benchmark, args):
            continue
        result = measure(benchmark, args)
        print("| " + " | ".join(row(benchmark, result)) + " |", flush=True)
        efficiencies += [efficiency(result)] if benchmark in CEILINGS else []
    if len(efficiencies) == len(CEILINGS):
        mean = math.prod(efficiencies) ** (1 / len(efficiencies))
        print(f"\nFirst {len(CEILINGS)}: geometric mean {mean:.2f}, least {min(efficiencies):.2f}")


if __name__ == "__main__":
    main()
