"""Runs the benches of this folder on designs in Icarus Verilog."""

import unittest

import numpy as np
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from designs import DesignCase, conv, save, sources
from onnx import TensorProto


class IndependentBusModel(DesignCase):
    def run_bench(self, module, test_count):
        runner = get_runner("icarus")
        runner.build(
            sources=sources("design", "rtl"), hdl_toplevel="network", timescale=("1ns", "1ps")
        )
        results = runner.test(
            test_module=module, hdl_toplevel="network", test_dir="design/rtl", seed=1
        )
        self.assertEqual(get_results(results), (test_count, 0))

    def test_streams_and_registers(self):
        self.chain("--stream-bits", 32)
        self.run_bench("axi_bench", 6)

    def test_loading(self):
        """The first row of results of each layer needs only padding, so both run without input."""
        nodes = [
            conv("x", "w1", "first", pads=[2, 0, 0, 0]),
            conv("first", "w2", "y", pads=[1, 0, 0, 0]),
        ]
        weights = {
            "w1": self.random.normal(size=(4, 3, 2, 2)),
            "w2": self.random.normal(size=(2, 4, 1, 1)),
        }
        save(nodes, [("x", TensorProto.FLOAT, (3, 2, 6))], ["y"], weights)
        np.savez("data.npz", x=self.random.normal(size=(5, 3, 2, 6)).astype(np.float32))
        self.compile("--loadable-weights", "--dsps", 2)
        self.run_bench("loading_bench", 5)

    def test_clearing_the_state(self):
        self.accumulator()
        self.run_bench("state_bench", 2)


if __name__ == "__main__":
    unittest.main()
