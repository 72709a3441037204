"""Seeded random networks under random limits: the buffers must keep the predicted frame interval.

random_designs_test.py TOOL [--first SEED] [--count N]
"""

import argparse
import sys

from random_networks_test import RandomNetwork
from tool import any_seed_fails

FRAMES = 6  # enough for full buffers to hold a design up


def check(tool, seed):
    network = RandomNetwork(seed)
    model = network.save(tool.folder / "model.onnx", *network.grow())
    options = [
        *("--bits", network.pick([4, 6, 8, 8, 12, 16])),
        *network.pick([(), ("--device", "xc7z020"), ("--device", "lfe5u-85f")]),
        *network.pick([("--dsps", 12), ("--dsps", 40), ("--dsps", 150), ("--fps", 20000)]),
        *network.pick([(), (), ("--loadable-weights",)]),
    ]
    design = tool.folder / "design"
    plan = tool.report(model, "-o", design, "--calib", tool.save(network.inputs), *options)
    # A mismatch or a deadlock fails the command.
    measured = tool.report("sim", design, "--frames", FRAMES)["cycles_per_frame"]
    predicted = plan["cycles_per_frame"]
    assert measured == predicted, f"{options}: {measured} cycles per frame, not {predicted}"
    tool.report("sim", design, "--frames", FRAMES, "--stall", network.pick([0.2, 0.6, 0.9]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--count", type=int, default=10)
    options = parser.parse_args()
    return any_seed_fails(options.tool, options.first, options.count, check)


if __name__ == "__main__":
    sys.exit(main())
