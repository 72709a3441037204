"""The sim command, and the Verilog bench by itself."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import numpy as np
from designs import ICARUS, SYSTEMC, DesignCase, edit, save, sources, stand_in
from harness import TOOL
from onnx import TensorProto, helper


def corrupt_weight(folder, layer):
    """Changes one bit of the first word of a layer's weights."""
    schedule = json.loads(Path(folder, "design.json").read_text())["schedule"]
    unit = next(u for u in schedule["units"] if u["layer"] == layer and u["template"] == "conv")
    image = next(Path(folder, "rtl").glob(f"*_{unit['instance']}_weight*.mem"))
    first, *rest = image.read_text().split()
    image.write_text("\n".join([f"{int(first, 16) ^ 0x20:0{len(first)}x}", *rest]) + "\n")
    return image, schedule["layers"][layer]["name"]


class Command(DesignCase):
    def test_matches_the_golden_model_and_the_prediction(self):
        plan = self.chain()
        golden = self.outputs("design", "data.npz")
        Path("a folder; with $paces").mkdir()
        moved = shutil.move("design", "a folder; with $paces/my design")
        for stall in (0, 0.6):
            rtl = self.outputs(moved, "data.npz", "--frames", 7, "--stall", stall, command="sim")
            np.testing.assert_array_equal(rtl, golden[np.arange(7) % 5])
        result = self.report("sim", moved)
        self.assertEqual((result["frames"], result["mismatches"]), (3, 0))
        self.assertAlmostEqual(result["cycles_per_frame"], plan["cycles_per_frame"], delta=2)
        saved = json.loads(Path(moved, "sim.json").read_text())
        self.assertEqual(saved["latency_cycles"], result["latency_cycles"])
        for layer, planned in zip(result["layers"], plan["layers"], strict=True):
            self.assertAlmostEqual(layer["busy"] + layer["starved"] + layer["blocked"], 1)
            self.assertEqual(layer["name"], planned["name"])
        busiest = max(result["layers"], key=lambda layer: layer["busy"])
        self.assertEqual(busiest["name"], max(plan["layers"], key=lambda x: x["cycles"])["name"])

        # Icarus starts from X where Verilator starts from random bits; the stalls are the same.
        stalled = [self.report("sim", moved, "--stall", 0.8, *other) for other in ((), ICARUS)]
        for key in ("cycles_per_frame", "latency_cycles", "layers"):
            self.assertEqual(stalled[0][key], stalled[1][key])
        self.assertGreater(stalled[0]["latency_cycles"], result["latency_cycles"])
        for seed in range(2, 8):
            self.call("sim", moved, "--seed", seed, "--stall", 0.3)

    def test_a_corrupt_weight_names_its_layer(self):
        for layer in (0, 1):
            self.chain(folder=f"design{layer}")
            image, name = corrupt_weight(f"design{layer}", layer)
            result = self.report("sim", f"design{layer}", *ICARUS, "--junit", "j.xml", status=1)
            self.assertGreater(result["mismatches"], 0)
            self.assertRegex(result["error"], rf'layer "{name}", frame 0, element \d+ .* stream s')
            self.assertIn(image.name, result["error"])
            self.assertEqual(ElementTree.parse("j.xml").getroot()[0].get("failures"), "3")
            self.assertFalse(Path(f"design{layer}/sim.json").exists())

    def test_builds_are_reused_but_never_stale(self):
        self.chain()
        self.call("sim", "design")
        # A compiler that only tells its version shows that nothing is built.
        with stand_in("g++", "case $1 in -dump*) ;; *) exit 9 ;; esac"):
            self.call("sim", "design", "--frames", 2)
            shutil.copytree("design", "copy")
            _, name = corrupt_weight("copy", 0)
            self.refused(["sim", "copy"], f'layer "{name}"')

        source = Path("design/rtl/network_frame_out.sv")
        times = source.stat()
        edit(source, "entering_data = slots;", "entering_data =~slots;")
        os.utime(source, ns=(times.st_atime_ns, times.st_mtime_ns))
        self.refused(["sim", "design"], "differ", "network_frame_out.sv")

    def test_a_deadlock_names_the_stuck_stream(self):
        self.junction()
        edit("design/rtl/network.v", ".in1_valid_i(in1_valid)", ".in1_valid_i(1'b0)")
        message = self.report("sim", "design", *ICARUS, "--junit", "j.xml", status=1)["error"]
        self.assertRegex(message, r'deadlock.* stuck on stream s\d+ \("mixed".* waits for s\d+ ')
        self.assertIn("never came out", Path("j.xml").read_text())

    def test_shards_cover_the_set_under_parallel(self):
        self.chain()
        golden = self.outputs("design", "data.npz")
        command = [TOOL, "sim", "design", *ICARUS, "--input", "data.npz", "--shard", "{}/6"]
        results = ["--junit", "{}.xml", "--output", "{}.npz"]
        self.execute("parallel", "--will-cite", "-q", *command, *results, ":::", *range(1, 7))
        parts = [np.load(f"{k}.npz")["second"] for k in range(1, 7)]
        np.testing.assert_array_equal(np.concatenate(parts), golden)
        suites = [ElementTree.parse(f"{k}.xml") for k in range(1, 7)]
        names = [case.get("name") for suite in suites for case in suite.iter("testcase")]
        self.assertEqual(names, [f"frame {f}" for f in range(5)])
        for shard in ("0/3", "4/3", "2", "a/b", "1/2/3"):
            self.refused(["sim", "design", "--shard", shard], "K/N", status=2)

    def test_trace(self):
        self.chain()
        for simulator in ("icarus", "verilator"):
            self.call("sim", "design", "--simulator", simulator, "--trace", f"my {simulator}.vcd")
            waves = Path(f"my {simulator}.vcd").read_text()
            self.assertIn("s_axis_tdata", waves)
            self.assertGreater(len(re.findall(r"^#\d+", waves, re.M)), 500)
            full = ["sim", "design", "--simulator", simulator, "--trace", "/dev/full"]
            self.refused(full, "cut short", "No space left")
        self.refused(["sim", "design", "--trace", "nowhere/a.vcd"], "nowhere/a.vcd")

    def test_missing_parts_are_named(self):
        self.chain()
        with mock.patch.dict(os.environ, PATH="/nonexistent"):
            self.refused(["sim", "design"], "install the package verilator")
            self.refused(["sim", "design", *ICARUS], "install the package iverilog")
            self.refused(["synth", "design"], "install the package yosys")
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(Path("cache").resolve())):
            with stand_in("g++", 'set -- -nostdinc "$@"'):
                self.refused(["sim", "design", *SYSTEMC], "libsystemc-dev")
            Path("bin/g++").unlink()
            with stand_in("verilator", f"PATH={os.environ['PATH']}"):
                os.environ["PATH"] = str(Path("bin").resolve())
                self.refused(["sim", "design"], "install the package g++")
        for pattern in ("rtl/*.mem", "rtl/*.sv", "sim/*.vh", "sim/input0.bin", "graph.bin"):
            part = next(Path("design").glob(pattern))
            part.rename("away")
            self.refused(["sim", "design"], part.name, "missing")
            Path("away").rename(part)

    def test_an_interrupt_leaves_nothing_behind(self):
        self.chain()
        Path("tmp").mkdir()
        command = [TOOL, "sim", "design", *ICARUS, "--frames", "100000"]
        with subprocess.Popen(
            command, env=os.environ | {"TMPDIR": str(Path("tmp").resolve())}
        ) as tool:
            while tool.poll() is None and not list(Path("tmp").glob("*/sim/bench.vvp")):
                time.sleep(0.02)
            tool.terminate()
        self.assertEqual(tool.returncode, -signal.SIGTERM)
        self.assertEqual(list(Path("tmp").glob("onnx2hw*")), [])


