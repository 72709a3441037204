"""Seeded random networks on a shared engine, on small boards: exact, and as fast as predicted.

random_dram_test.py TOOL [--first SEED] [--count N]
"""

import argparse
import json
import sys

from random_networks_test import RandomNetwork
from tool import any_seed_fails

FRAMES = 4  # each of a stream's two buffers is used again
# These frames are so short that single bursts count (docs/shared-compiler.md#timing).
TOLERANCE = 0.2


class LargerNetwork(RandomNetwork):
    """Its tensors outgrow the scratch memory of a small engine."""

    LARGEST_TENSOR = 20000

    def image(self):
        return self.input(self.between(1, 12), self.between(8, 32), self.between(8, 32))

    def wide_convolution(self, x):
        kernel, geometry = self.window(x, 2)
        return self.conv(x, self.between(8, 24), kernel, **geometry)

    LAYERS = (*RandomNetwork.LAYERS, *[wide_convolution] * 6)


def write_board(path, network):
    family, block_kibibits = network.pick([("xc7", 36), ("xcup", 36), ("ecp5", 18)])
    device = {
        "name": "tiny",
        "family": family,
        "part": "tiny",
        "dsps": network.pick([40, 60, 100]),
        "luts": 60000,
        "ffs": 100000,
        "ram_blocks": network.pick([16, 24, 40]) * 36 // block_kibibits,
    }
    dram = {
        "ports": network.between(1, 3),
        "port_bits": network.pick([32, 64, 128]),
        "address_bits": network.pick([32, 40]),
        "bytes": 1 << 26,
        "bytes_per_cycle": network.pick([1.5, 4, 12, 32]),
        "latency_cycles": network.pick([10, 40, 80]),
    }
    path.write_text(json.dumps({"name": "tiny", "device": device, "dram": dram}))
    return path


def check_network(tool, network, outputs):
    model = network.save(tool.folder / "model.onnx", *outputs)
    design = tool.folder / "design"
    board = write_board(tool.folder / "board.json", network)
    port_bits = json.loads(board.read_text())["dram"]["port_bits"]
    plan = tool.report(
        *(model, "-o", design, "--calib", tool.save(network.inputs), "--dram", "on"),
        *("--board", board),
        *("--bits", network.pick([4, 8, 8, 8, 12, 16])),
        *("--stream-bits", min(network.pick([8, 32, 64, 128]), port_bits)),
    )
    # A mismatch or a deadlock fails the command.
    simulate = ("sim", design, "--frames", FRAMES)
    measured, predicted = tool.report(*simulate)["cycles_per_frame"], plan["cycles_per_frame"]
    tool.report(*simulate, "--stall", network.pick([0.05, 0.2, 0.6]))
    print(f"{measured} cycles per frame, {predicted / measured - 1:+.1%} predicted")
    assert abs(predicted / measured - 1) <= TOLERANCE, f"{measured} cycles, not {predicted}"


def check(tool, seed):
    network = (RandomNetwork, LargerNetwork)[seed % 2](seed)
    check_network(tool, network, network.grow())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=2)
    options = parser.parse_args()
    return any_seed_fails(options.tool, options.first, options.count, check)


if __name__ == "__main__":
    sys.exit(main())
