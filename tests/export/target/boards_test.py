"""--board, board files, and the boards in `devices` and `explore`."""

import json
import re
import unittest
from pathlib import Path

from designs import DesignCase
from harness import ROOT, convolution


class BuiltIn(DesignCase):
    def test_each_is_as_the_docs_say(self):
        boards = {board["name"]: board for board in self.report("devices")["boards"]}
        table = (ROOT / "docs/boards.md").read_text().split("###")[0]
        documented = set()
        for row in re.findall(r"^\| (`.*) \|$", table, re.MULTILINE):
            names, *cells = (cell.strip().replace(",", "") for cell in row.split("|"))
            for name in re.findall("`(.*?)`", names):
                documented.add(name)
                board = boards[name]
                self.assertEqual(cells[:2], [board["device"]["name"], f"{board['clock_mhz']:g}"])
                if dram := board.get("dram"):
                    ports = f"{dram['ports']} of {dram['port_bits']} bits"
                    figures = [dram[k] for k in ("bytes_per_cycle", "up_to_mhz", "latency_cycles")]
                    self.assertEqual(cells[2], ports + " AXI3" * dram["is_axi3"])
                    self.assertEqual(list(map(float, cells[3:])), [*figures, dram["bytes"] >> 20])
                else:
                    self.assertEqual(cells[2], "none")
        self.assertEqual(documented, set(boards))
        self.assertRegex(self.call("devices").stdout, r"kv260 +xck26 +250 .* 3 of 128 bits")

    def test_each_survives_as_a_file(self):
        for board in self.report("devices")["boards"]:
            Path("board.json").write_text(json.dumps(board), encoding="utf-8-sig")
            self.assertEqual(self.report("devices", "--board", "board.json"), board)

    def test_compile(self):
        summary = self.chain("--board", "zedboard")
        self.assertEqual((summary["board"], summary["clock_mhz"]), ("zedboard", 125))
        self.assertEqual(summary["dsp_budget"], 8)
        self.assertIn("xc7z020clg484-1", Path("design/syn/design.tcl").read_text())
        self.assertEqual(self.compile("--board", "zedboard", "--clock", 80)["clock_mhz"], 80)

    def test_wrong_usage(self):
        both = ["--board", "kv260", "--device", "xck26"]
        self.refused(["model.onnx", *both], "leave out --device", status=2)
        self.refused(["devices", *both], "leave out --device", status=2)
        self.refused(["devices", "--board", "kv-260"], "kv260, kr260", status=2)
        self.refused(["devices", "--board", "xck26"], "--device", status=2)
        self.refused(["devices", "--device", "kv260"], "--board", status=2)

    def test_explore_agrees_with_compile(self):
        job = [convolution((3, 6, 6), 8), "--bits", 8, "--dsps", 16]
        rows = {row["name"]: row for row in self.report("explore", *job)["boards"]}
        self.assertEqual(len(rows), 12)
        for name in ("pynq-z2", "kr260"):
            compiled = self.report(*job, "--board", name)
            for key in ("clock_mhz", "cycles_per_frame", "luts"):
                self.assertEqual(rows[name][key], compiled[key])


class Files(DesignCase):
    def save(self, dram=None, **changes):
        board = self.report("devices", "--board", "pynq-z2") | changes
        board["dram"] |= dram or {}
        Path("board.json").write_text(json.dumps(board))
        return ["devices", "--board", "board.json"]

    def test_a_name_and_a_part_are_enough(self):
        Path("board.json").write_text('{"name": "mine", "device": "lfe5u-45f"}')
        board = self.report("devices", "--board", "board.json")
        self.assertEqual((board["clock_mhz"], board["device"]["dsps"]), (140, 72))
        self.assertNotIn("dram", board)

    def test_the_design_keeps_out_of_what_is_reserved(self):
        self.save(reserved={"dsps": 217})
        self.assertLessEqual(self.chain("--board", "board.json")["dsps"], 3)

    def test_faulty_files_name_the_cause(self):
        part = self.report("devices", "--device", "xc7z020")
        for changes, words in [
            ({"name": "a]; exit"}, "only letters"),
            ({"device": "xc9"}, '"device" must be the name of a part'),
            ({"device": part | {"family": "virtex"}}, 'in "device": "family" must be'),
            ({"device": "ice40up5k", "reserved": {}}, 'remove "dram"'),
            ({"clock_mhz": "125"}, '"clock_mhz" must be a number'),
            ({"clock_mhz": 0}, '"clock_mhz" must lie between'),
            ({"clock": 125}, "clock"),
            ({"reserved": {"luts": 60000}}, '"luts" must lie between 0 and 53200'),
            ({"reserved": 5000}, '"reserved" must be an object'),
            ({"dram": {"ports": 4}}, '"ports" must lie between 1 and 3'),
            ({"dram": {"ports": 1.5}}, "whole number"),
            ({"dram": {"port_bits": 8}}, "32, 64 or 128"),
            ({"dram": {"is_axi3": "yes"}}, "true or false"),
            ({"dram": {"bytes": 2**32}}, '"bytes" must lie between'),
            ({"dram": {"latency": 40}}, "latency"),
        ]:
            with self.subTest(changes):
                self.refused(self.save(**changes), "board.json", words)
        Path("part.json").write_text(json.dumps(part))
        self.refused(["devices", "--board", "part.json"], "not a board file")


if __name__ == "__main__":
    unittest.main()