class Buses(DesignCase):
    def check(self, *options):
        self.junction(*options)
        lint = ["verilator", "--lint-only", "-Wall", "--top-module", "network", "-f", "files.f"]
        self.execute(*lint, cwd="design/rtl")
        self.assertEqual(self.report("sim", "design", *ICARUS, "--stall", 0.4)["frames"], 3)

    def test_stream_widths(self):
        for bits in (8, 16, 128, 1024):
            with self.subTest(bits):
                self.check("--stream-bits", bits)

    def test_narrow_and_wide_codes(self):
        self.check("--bits", 5, "--stream-bits", 32)
        self.check("--bits", 12, "--stream-bits", 8)

    def test_dneuro(self):
        self.check("--bus", "dneuro", "--bits", 6)
        self.execute("ghdl", "-s", "design/rtl/network_pkg.vhd")
        self.refused(["sim", "design", "--simulator", "systemc"], "dneuro", status=2)

    def test_dneuro_with_a_very_wide_pixel(self):
        relu = helper.make_node("Relu", ["x"], ["y"])
        save([relu], [("x", TensorProto.FLOAT, (1100, 1, 2))], ["y"], {})
        np.savez("data.npz", x=self.random.normal(size=(2, 1100, 1, 2)).astype(np.float32))
        self.compile("--bus", "dneuro")
        self.call("sim", "design", "--stall", 0.3)

    def test_memory_mapped_with_loadable_weights(self):
        self.check("--bus", "memory-mapped", "--loadable-weights")


