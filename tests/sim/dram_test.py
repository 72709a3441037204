"""The sim command on designs with DRAM, and their errors."""

import json
import struct
import unittest
import zlib
from pathlib import Path

import numpy as np
from designs import ICARUS, SYSTEMC, DesignCase, conv, edit, save, sources
from onnx import TensorProto, helper

WEIGHTS, LOAD, COMPUTE, STORE = range(4)  # the tracks
WEIGHTS_INSTRUCTION = struct.Struct("<4I 4I 2I I")


class Blob:
    """blob.bin, by the addresses that the program uses."""

    def __init__(self):
        self.path = Path("design/blob.bin")
        self.bytes = bytearray(self.path.read_bytes())
        header = Path("design/driver/network_design.h").read_text()
        self.offset = int(header.split("NETWORK_BLOB_OFFSET")[1].split()[0].rstrip("uUlL"), 0)

    def instruction(self, track, index):
        """Its place in the file."""
        address, size, count = struct.unpack_from("<3I", self.bytes, 64 * track)
        return address - self.offset + index % count * (size // count)

    def weights(self, index):
        """The places of what the first port brings for an instruction."""
        fields = WEIGHTS_INSTRUCTION.unpack_from(self.bytes, self.instruction(WEIGHTS, index))
        return slice(fields[4] - self.offset, fields[4] - self.offset + fields[6])

    def flip(self, place):
        self.bytes[place] ^= 0x40
        self.path.write_bytes(self.bytes)

    def change_weights_unnoticed(self, index):
        """Flips a weight, and mends both CRCs. A CRC's change does not depend on its start."""
        weights, first = self.weights(index), self.instruction(WEIGHTS, index)
        body = slice(first, first + WEIGHTS_INSTRUCTION.size - 4)
        before = zlib.crc32(self.bytes[body])
        self.bytes[weights.start] ^= 0x40
        struct.pack_into("<I", self.bytes, first + 32, zlib.crc32(self.bytes[weights]))
        (crc,) = struct.unpack_from("<I", self.bytes, body.stop)
        struct.pack_into("<I", self.bytes, body.stop, crc ^ before ^ zlib.crc32(self.bytes[body]))
        self.path.write_bytes(self.bytes)


class DramCase(DesignCase):
    def shared(self, *options, board="kv260"):
        """Two convolutions and a pool, all on the shared engine."""
        nodes = [conv("x", "w1", "first", pads=[1, 1, 1, 1]), conv("first", "w2", "second")]
        nodes.append(helper.make_node("MaxPool", ["second"], ["third"], kernel_shape=[2, 2]))
        weights = {
            "w1": self.random.normal(size=(6, 3, 3, 3)),
            "w2": self.random.normal(size=(5, 6, 1, 1)),
        }
        save(nodes, [("x", TensorProto.FLOAT, (3, 5, 7))], ["third"], weights)
        np.savez("data.npz", x=self.random.normal(size=(5, 3, 5, 7)).astype(np.float32))
        return self.compile("--board", board, "--dram", "on", *options)

    def error(self, *options):
        return self.report("sim", "design", *options, status=1)["error"]


class Command(DramCase):
    def test_measures_the_steady_state_in_two_frames(self):
        plan = self.shared()
        few, many = (self.report("sim", "design", "--frames", n) for n in (2, 9))
        for key in ("cycles_per_frame", "dram_bytes_per_frame"):
            self.assertAlmostEqual(few[key] / many[key], 1, delta=0.02)
            self.assertAlmostEqual(many[key] / plan[key], 1, delta=0.2)
        layer_cycles = [layer["cycles"] for layer in many["layers"]]
        self.assertGreater(min(layer_cycles), 0)
        self.assertAlmostEqual(sum(layer_cycles) / many["cycles_per_frame"], 1, delta=0.02)
        self.assertEqual(json.loads(Path("design/sim.json").read_text())["frames"], 9)

        for seed in range(1, 5):
            stalled = self.report("sim", "design", "--frames", 6, "--stall", 0.4, "--seed", seed)
            self.assertTrue(1 < stalled["latency_cycles"] / many["latency_cycles"] < 8)

    def test_damage_is_named(self):
        self.shared()
        blob = Blob()
        for place, finding in (
            (blob.weights(0).start, "damaged weights"),
            (blob.instruction(COMPUTE, -1) + 20, "damaged program"),
            (blob.instruction(STORE, 0) + 20, "damaged program"),
            (0, "damaged program"),
        ):
            blob.flip(place)
            self.assertRegex(self.error(), f"blob.bin has changed.* stopped at .*{finding}")
            blob.flip(place)
        blob.path.write_bytes(blob.bytes[:100])
        self.refused(["sim", "design"], "blob.bin does not have the size")

    def test_a_mismatch_names_the_first_wrong_layer(self):
        self.shared()
        blob = Blob()
        for index, layer in ((-1, "second"), (0, "first")):
            blob.change_weights_unnoticed(index)
            self.assertIn(f'layer "{layer}", frame 0, in the shared engine', self.error())

    def test_a_hang_and_a_stray_access_are_explained(self):
        self.shared()
        harness = Path("design/sim/network_harness.v")
        original = harness.read_text()
        edit(harness, ".base(dram_base)", ".base(dram_base + 64'd4096)")
        self.assertRegex(self.error(*ICARUS), r"DRAM port \d: the write at .* outside the buffer")

        harness.write_text(original)
        edit("design/sim/network_tb_dram.v", "now >= write_due[slot]", "0")
        edit("design/sim/network_bench.vh", "QUIET_CYCLES = ", "QUIET_CYCLES = 300, UNUSED = ")
        self.assertRegex(self.error(*ICARUS), r"deadlock.* compute 0 \(not begun\)")

    def test_the_driver_gets_each_error_and_recovers(self):
        # The platform provokes them, and fails unless the driver returns each.
        self.shared(board="pynq-z2")
        for stall in (0, 0.4):
            self.assertTrue(self.report("sim", "design", *SYSTEMC, "--stall", stall)["passed"])


class Bench(DramCase):
    def test_resets_bad_packets_and_bus_errors(self):
        self.shared()
        files = sources("design", "rtl") + sources("design", "sim")
        self.execute("iverilog", "-g2012", "-o", "../../bench.vvp", *files, cwd="design/sim")
        for plusargs, verdict in (
            ("+reset_at=700 +short_frame=0 +long_frame=1", "PASS"),
            ("+read_error=300", "FAIL: the engine stopped at a bus error"),
            ("+write_error=0", "FAIL: the engine stopped at a bus error"),
        ):
            command = ["vvp", "-n", "../../bench.vvp", "+frames=2", "+stall=0", *plusargs.split()]
            self.assertRegex(self.execute(*command, cwd="design/sim"), f"^{verdict}")


if __name__ == "__main__":
    unittest.main()
