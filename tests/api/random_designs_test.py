"""Seeded random networks under random limits, on every bus: exact, and as fast as predicted.

random_designs_test.py TOOL [--first SEED] [--count N] [--fast-count N]
"""

import argparse
import sys

from network import Tensor
from random_networks_test import RandomNetwork
from tool import any_seed_fails

FRAMES = 6  # enough for full buffers to hold a design up
FAST_FRAMES = 16  # the same where a frame is a few beats, and a pipeline holds several
TOLERANCE = 0.1  # of figures that are not exact
# Seeds take these in turn. At 8 bits a port needs two beats for a wider code.
INTERFACES: list[tuple] = [
    (),
    ("--stream-bits", 8, "--output-bits", 16),
    ("--loadable-weights",),
    ("--bus", "dneuro"),
    ("--stream-bits", 8, "--loadable-weights"),
    ("--bus", "memory-mapped"),
    ("--stream-bits", 16),
    ("--bus", "memory-mapped", "--loadable-weights"),
    ("--stream-bits", 256),
]


class FastNetwork(RandomNetwork):
    """Has so little arithmetic that its units can take several pixels a cycle."""

    LAYERS = (
        *[RandomNetwork.function, RandomNetwork.with_constant] * 2,
        *[RandomNetwork.padding, RandomNetwork.selection] * 2,
        *[RandomNetwork.softmax, RandomNetwork.shuffle, RandomNetwork.resizing],
        *[RandomNetwork.convolution, RandomNetwork.pooling, RandomNetwork.gate],
    )


def check_speed(plan, measured):
    interval, latency = plan["cycles_per_frame"], plan["latency_cycles"]
    if plan["bus"] == "memory-mapped":
        # The bench's processor polls, so it is slower than the port allows.
        for key in ("cycles_per_frame", "latency_cycles"):
            assert measured[key] >= plan[key] * (1 - TOLERANCE), f"{key} is {measured[key]}"
        return
    assert measured["cycles_per_frame"] == interval, (
        f"{measured['cycles_per_frame']} cycles per frame, not {interval}"
    )
    assert abs(latency / measured["latency_cycles"] - 1) <= TOLERANCE, (
        f"a latency of {measured['latency_cycles']}, not {latency}"
    )


def check_design(tool, network, outputs, options, sim_options=("--frames", FRAMES)):
    model = network.save(tool.folder / "model.onnx", *outputs)
    design = tool.folder / "design"
    plan = tool.report(model, "-o", design, "--calib", tool.save(network.inputs), *options)
    # A mismatch or a deadlock fails the command.
    simulate = ("sim", design, *sim_options)
    check_speed(plan, tool.report(*simulate))
    tool.report(*simulate, "--stall", network.pick([0.2, 0.6, 0.9]))


def check(tool, seed):
    network = RandomNetwork(seed)
    outputs = network.grow()
    interface = INTERFACES[seed % len(INTERFACES)]
    if "--loadable-weights" in interface:
        # Its first row needs no input, so this layer runs while its weights are loaded.
        image = Tensor(*next(iter(network.inputs.items())))
        outputs.append(network.conv(image, network.between(2, 4), (1, 2), pads=[1, 1, 0, 0]))
    options = [
        *("--bits", network.pick([4, 6, 8, 8, 12, 16])),
        *network.pick([(), ("--device", "xc7z020"), ("--device", "lfe5u-85f")]),
        *network.pick([("--dsps", 12), ("--dsps", 40), ("--dsps", 150), ("--fps", 20000)]),
        *interface,
    ]
    check_design(tool, network, outputs, options)


def check_fast(tool, seed):
    network = FastNetwork(seed)
    outputs = network.grow()
    options = ["--bits", 8, "--dsps", 60, "--stream-bits", network.pick([64, 128, 256])]
    check_design(
        tool, network, outputs, options, ("--frames", FAST_FRAMES, "--simulator", "icarus")
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--count", type=int, default=len(INTERFACES))
    parser.add_argument("--fast-count", type=int, default=6)
    options = parser.parse_args()
    fails = any_seed_fails(options.tool, options.first, options.count, check)
    return any_seed_fails(options.tool, options.first, options.fast_count, check_fast) or fails


if __name__ == "__main__":
    sys.exit(main())
