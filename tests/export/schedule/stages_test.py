"""Designs with a shared stage, alone or among dataflow stages: --dram and --reuse."""

import json
import unittest
from pathlib import Path

import numpy as np
from designs import conv, save
from harness import ToolCase, folder_contents
from onnx import TensorProto, helper

DRAM = {"ports": 2, "port_bits": 64, "address_bits": 32, "bytes": 1 << 24, "latency_cycles": 40}


class StagesCase(ToolCase):
    def setUp(self):
        super().setUp()
        self.board()

    def board(self, ram_blocks=140, reserved=None, **dram):
        """An xc7z020 with few DSPs, so that its engine simulates quickly."""
        device = self.report("devices", "--device", "xc7z020")
        device.update(dsps=40, ram_blocks=ram_blocks)
        board = {"name": "small", "device": device, "dram": {**DRAM, "bytes_per_cycle": 12, **dram}}
        Path("board.json").write_text(json.dumps({**board, "reserved": reserved or {}}))

    def model(self, nodes, shape, outputs, **weight_shapes):
        weights = {
            name: self.random.normal(0, np.prod(size[1:]) ** -0.5, size)
            for name, size in weight_shapes.items()
        }
        save(nodes, [("x", TensorProto.FLOAT, shape)], outputs, weights)
        np.save("x.npy", self.random.normal(size=(4, *shape)).astype(np.float32))

    def chain(self, *channels, side=6):
        """Padded 3 x 3 convolutions with ReLU, from "x" to "y"."""
        nodes, weights, source = [], {}, "x"
        for i, outputs in enumerate(channels[1:]):
            weights[f"w{i}"] = (outputs, channels[i], 3, 3)
            nodes.append(conv(source, f"w{i}", f"sum{i}", pads=[1, 1, 1, 1]))
            source = "y" if i == len(channels) - 2 else f"layer{i}"
            nodes.append(helper.make_node("Relu", [f"sum{i}"], [source]))
        self.model(nodes, (channels[0], side, side), ["y"], **weights)

    def arguments(self, *options, bits=8):
        return ["model.onnx", "--calib", "x.npy", "--bits", bits, *options]

    def compile(self, *options, folder="design"):
        return self.report(*self.arguments("--board", "board.json", "-o", folder, *options))

    def stages(self, plan):
        return [stage.get("role", stage["kind"]) for stage in plan["stages"]]


