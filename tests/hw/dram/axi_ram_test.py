"""Runs axi_ram_bench.py on o2h_engine in Icarus Verilog."""

import unittest
from pathlib import Path

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from harness import ROOT, ToolCase

HERE = Path(__file__).resolve().parent
TEMPLATES = ROOT / "hw"


class IndependentMemoryModel(ToolCase):
    def test_frames_resets_and_errors(self):
        runner = get_runner("icarus")
        runner.build(
            sources=[HERE / "engine_pins.sv", *sorted(TEMPLATES.rglob("*.sv"))],
            includes=[TEMPLATES / "parameters"],
            hdl_toplevel="engine_pins",
            timescale=("1ns", "1ps"),
        )
        results = runner.test(test_module="axi_ram_bench", hdl_toplevel="engine_pins", seed=1)
        self.assertEqual(get_results(results), (4, 0))


if __name__ == "__main__":
    unittest.main()
