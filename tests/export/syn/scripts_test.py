"""syn/. The vendors' tools are not here, so their scripts run in plain Tcl against a recorder."""

import json
import re
import unittest
from pathlib import Path

from designs import DesignCase, edit, sources
from harness import ToolCase, dense_layers
from recorder import record


class Recorder(ToolCase):
    def test_it_refuses_what_the_manual_does_not_have(self):
        for vendor, command, complaint in [
            ("vivado", "synthesize_design", "no command"),
            ("vivado", "project_close", "no command"),
            ("vivado", "write_bitstream -bin a.bit", "no option -bin"),
            ("vivado", "synth_design -top", "needs a value"),
            ("vivado", "synth_design -top -mode default", "needs a value"),
            ("vivado", "synth_design -mode ooc", "cannot be ooc"),
            ("vivado", "create_clock -name clk", "needs -period"),
            ("vivado", "open_run", "0 arguments"),
            ("quartus", "project_new my design", "2 arguments"),
            ("quartus", "set_global_assignment -name A -to b", "no option -to"),
        ]:
            with self.subTest(command), self.assertRaisesRegex(AssertionError, complaint):
                Path("wrong.tcl").write_text(command)
                record(vendor, "wrong.tcl")


class Scripts(DesignCase):
    def record(self, script, *arguments, **settings):
        vendor = "quartus" if script == "quartus.tcl" else "vivado"
        return record(vendor, f"my design/syn/{script}", *arguments, **settings)

    def test_vendor_scripts_name_real_files_and_ports(self):
        for device, address in (("xc7z020", "0x40020000"), ("xck26", "0xA0020000")):
            self.junction("--device", device, folder="my design")
            files = sources("my design", "rtl")
            images = [image.resolve() for image in Path("my design/rtl").glob("*.mem")]
            for script, wanted in (("vivado_ooc.tcl", files + images), ("quartus.tcl", files)):
                named = re.findall(r"/[^|{}\n]*/rtl/[\w.]+", self.record(script))
                self.assertCountEqual([Path(name).resolve() for name in named], wanted)

            commands = self.record("vivado_zynq.tcl", "board")
            top = Path("my design/rtl/network.v").read_text()
            pins = set(re.findall(r"\|core/(\w+)", commands))
            self.assertLessEqual({"s_axis1", "m_axis1", "s_axi", "irq"}, pins)
            for pin in pins:
                self.assertRegex(top, rf"put wire {pin}(_|,|\n)")
            self.assertIn(f"-offset|{address}", commands)
            tree = self.execute("dtc", "-q", "-@", "-O", "dts", "my design/syn/overlay.dts")
            self.assertIn(f"network_dma1@{address[2:].lower()}", tree)

    def test_masters_get_separate_ports_of_the_memory_controller(self):
        for board, suffix, bits, controller_port in [
            ("kv260", "_FPD", 128, {"0": 3, "1": 4, "2": 4, "3": 5}),
            ("pynq-z2", "", 64, {"0": 3, "1": 3, "2": 2, "3": 2}),
        ]:
            dense_layers(64, 64, 8)
            options = ["--board", board, "--dram", "on", "--bits", 8, "-o", "my design"]
            self.call("dense.onnx", *options)
            top = Path("my design/rtl/network.v").read_text()
            masters = re.findall(r"output wire (m_axi\d)_awvalid", top)
            self.assertGreater(len(masters), 1)
            self.assertIn(":".join(masters) + ", ASSOCIATED_RESET", top)
            self.assertIn("PROTOCOL AXI4" if suffix else "PROTOCOL AXI3", top)

            commands = self.record("vivado_zynq.tcl", "board")
            joined = rf"intf_pins\|(\S+)\nget_bd_intf_pins\|ps/S_AXI_HP(\d){suffix}\n"
            ports = dict(re.findall(joined, commands))
            self.assertEqual(list(ports), [*(f"core/{m}" for m in masters), "memory/M00_AXI"])
            self.assertEqual(len(set(ports.values())), len(ports))
            separate = {controller_port[ports[f"core/{master}"]] for master in masters}
            self.assertEqual(len(separate), len(masters))

            overlay = Path("my design/syn/overlay.dts").read_text()
            for master, port in ports.items():
                space = master if master.startswith("core") else "dma0/Data_S2MM"
                self.assertRegex(commands, rf"spaces\|{space}\n.*segs\|ps/\w+/HP{port}_DDR_\*")
                setting = f"PSU__SAXIGP{int(port) + 2}_" if suffix else f"PCW_S_AXI_HP{port}"
                self.assertIn(f"CONFIG.{setting}_DATA_WIDTH|{bits}|", commands)
                if suffix:
                    self.assertIn(f"<{4 + 2 * int(port)} 0>, <{5 + 2 * int(port)} 0>", overlay)
            self.execute("dtc", "-q", "-@", "-O", "dts", "my design/syn/overlay.dts")

        edit("my design/syn/design.tcl", "dram_is_axi3 1", "dram_is_axi3 0")
        self.assertIn("board file", self.record("vivado_zynq.tcl", "board", status=1))

    def test_other_buses(self):
        self.chain("--bus", "memory-mapped", "--device", "xc7z020", folder="my design")
        commands = self.record("vivado_zynq.tcl", "board")
        self.assertIn("core/s_axi", commands)
        self.assertNotIn("axi_dma", commands)
        self.chain("--bus", "dneuro", folder="my design")
        self.assertIn("another --bus", self.record("vivado_zynq.tcl", "board", status=1))

    def test_vivado_fails_a_design_that_misses_its_figures(self):
        dsps = self.chain("--clock", 125, folder="my design")["dsps"]
        self.assertIn("create_clock|-period|8|", self.record("clock.sdc"))
        for command in (["vivado_ooc.tcl"], ["vivado_zynq.tcl", "board"]):
            self.record(*command, answers=f"get_cells {{{'cell ' * dsps}}}")
            for answers, complaint in [
                ("get_property -0.1", "timing is not met"),
                ("get_property {}", "timing is not met"),
                (f"get_cells {{{'cell ' * (dsps + 1)}}}", f"uses {dsps + 1} DSPs"),
            ]:
                self.assertIn(complaint, self.record(*command, answers=answers, status=1))

    def test_open_flow_routes(self):
        self.chain("--device", "ice40up5k", "--dsps", 2, "--clock", 10, folder="my design")
        self.execute("make", "route", cwd="my design/syn")
        self.assertIn("SB_MAC16", Path("my design/syn/build/cells.txt").read_text())
        self.assertIn("PASS at 10.00 MHz", Path("my design/syn/build/nextpnr.log").read_text())

    def test_open_flow_uses_the_registers_of_ecp5_multipliers(self):
        dsps = self.chain("--device", "lfe5u-25f", "--dsps", 2)["dsps"]
        self.execute("make", cwd="design/syn")
        netlist = json.loads(Path("design/syn/build/network_pins.json").read_text())
        cells = netlist["modules"]["network_pins"]["cells"].values()
        multipliers = [cell["parameters"] for cell in cells if cell["type"] == "MULT18X18D"]
        self.assertEqual([each["REG_OUTPUT_CLK"] for each in multipliers], ["CLK0"] * dsps)


if __name__ == "__main__":
    unittest.main()