class Stages(StagesCase):
    def test_what_the_engine_cannot_build_gets_dataflow_stages(self):
        nodes = [
            helper.make_node("Softmax", ["x"], ["first"], axis=1),
            helper.make_node("Add", ["first", "x"], ["both"]),
            conv("both", "w0", "scores", pads=[1, 1, 1, 1]),
            helper.make_node("Softmax", ["scores"], ["middle"], axis=1),
            conv("middle", "w1", "mixed"),
            helper.make_node("Softmax", ["mixed"], ["y"], axis=1),
        ]
        self.model(nodes, (3, 5, 7), ["y", "first", "scores"], w0=(6, 3, 3, 3), w1=(5, 6, 1, 1))
        options = ["--board", "board.json", "--dram", "on", "--output-bits", 11, "-o", "design"]
        plan = self.report(*self.arguments(*options, bits=6))
        self.assertEqual(self.stages(plan), ["shared", "detour", "detour", "tail"])
        self.assertEqual(plan["board"], "small")
        self.assertGreater(plan["dram_bytes"], Path("design/blob.bin").stat().st_size)
        self.assertEqual(plan["macs"], 35 * (6 * 27 + 5 * 6))
        measured = self.report("sim", "design", "--frames", 5)
        self.assertEqual(measured["mismatches"], 0)
        for key in ("cycles_per_frame", "latency_cycles", "dram_bytes_per_frame"):
            self.assertAlmostEqual(plan[key] / measured[key], 1, delta=0.2, msg=key)
        self.assertEqual(self.report("sim", "design", "--stall", 0.4)["mismatches"], 0)

    def test_a_model_that_fits_on_chip_is_no_slower(self):
        self.chain(3, 8, 8, side=16)
        on_chip, chosen = self.compile("--dram", "off"), self.compile()
        self.assertEqual(self.stages(on_chip), ["dataflow"])
        self.assertEqual([on_chip["dram_bytes"], on_chip["dram_bytes_per_frame"]], [0, 0])
        self.assertLessEqual(chosen["cycles_per_frame"], on_chip["cycles_per_frame"])

    def test_weights_beyond_the_part_go_to_dram(self):
        self.board(ram_blocks=40)
        self.chain(3, 16, 256, 256, 64, side=4)
        plan = self.compile()
        self.assertEqual(self.stages(plan), ["head", "shared"])
        measured = self.report("sim", "design", "--frames", 3)
        self.assertEqual(measured["mismatches"], 0)
        for key in ("cycles_per_frame", "latency_cycles", "dram_bytes_per_frame"):
            self.assertAlmostEqual(plan[key] / measured[key], 1, delta=0.05, msg=key)
        self.assertGreater(plan["dram_bytes_per_frame"], 9 * 256 * 256)
        self.assertLessEqual(plan["ram_blocks"], 40)
        self.assertLessEqual(
            plan["cycles_per_frame"], self.compile("--dram", "on")["cycles_per_frame"]
        )
        slow = self.compile("--fps", plan["fps"] / 5)
        self.assertGreaterEqual(slow["fps"], plan["fps"] / 5)
        self.assertLess(slow["dsps"], plan["dsps"])

        on_board = self.arguments("--board", "board.json")
        self.refused([*on_board, "--dram", "off"], "does not fit", "--dram auto")
        self.refused([*on_board, "--fps", 2 * plan["fps"]], "out of reach", "--fps ")
        self.refused(self.arguments("--device", "xc7z010"), "With DRAM", "pynq-z2")
        self.board(ram_blocks=40, bytes=1 << 19)
        self.refused(on_board, "MiB of DRAM")

    def test_the_board_keeps_what_it_reserves(self):
        self.board(reserved={"dsps": 22})
        self.chain(3, 8, 8, side=16)
        for use in ("off", "on"):
            plan = self.compile("--dram", use)
            self.assertEqual(plan["dsp_budget"], 18)
            self.assertLessEqual(plan["dsps"], 18)

    def test_options_that_rule_out_the_engine(self):
        self.chain(3, 4)
        for options, words in [
            ([], "needs a --board"),
            (["--board", "icebreaker"], "icebreaker has no DRAM"),
            (["--board", "board.json", "--bus", "dneuro"], "no registers"),
            (["--board", "board.json", "--loadable-weights"], "leave out --loadable-weights"),
            (["--board", "board.json", "--pin", "y=1:1:0:0"], "leave out the pins"),
            (["--board", "board.json", "--stream-bits", 128], "smaller --stream-bits"),
        ]:
            with self.subTest(options):
                self.refused(self.arguments("--dram", "on", *options), words, status=2)


class Reuse(StagesCase):
    def setUp(self):
        super().setUp()
        self.chain(3, 8, 4)
        self.first = self.compile("--dram", "on", "--name", "kept", "--clock", 100, folder="first")
        self.reuse = ["--reuse", "first", "-o", "second"]

    def test_another_network_gets_the_same_hardware(self):
        Path("board.json").unlink()
        self.chain(3, 13, 6, 4)
        second = self.report(*self.arguments(*self.reuse, "--output-bits", 12, bits=7))
        self.assertEqual(folder_contents("second/rtl"), folder_contents("first/rtl"))
        for key in ("name", "board", "clock_mhz", "dsps", "dsp_budget"):
            self.assertEqual(second[key], self.first[key])
        self.assertNotEqual(
            Path("second/blob.bin").read_bytes(), Path("first/blob.bin").read_bytes()
        )
        self.assertEqual(self.report("sim", "second")["mismatches"], 0)

    def test_refusals_say_what_differs(self):
        self.refused(self.arguments(*self.reuse, "--clock", 90), "--clock 100, not 90", status=2)
        self.refused(self.arguments(*self.reuse, "--board", "kv260"), "--board small", status=2)
        self.refused(self.arguments(*self.reuse, "--output-bits", 8), "give --output-bits 16")
        self.refused(self.arguments(*self.reuse, "--fps", 1e8), "reused engine")
        self.compile("--dram", "off", folder="on_chip")
        self.refused(self.arguments("--reuse", "on_chip"), "no shared engine", "--dram on")
        self.chain(3, 8, 5)
        self.refused(self.arguments(*self.reuse), "'y' has 180 values", "carries 144")
        nodes = [conv("x", "w", "scores"), helper.make_node("Softmax", ["scores"], ["y"], axis=1)]
        self.model(nodes, (3, 6, 6), ["y"], w=(4, 3, 1, 1))
        self.refused(self.arguments(*self.reuse), "(softmax) needs a dataflow unit", "--stop-at")
        self.assertFalse(Path("second").exists())


unittest.main()
