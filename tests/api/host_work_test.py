"""A final DepthToSpace is built in hardware if it can be, and what the driver reorders is named."""

import itertools
import unittest
from pathlib import Path

import numpy as np
from network import Network
from network_case import NetworkCase
from tool import snr_db


def depth_to_space(network, x, block, mode):
    samples, _, height, width = x.value.shape
    if mode == "DCR":
        y = x.value.reshape(samples, block, block, -1, height, width).transpose(0, 3, 4, 1, 5, 2)
    else:
        y = x.value.reshape(samples, -1, block, block, height, width).transpose(0, 1, 4, 2, 5, 3)
    y = y.reshape(samples, -1, height * block, width * block)
    return network.add("DepthToSpace", [x], y, blocksize=block, mode=mode)


def spelt_out(network, x, block, order):
    """A PixelShuffle as Reshape and Transpose, with the image's channels first or last."""
    depth, height, width = x.value.shape[1:]
    channels = depth // block**2
    x = network.reshape(x, channels, block, block, height, width)
    if order == "first":
        x = network.transpose(x, 0, 1, 4, 2, 5, 3)
        return network.reshape(x, channels, height * block, width * block)
    x = network.transpose(x, 0, 4, 2, 5, 3, 1)
    return network.reshape(x, height * block, width * block, channels)


class HostWork(NetworkCase):
    def upscaler(self, finish=depth_to_space, form="CRD", block=2, channels=3, size=(4, 5)):
        self.network = network = Network()
        planes = network.conv(network.input(1, *size), channels * block**2)
        self.image = finish(network, planes, block, form)
        network.save(self.model, self.image)

    def compile(self, *options):
        data = self.tool.save(self.network.inputs)
        return self.report(self.model, "--calib", data, "--bits", 8, "-o", "design", *options)

    def work(self, plan):
        return [(entry["side"], entry["work"]) for entry in plan["host_work"]]

    def assert_gives_the_image(self):
        """Returns the design's results."""
        actual = self.outputs("design", self.network.inputs)
        self.assertGreater(snr_db(self.image.value, actual), 30)
        return actual

    def assert_bus_carries(self, images):
        """The images have their channels last. A channel's codes must be an affine map of it."""
        codes = np.frombuffer(Path("design/sim/output0.bin").read_bytes(), np.uint16)
        codes = codes.reshape(-1, *images.shape[1:])
        for c in range(images.shape[-1]):
            values = images[: len(codes), ..., c].ravel()
            self.assertGreater(np.corrcoef(values, codes[..., c].ravel())[0, 1], 1 - 1e-9)

    def test_every_spelling_leaves_the_design_in_rows(self):
        spellings = [(depth_to_space, mode) for mode in ("DCR", "CRD")]
        spellings += [(spelt_out, order) for order in ("first", "last")]
        for (finish, form), (block, channels) in itertools.product(spellings, [(2, 3), (3, 1)]):
            with self.subTest(form=form, block=block):
                self.upscaler(finish, form, block, channels)
                plan = self.compile()
                has_planes = channels > 1 and form != "last"
                self.assertEqual(self.work(plan), [("output", "channels to planes")] * has_planes)
                images = self.assert_gives_the_image()
                self.assert_bus_carries(images if form == "last" else np.moveaxis(images, 1, -1))

    def test_it_keeps_up_with_the_widest_port(self):
        for block, channels in ((2, 3), (3, 1)):
            self.upscaler(block=block, channels=channels)
            plan = self.compile("--stream-bits", 256, "--dsps", 24)
            self.assertIn("gather", [layer["template"] for layer in plan["layers"]])
            self.assertLessEqual(plan["cycles_per_frame"], 4 * 5)
            simulate = ["sim", "design", "--frames", 6, "--simulator", "icarus"]
            self.assertEqual(self.report(*simulate)["cycles_per_frame"], plan["cycles_per_frame"])
            self.report(*simulate, "--stall", 0.5)

    def test_it_stays_in_the_driver_if_it_would_not_fit_or_be_slower(self):
        self.upscaler(size=(4, 200))
        self.compile()
        in_hardware = self.assert_gives_the_image()
        for options in (("--memory", "2K"), ("--bus", "dneuro", "--output-bits", 16)):
            plan = self.compile(*options)
            self.assertEqual(self.work(plan), [("output", "depth to space")])
            self.assertEqual([layer["template"] for layer in plan["layers"]], ["conv"])
            np.testing.assert_array_equal(self.assert_gives_the_image(), in_hardware)

    def test_transposes_are_named_with_their_cost(self):
        self.network = network = Network()
        y = network.transpose(network.conv(network.input(2, 50, 100), 4), 0, 1, 3, 2)
        network.save(self.model, y)
        plan = self.compile()
        self.assertEqual(
            self.work(plan), [("input", "planes to channels"), ("output", "transpose")]
        )
        self.assertEqual([entry["values"] for entry in plan["host_work"]], [10000, 20000])
        printed = self.call(self.model, "-o", "design").stdout
        self.assertIn(f"{y.name}: transpose in the driver, an estimated 0.080 ms", printed)


unittest.main()
