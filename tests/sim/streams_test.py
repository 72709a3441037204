"""Streams through a design with state."""

import re
import unittest
from pathlib import Path

import numpy as np
from designs import ICARUS, SYSTEMC, DesignCase, edit, sources


class Stream(DesignCase):
    def test_the_state_goes_on_where_the_samples_start_over(self):
        self.accumulator()
        with np.load("data.npz") as data:
            np.savez("two.npz", a=data["a"][:2], b=data["b"][:2])
        golden = self.outputs("design", "data.npz")
        stream = ("--frames", 7, "--stall", 0.4, *ICARUS)
        rtl = self.outputs("design", "two.npz", *stream, command="sim")
        np.testing.assert_array_equal(rtl, golden[:7])
        self.assertFalse(np.array_equal(rtl[0], rtl[2]))
        refusal = self.report("sim", "design", "--shard", "2/2", status=2)
        self.assertIn("one stream", refusal["error"])

    def test_a_fault_in_a_later_frame_names_its_layer(self):
        self.accumulator()
        feedback = next(Path("design/rtl").glob("*_feedback.sv"))
        edit(feedback, "BITS'(in_data_i[POSITION", "~BITS'(in_data_i[POSITION")
        result = self.report("sim", "design", *ICARUS, status=1)
        self.assertRegex(result["error"], re.compile(r"frame 1, element 0 .* from u\d+_feedback"))

    def test_the_bench_starts_over_after_a_reset(self):
        self.accumulator()
        files = [*sources("design", "rtl"), *sources("design", "sim")]
        self.execute("iverilog", "-g2012", "-o", "bench.vvp", *files, cwd="design/sim")
        for image in Path("design/rtl").glob("*.mem"):
            Path("design/sim", image.name).write_bytes(image.read_bytes())
        self.assertIn("PASS", self.execute("vvp", "bench.vvp", "+reset_at=150", cwd="design/sim"))
        self.assertIn("FAIL", self.execute("vvp", "bench.vvp", "+frames=99", cwd="design/sim"))

    def test_the_driver_clears_the_state(self):
        self.accumulator()
        self.assertTrue(self.report("sim", "design", *SYSTEMC, "--stall", 0.3)["passed"])


if __name__ == "__main__":
    unittest.main()
