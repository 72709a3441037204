#!/usr/bin/env python3
"""Measure large networks on boards with DRAM, for docs/benchmarks.md. It works as run.py does."""

from run import Benchmark, Report, cell, is_wanted, measure, parse_arguments

BOARDS = ("kv260", "ultra96v2", "pynq-z2")
PRETRAINED = ("resnet18", "resnet50", "mobilenetv2", "efficientnet_b0", "yolov8n_640")
OTHERS = (
    "efficientnet_lite0",
    "mobilenetv3_small",
    "mobilenetv3_large",
    "yolov8n_320",
    "vgg16",
    "unet_512",
    "aerial",
)
SENTENCE_OPTIONS = (
    *("--input-shape", "input_ids=1x64"),
    *("--input-shape", "attention_mask=1x64"),
    *("--input-shape", "token_type_ids=1x64"),
)
VOICE_OPTIONS = (
    *("--input-shape", "input=1x576"),
    *("--input-shape", "state=2x1x128"),
    *("--input-value", "sr=16000"),
    *("--state", "stateN=state"),
)


def by_default(network: str, options: tuple[str, ...] = (), board: str = "kv260") -> Benchmark:
    """With the widths that the compiler chooses."""
    return Benchmark(network, board=board, options=options, variant="default")


BENCHMARKS = [
    *(Benchmark(network, board=board) for board in BOARDS for network in PRETRAINED),
    *(Benchmark(network, board="kv260") for network in OTHERS),
    *map(by_default, ("resnet50", "efficientnet_b0", "yolov8n_320")),
    *map(by_default, ("deit_tiny", "convnext_atto", "yolo11n_320")),
    by_default("minilm", SENTENCE_OPTIONS),
    by_default("minilm_optimized", SENTENCE_OPTIONS),
    by_default("silero_vad", VOICE_OPTIONS, board="pynq-z2"),
]


def stage_words(plan: Report) -> str:
    """How many layers each stage has."""
    return ", ".join(f"{len(stage['layers'])} {stage['kind']}" for stage in plan["stages"])


def row(benchmark: Benchmark, result: Report) -> list[str]:
    plan = result["plan"]
    cycles = {**plan, **result.get("sim", {})}["cycles_per_frame"]
    fit = "" if result.get("synth", {}).get("fits", True) else ", does not fit"
    return [
        f"`{benchmark.network}`" + (f", {benchmark.variant}" if benchmark.variant else ""),
        f"{benchmark.board}{fit}",
        stage_words(plan),
        cell(result, "sim", "cycles_per_frame"),
        cell(result, "sim", "latency_cycles"),
        f"{plan['macs'] / plan['dsps'] / cycles:.2f}",
        f"{plan.get('dram_bytes_per_frame', 0) / 1e6:.1f}",
        *(cell(result, "synth", key) for key in ("dsps", "luts")),
    ]


def main() -> None:
    args = parse_arguments(__doc__)
    print("| network | board | layers | cycles | latency | MACs per DSP per cycle ", end="")
    print("| DRAM per frame, MB | DSPs | LUTs |")
    print("|---|---|---|" + "--:|" * 6)
    for benchmark in BENCHMARKS:
        if is_wanted(benchmark, args):
            print("| " + " | ".join(row(benchmark, measure(benchmark, args))) + " |", flush=True)


if __name__ == "__main__":
    main()
