"""Usage, terminal manners and explore."""

import os
import pty
import re
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import FASHION, ROOT, TOOL, ToolCase


class Usage(ToolCase):
    def test_mistakes_exit_with_two(self):
        for arguments, words in [
            (["m.onnx", "--dsp", 4], "--dsps?"),
            (["m.onnx", "--calibration=x"], "--calib?"),
            (["m.onnx", "--bits", 17], "from 2 to 16"),
            (["m.onnx", "--bits"], "--bits"),
            (["m.onnx", "--calib", "--json"], "needs a value"),
            (["m.onnx", "--target", "cpp"], "dneuro"),
            (["m.onnx", "--input-range", "1:-1"], "LO below HI"),
            (["m.onnx", "n.onnx"], "n.onnx"),
            (["rnu", "m.onnx"], "'run'?"),
            (["run", "m.onnx"], "--input"),
            (["run", "m.onnx", "--calib", "x.npy"], "has no option '--calib'"),
            (["m.onnx", "--calib", "a.npy", "--calib", "b.npy"], "given twice"),
            (["m.onnx", "--colours", "0xff0000"], "--output-stage rgb"),
            (["run", "m.onnx", "--input", "x.npy", "--threshold", 1], "--output-stage"),
            (["explore", "m.onnx", "--plot", "rates.png"], ".svg"),
            (["m.onnx", "--bus", "memory-mapped", "--stream-bits", 64], "32 bits wide"),
            (["m.onnx", "--bus", "dneuro", "--stream-bits", 32], "as wide as a pixel"),
            (["explore", "m.onnx", "--bus", "dneuro", "--loadable-weights"], "another bus"),
            ([], "Usage"),
        ]:
            with self.subTest(arguments):
                self.refused(arguments, words, status=2)

    def test_help_as_a_word(self):
        self.assertEqual(self.call("help").stdout, self.call("--help").stdout)
        self.assertEqual(self.call("help", "run").stdout, self.call("run", "--help").stdout)

    def test_failure_is_json_too(self):
        self.assertIn("absent.onnx", self.report("absent.onnx", status=1)["error"])

    def test_every_option_is_in_the_manual_and_the_docs(self):
        manual = self.call("manual").stdout.replace("\\-", "-")
        docs = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        commands = re.findall(r"^  (\w+)  ", self.call("--help").stdout, re.M)
        self.assertIn("sim", commands)
        for command in commands:
            text = self.call(command, "--help").stdout
            self.assertRegex(text, r"Examples:\n.*onnx2hw")
            for option in re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M):
                self.assertIn(option, manual)
                self.assertTrue(option in docs, f"no page mentions {option}")

    def test_completion(self):
        Path("completion").write_text(self.call("completion").stdout)
        for words, expected in [
            ("m.onnx --ds", "--dsps"),
            ("m.onnx --bus d", "dneuro"),
            ("ru", "run"),
        ]:
            line = ["onnx2hw", *words.split()]
            script = (
                f"source completion; COMP_WORDS=({' '.join(line)}); COMP_CWORD={len(line) - 1};"
            )
            script += f'_onnx2hw onnx2hw {line[-1]} {line[-2]}; echo "${{COMPREPLY[*]}}"'
            self.assertEqual(
                subprocess.check_output(["bash", "-c", script], text=True).strip(), expected
            )

    def test_colour_on_a_terminal_only(self):
        def on_terminal(no_color):
            ours, theirs = pty.openpty()
            environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
            subprocess.run([TOOL, "absent.onnx"], stderr=theirs, env=environment)
            text = os.read(ours, 4096)
            os.close(ours)
            os.close(theirs)
            return text

        self.assertIn(b"\033[", on_terminal(""))
        self.assertNotIn(b"\033", on_terminal("1"))
        self.assertNotIn("\033", self.call("absent\033[2J.onnx", status=1).stderr)


class Explore(ToolCase):
    def test_agrees_with_compile(self):
        job = [FASHION / "model.onnx", "--calib", FASHION / "calib.npy", "--bits", 8, "--dsps", 32]
        result = self.report("explore", *job, "--plot", "plot.svg")
        cycles = [point["cycles_per_frame"] for point in result["budgets"] if not point["lut_macs"]]
        self.assertEqual(cycles, sorted(cycles, reverse=True))
        self.assertEqual(cycles[-1], self.report(*job)["cycles_per_frame"])
        zynq = next(device for device in result["devices"] if device["name"] == "xc7z020")
        self.assertEqual(zynq["fps"], self.report(*job, "--device", "xc7z020")["fps"])
        fixed = self.report("explore", *job, "--clock", 100)
        self.assertEqual({device["clock_mhz"] for device in fixed["devices"]}, {100})
        self.assertIn("xc7z020", ElementTree.parse("plot.svg").getroot().itertext())


unittest.main()
