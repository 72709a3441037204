"""Runs axi_bench.py on a design in Icarus Verilog."""

import unittest

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from designs import DesignCase, sources


class IndependentBusModel(DesignCase):
    def test_streams_and_registers(self):
        self.chain("--stream-bits", 32)
        runner = get_runner("icarus")
        runner.build(
            sources=sources("design", "rtl"), hdl_toplevel="network", timescale=("1ns", "1ps")
        )
        results = runner.test(
            test_module="axi_bench", hdl_toplevel="network", test_dir="design/rtl", seed=1
        )
        self.assertEqual(get_results(results), (6, 0))


if __name__ == "__main__":
    unittest.main()