class Boundaries(DesignCase):
    """Ports that no usual network has."""

    def check(self, nodes, inputs, outputs, *simulators, constants=None, bus="axi-stream"):
        nodes = [helper.make_node(kind, [source], [result]) for kind, source, result in nodes]
        save(nodes, [(x, TensorProto.FLOAT, inputs[x]) for x in inputs], outputs, constants or {})
        samples = {x: self.random.normal(size=(3, *inputs[x])).astype(np.float32) for x in inputs}
        np.savez("data.npz", **samples)
        self.compile("--bus", bus)
        lint = ["verilator", "--lint-only", "-Wall", "--top-module", "network", "-f", "files.f"]
        self.execute(*lint, cwd="design/rtl")
        for simulator in simulators:
            for stall in (0, 0.5):
                self.call("sim", "design", *simulator, "--input", "data.npz", "--stall", stall)

    def test_a_constant_output_comes_once_per_frame(self):
        model = [("Relu", "x", "y")], {"x": (3, 8, 8)}, ["small", "y", "large"]
        constants = {"small": np.array([0.5]), "large": self.random.normal(size=(30, 4))}
        self.check(*model, (), ICARUS, SYSTEMC, constants=constants)
        for bus in ("memory-mapped", "dneuro"):
            self.check(*model, ICARUS, constants=constants, bus=bus)
        edit("design/rtl/network.v", "(in0_valid && in0_ready)", "(1'b1)")
        self.refused(["sim", "design", *ICARUS], "a frame came without an input")

    def test_inputs_that_are_outputs_unused_or_one_element(self):
        nodes = [("Sigmoid", "one", "y"), ("Identity", "y", "again")]
        inputs = {"unused": (4,), "one": (1,), "through": (3, 2, 5)}
        self.check(nodes, inputs, ["y", "through", "again"], ICARUS, SYSTEMC)

    def test_no_layer_at_all(self):
        self.check([], {"x": (3, 2, 5)}, ["x"], ICARUS)

    def test_the_most_ports(self):
        nodes = [("Identity", f"x{k}", f"y{k}") for k in range(129)]
        inputs = {f"x{k}": (1 + k % 7,) for k in range(129)}
        self.check(nodes[:128], inputs, [node[2] for node in nodes[:128]], ICARUS)
        with self.assertRaisesRegex(AssertionError, "129 outputs, and the limit is 128"):
            self.check(nodes, inputs, [node[2] for node in nodes])


class Bench(DesignCase):
    def bench(self, *plusargs):
        """The verdict of the bench on its own, as a vendor's simulator would run it."""
        files = sources("design", "rtl") + sources("design", "sim")
        self.execute("iverilog", "-g2012", "-o", "../../bench.vvp", *files, cwd="design/sim")
        return self.execute(
            "vvp", "-n", "../../bench.vvp", "+frames=4", *plusargs, cwd="design/sim"
        )

    def test_recovers_from_resets_and_bad_packets(self):
        self.junction("--stream-bits", 32)
        for plusargs in (
            "reset_at=9",
            "reset_at=150",
            "short_frame=1",
            "long_frame=0",
            "stall=62000",
        ):
            with self.subTest(plusargs):
                self.assertEqual(self.bench(f"+{plusargs}").split(), ["PASS"])

    def test_finds_a_wrong_result_and_a_wrong_tlast(self):
        self.chain("--stream-bits", 32)
        expected = Path("design/sim/output0.bin")
        good = expected.read_bytes()
        expected.write_bytes(good[:150] + bytes([good[150] ^ 1]) + good[151:])
        self.assertEqual(
            self.bench().splitlines(),
            ["FAIL: output 0, frame 1, byte 10: differs from the golden model"],
        )
        expected.write_bytes(good)
        edit("design/sim/network_harness.v", ".m_axis_tlast(out_last[0])", ".m_axis_tlast()")
        self.assertIn("TLAST is wrong", self.bench())

    def test_a_damaged_blob_is_refused(self):
        self.chain("--loadable-weights")
        self.assertEqual(self.bench("+reset_at=40").split(), ["PASS"])
        blob = Path("design/driver/network_weights.bin")
        good = blob.read_bytes()
        for place in (0, len(good) // 2, len(good) - 1):
            blob.write_bytes(good[:place] + bytes([good[place] ^ 4]) + good[place + 1 :])
            self.assertIn("refused the weight blob", self.bench())

    def test_the_bench_is_verilog_2001(self):
        self.chain()
        top = [Path("design/rtl/network.v").resolve(), *sources("design", "sim")]
        self.execute("iverilog", "-g2001", "-i", "-DNETLIST", "-t", "null", *top, cwd="design/sim")

    def test_two_designs_share_a_simulation(self):
        self.chain("--name", "left", folder="both")
        self.junction("--name", "right", folder="other")
        for file in Path("other/rtl").glob("right*"):
            self.assertFalse(Path("both/rtl", file.name).exists())
            shutil.copy(file, "both/rtl")
        for file in Path("other/sim").glob("*.bin"):
            shutil.copy(file, f"both/sim/r{file.name}")
        edit("other/sim/right_tb_source.v", '"input%0d', '"rinput%0d')
        edit("other/sim/right_tb_sink.v", '"output%0d', '"routput%0d')
        # Neither bench may end the other; time does that.
        for bench in ("both/sim/left_tb.v", "other/sim/right_tb.v"):
            edit(bench, '"PASS");', '"PASS"); forever @(negedge resetn);')
        Path("end.v").write_text("module stop; initial #60000 $finish; endmodule\n")
        files = [f for d in ("both", "other") for part in ("rtl", "sim") for f in sources(d, part)]
        self.execute(
            "iverilog", "-g2012", "-Iboth/sim", "-Iother/sim", "-o", "two.vvp", "end.v", *files
        )
        self.assertEqual(
            self.execute("vvp", "-n", "../../two.vvp", cwd="both/sim").split(), ["PASS"] * 2
        )


if __name__ == "__main__":
    unittest.main()
