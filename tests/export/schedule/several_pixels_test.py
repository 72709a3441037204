"""Designs that take less than a cycle for each pixel: exact, and as fast as predicted."""

import unittest

import numpy as np
from network import Network
from network_case import NetworkCase

PIXELS = 7 * 11  # of each test's image, so that last beats are short


class SeveralPixels(NetworkCase):
    def check(self, network, outputs, templates, *limits):
        """Each of the templates must take several pixels a cycle."""
        network.save(self.model, *outputs)
        options = ["--calib", self.tool.save(network.inputs), "--bits", 8, "--dsps", 400]
        plan = self.report(self.model, *options, *limits, "-o", "design")
        self.assertLess(plan["cycles_per_frame"], PIXELS)
        wide = {x["template"] for x in plan["layers"] if x["parallelism"].endswith(" px")}
        self.assertLessEqual(set(templates), wide)
        simulate = ["sim", "design", "--frames", 6, "--simulator", "icarus"]
        measured = self.report(*simulate)
        self.assertEqual(measured["cycles_per_frame"], plan["cycles_per_frame"])
        self.assertAlmostEqual(plan["latency_cycles"] / measured["latency_cycles"], 1, delta=0.1)
        self.report(*simulate, "--stall", 0.5)

    def test_pointwise_units(self):
        network = Network()
        x = network.input(3, 7, 11)
        gains, mask = network.weights(3, 1, 1), network.weights(3, 7, 11)
        scaled = network.add("Mul", [x, gains], x.value * gains)
        curved = network.add("Tanh", [x], np.tanh(x.value))
        masked = network.add("Mul", [curved, mask], curved.value * mask)
        y = network.add("Concat", [scaled, masked], 0, axis=1)
        self.check(network, [y], ["affine", "lookup", "elementwise", "constant", "wiring"])

    def test_a_filter_with_a_residual(self):
        network = Network()
        x = network.input(1, 7, 11)
        noise = network.conv(x, 1, (3, 3), pads=[1, 1, 1, 1])
        y = network.add("Add", [network.add("Relu", [noise], 0), x], 0)
        self.check(network, [y], ["conv", "elementwise"], "--fps", 6e6, "--clock", 200)

    def test_softmax(self):
        network = Network()
        y = network.add("Softmax", [network.input(7, 11, 5)], 0, axis=3)
        self.check(network, [y], ["softmax"])

    def test_argmax(self):
        network = Network()
        self.check(
            network, [network.add("ArgMax", [network.input(3, 7, 11)], 0, axis=1)], ["argmax"]
        )

    def test_pads_slices_and_resizing(self):
        network = Network()
        x = network.input(7, 11, 2)
        padded = network.add("Pad", [x, [0, 1, 1, 0, 0, 0, 2, 1], 0.5], 0)
        flipped = network.add("Slice", [x, [-1, -1], [-100, -100], [1, 2], [-3, -2]], 0)
        doubled = network.add("Resize", [flipped, None, [1.0, 1.0, 2.0, 1.0]], 0)
        self.check(network, [padded, doubled], ["gather"])

    def test_a_frame_rate_that_one_pixel_a_cycle_reaches_takes_no_more(self):
        network = Network()
        network.save(self.model, network.add("Tanh", [network.input(1, 10, 10)], 0))
        options = ["--calib", self.tool.save(network.inputs), "--clock", 100, "-o", "design"]
        for fps, parallelism in ((1_000_000, "1 ch"), (1_000_001, "2 px")):
            plan = self.report(self.model, *options, "--fps", fps)
            self.assertEqual([x["parallelism"] for x in plan["layers"]], [parallelism])


unittest.main()
