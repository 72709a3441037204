"""The devices and synth commands, and simulation of what Yosys makes of a design."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
from designs import edit
from harness import ToolCase, convolution, dense_layers, save_model
from onnx import helper

SHAPE = (2, 4, 4)
ULTRARAM_BITS = 4096 * 72
# For the top level: the larger enable comes from a flip-flop, and the smaller from a gate.
TWO_ENABLES = """
  (* keep *) reg [299:0] by_gate, second, third;
  reg enable_q;
  always @(posedge aclk) begin
    enable_q <= s_axis_tvalid;
    if (s_axis_tvalid ^ s_axis_tlast) by_gate <= {third[298:0], s_axis_tkeep[0]};
    if (enable_q) {third, second} <= {second, by_gate};
  end
endmodule
"""


class SmallDesign(ToolCase):
    def compile(self, device, folder="design"):
        np.save("samples.npy", self.random.normal(size=(3, *SHAPE)).astype(np.float32))
        options = ["--calib", "samples.npy", "--bits", 8, "--dsps", 4, "--device", device]
        return self.report(convolution(SHAPE, 4), "--target", "dneuro", "-o", folder, *options)


class Synthesis(SmallDesign):
    def check_counts(self, found, compiled):
        self.assertTrue(found["fits"])
        self.assertGreater(found["dsps"], 0)
        self.assertEqual(found["dsps"], compiled["dsps"])
        self.assertEqual(found["dsps"], sum(layer["dsps"] for layer in found["layers"]))
        self.assertEqual(found["ram_blocks"], compiled["ram_blocks"])
        self.assertAlmostEqual(compiled["luts"] / found["luts"], 1, delta=0.2)

    def simulate_netlist(self, folder, family, dsp):
        netlist = Path("netlist.v").resolve()
        self.assertIn(dsp, netlist.read_text())
        cells = Path(shutil.which("yosys")).parents[1] / "share/yosys" / family / "cells_sim.v"
        defines = ["-DNETLIST", "-DNO_ICE40_DEFAULT_ASSIGNMENTS"]
        build = ["iverilog", "-g2012", *defines, "-snetwork_tb", "-f", "files.f", netlist, cells]
        subprocess.run(build, cwd=f"{folder}/sim", check=True, capture_output=True)
        run = subprocess.run(["vvp", "a.out"], cwd=f"{folder}/sim", capture_output=True, text=True)
        self.assertIn("PASS", run.stdout)

    def compile_three_forms(self, folder):
        """At 7 bits, Winograd's form is packed on xc7 too, and so wins."""
        shape = (6, 2, 8)
        nodes = [
            helper.make_node("Conv", ["x", "wide"], ["p"], pads=[0, 1, 0, 1]),
            helper.make_node("Conv", ["p", "depthwise"], ["q"], group=4),
            helper.make_node("Conv", ["q", "pointwise"], ["y"]),
        ]
        sizes = {"wide": (4, 6, 1, 3), "depthwise": (4, 1, 2, 2), "pointwise": (8, 4, 1, 1)}
        random = np.random.default_rng(1)
        weights = {k: random.normal(size=v).astype(np.float32) for k, v in sizes.items()}
        model = save_model("forms.onnx", shape, nodes, **weights)
        np.save("samples.npy", random.normal(size=(3, *shape)).astype(np.float32))
        options = ["--calib", "samples.npy", "--bits", 7, "--device", "xc7z020", "-o", folder]
        for dsps in range(8, 32):
            compiled = self.report(model, "--target", "dneuro", "--dsps", dsps, *options)
            core = Path(folder, "rtl/network_core.sv").read_text()
            forms = re.findall(r'\.FORM\("(\w+)', core)
            packed = re.findall(r"\.PACK_\w+\(2\)", core)
            has_all_forms = forms == ["winograd", "depthwise", "direct"] and len(packed) == 3
            chain, product_bits, field_bits = (
                int(re.search(rf"\.{name}\((\d+)", core)[1])
                for name in ("DOT_CHAIN", "PRODUCT_BITS", "DOT_FIELD_BITS")
            )
            if has_all_forms and chain << product_bits > 1 << field_bits:
                return compiled
        return self.fail("no budget gives three packed forms and a chain that counts its wraps")

    def test_xc7_netlist_is_bit_exact(self):
        folder = 'a "folder"; with spaces'
        compiled = self.compile_three_forms(folder)
        found = self.report("synth", folder, "--netlist", "netlist.v")
        self.check_counts(found, compiled)
        self.assertNotIn("fmax_mhz", found)
        self.assertEqual(json.loads(Path(folder, "synth.json").read_text()), found)
        self.simulate_netlist(folder, "xilinx", "DSP48E1")

    def test_xc7_netlist_of_two_dimensional_winograd_is_bit_exact(self):
        shape = (8, 2, 4)
        np.save("samples.npy", self.random.normal(size=(3, *shape)).astype(np.float32))
        weights = self.random.uniform(-1, 1, size=(8, 8, 3, 3)).astype(np.float32)
        nodes = [helper.make_node("Conv", ["x", "w"], ["y"], pads=[1, 1, 1, 1])]
        model = save_model("square.onnx", shape, nodes, w=weights)
        # Yosys has no model of a block RAM to simulate.
        part = self.report("devices", "--device", "xc7z020") | {"name": "own", "ram_blocks": 0}
        Path("part.json").write_text(json.dumps(part))
        options = ["--calib", "samples.npy", "--bits", 7, "--device", "part.json", "--dsps", 16]
        self.report(model, "--target", "dneuro", "-o", "design", *options)
        self.assertIn('"winograd_2d"', Path("design/rtl/network_core.sv").read_text())
        self.report("synth", "design", "--netlist", "netlist.v")
        self.simulate_netlist("design", "xilinx", "DSP48E1")

    def test_ice40_netlist_is_bit_exact_and_routes(self):
        compiled = self.compile("ice40up5k")
        found = self.report("synth", "design", "--netlist", "netlist.v")
        self.check_counts(found, compiled)
        self.assertAlmostEqual(found["fmax_mhz"], 1000 / found["critical_path"]["ns"], delta=1)
        self.assertEqual(found["placed"]["ICESTORM_DSP"]["used"], found["dsps"])
        self.simulate_netlist("design", "ice40", "SB_MAC16")

    def test_a_large_design_is_counted_in_parts(self):
        shape = (24, 4, 4)
        weights = self.random.normal(size=(16, 24, 3, 3)).astype(np.float32)
        nodes = [
            helper.make_node("Conv", ["x", "w"], ["y"], pads=[1, 1, 1, 1]),
            helper.make_node("GlobalMaxPool", ["y"], ["z"]),
        ]
        model = save_model("two.onnx", shape, nodes, w=weights)
        compiled = self.report(model, "--target", "dneuro", "-o", "design", "--dsps", 128)
        first = compiled["layers"][0]
        self.assertGreater(first["luts"] + first["ffs"], 12000, "it would be a single part")
        found = self.report("synth", "design")
        self.check_counts(found, compiled)
        self.assertEqual(found["untimed_cells"], [])
        longest = max(layer["longest_path"]["ns"] for layer in found["layers"])
        self.assertGreaterEqual(found["longest_path"]["ns"], longest)

    def test_structure_is_found_across_units(self):
        self.compile("xc7z020")
        edit("design/rtl/network.v", "endmodule\n", TWO_ENABLES)
        edit("design/rtl/network_core.sv", "= in0_data_i;", "= in0_data_i * in0_data_i;")
        found = self.report("synth", "design")
        path = found["longest_path"]
        self.assertRegex(path["from"], "^(frame_in0|in0_data)")
        self.assertRegex(path["to"], r"^core\.")
        self.assertGreater(path["ns"], found["layers"][0]["longest_path"]["ns"])
        self.assertEqual(found["largest_enable"]["loads"], 300)
        self.assertRegex(found["largest_enable"]["register"], "^by_gate")

    def test_a_flat_run(self):
        compiled = self.compile("xc7z020")
        text = self.call("synth", "design", "--flat").stdout
        found = json.loads(Path("design/synth.json").read_text())
        self.assertEqual(found["dsps"], compiled["dsps"])
        self.assertLess(found["luts"] / 2, found["lut_cells"])
        self.assertLess(found["lut_cells"], found["luts"])
        self.assertIn("cell delay without routing", text)
        self.assertIn(f"{found['longest_path']['ns']:.2f} ns", text)

    def test_large_loadable_weights_go_into_ultraram(self):
        model = dense_layers(512, 256)
        options = ["--device", "xck26", "--bits", 8, "--dsps", 4, "--loadable-weights"]
        compiled = self.report(model, "--target", "dneuro", "-o", "design", *options)
        found = self.report("synth", "design", "--netlist", "netlist.v")
        cells = re.findall(r"^\s*URAM288\b", Path("netlist.v").read_text(), re.M)
        self.assertGreaterEqual(len(cells) * ULTRARAM_BITS, 512 * 256 * 8)
        self.assertEqual(found["large_ram_blocks"], len(cells))
        self.assertEqual(compiled["large_ram_blocks"], len(cells))
        self.assertEqual(found["untimed_cells"], [])
        self.assertGreaterEqual(found["longest_path"]["ns"], 2.45, "the UltraRAM's own output")
        self.check_counts(found, compiled)

    def test_a_failed_route_does_not_fit(self):
        self.compile("lfe5u-25f")
        found = self.report("synth", "design", "--nextpnr", "false", status=1)
        self.assertFalse(found["fits"])
        self.assertEqual(found["dsps"], found["estimate"]["dsps"])

    def test_refusals(self):
        self.compile("lfe5u-25f")
        self.refused(["synth", "design", "--nextpnr", "./absent"], "nextpnr-ecp5", "--no-route")
        self.refused(["synth", "design", "--no-route", "--netlist", "no/a.v"], "no/a.v")
        self.compile("ice40up5k")
        with mock.patch.dict(os.environ, PATH="/nonexistent"):
            self.refused(["synth", "design"], "install the package nextpnr-ice40")
        self.compile("10as027")
        self.refused(["synth", "design"], "estimates only")


