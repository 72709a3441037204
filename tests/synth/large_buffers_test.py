"""Buffers that are too large for block RAM go into UltraRAM and SPRAM."""

import unittest

import numpy as np
from harness import ToolCase, save_model
from onnx import helper

ULTRARAM_BYTES = 4096 * 72 // 8


class LargeBuffers(ToolCase):
    def frame_buffer(self, shape):
        """The arguments for a model whose input has to wait, whole, for its own average."""
        nodes = [
            helper.make_node("GlobalAveragePool", ["x"], ["mean"]),
            helper.make_node("Add", ["x", "mean"], ["y"]),
        ]
        np.save("samples.npy", self.random.normal(size=(1, *shape)).astype(np.float32))
        model = save_model("wait.onnx", shape, nodes)
        return [model, "--calib", "samples.npy", "--bits", 8, "--target", "dneuro", "-o", "design"]

    def test_a_mebibyte_goes_into_ultraram(self):
        compiled = self.report(*self.frame_buffer((4, 512, 512)), "--device", "xck26", "--dsps", 4)
        simulated = self.report("sim", "design", "--input", "samples.npy", "--frames", 1)
        self.assertEqual(simulated["mismatches"], 0)
        found = self.report("synth", "design")
        self.assertTrue(found["fits"])
        self.assertGreaterEqual(found["large_ram_blocks"] * ULTRARAM_BYTES, 2**20)
        self.assertLessEqual(found["large_ram_blocks"], compiled["large_ram_blocks"])
        self.assertLess(compiled["large_ram_blocks"], 1.2 * found["large_ram_blocks"])

    def test_a_fifo_goes_into_spram(self):
        compiled = self.report(*self.frame_buffer((2, 128, 160)), "--device", "ice40up5k")
        self.assertGreater(compiled["large_ram_blocks"], 0)
        found = self.report("synth", "design", "--no-route")
        self.assertTrue(found["fits"])
        self.assertEqual(found["large_ram_blocks"], compiled["large_ram_blocks"])

    def test_the_default_device_gets_no_large_ram(self):
        self.assertEqual(self.report(*self.frame_buffer((16, 128, 128)))["large_ram_blocks"], 0)

    def test_a_buffer_beyond_all_memory_is_refused(self):
        arguments = [*self.frame_buffer((4, 256, 256)), "--device", "ice40up5k"]
        self.refused(arguments, "large RAM blocks short")


unittest.main()