class Devices(SmallDesign):
    def own_part(self, **changes):
        part = self.report("devices", "--device", "xc7z020") | changes
        Path("part.json").write_text(json.dumps(part), encoding="utf-8-sig")
        return ["devices", "--device", "part.json"]

    def test_table(self):
        devices = {device["name"]: device for device in self.report("devices")["devices"]}
        self.assertEqual(devices["xc7z020"]["dsps"], 220)
        self.assertRegex(self.call("devices").stdout, r"10as027 .* estimate only")
        self.refused(["devices", "--device", "xc9"], "onnx2hw devices", status=2)

    def test_each_family_has_its_clock(self):
        clocks = {"ice40up5k": 48, "lfe5u-25f": 140, "xc7z020": 150, "xck26": 200, "10as027": 200}
        for device, clock in clocks.items():
            compiled = self.compile(device)
            self.assertEqual(compiled["clock_mhz"], clock)
            self.assertAlmostEqual(compiled["fps"] * compiled["cycles_per_frame"] / 1e6, clock, 1)

    def test_own_part(self):
        self.own_part(name="mine", luts=9000)
        self.assertEqual(self.compile("part.json")["capacity"]["luts"], 9000)

    def test_faulty_files_name_the_cause(self):
        self.refused(self.own_part(family="virtex"), "family", "xc7")
        self.refused(self.own_part(lutz=1), "lutz")
        self.refused(self.own_part(dsps=-1), "between 0")
        self.refused(self.own_part(luts="9000"), '"luts" must be a number')
        self.refused(self.own_part(part=None), '"part" must be a text')
        self.refused(self.own_part(part="a]; exit"), "only letters")
        self.refused(self.own_part(large_ram_blocks=4), "no large RAMs")
        Path("part.json").write_text('{\n"name": "a",\n}')
        self.refused(["devices", "--device", "part.json"], "line 3")


unittest.main()
