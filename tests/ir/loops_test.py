"""Loops in fixed point: the golden model against NumPy, and the emulator against both."""

import unittest

import numpy as np
from network import Network
from network_case import NetworkCase
from recurrence import add_layer, new_layer, random_stack, run_layer, streaming_lstm
from tool import run_program, snr_db

SMALL = ["--dsps", "64"]  # the hardware is not looked at here


class Loops(NetworkCase):
    def assert_emulator_agrees(self, design):
        sources = sorted((design / "golden").glob("*.c"))
        run_program("cc", "-O0", *sources, "-o", "emulator")
        printed = run_program("./emulator", "--samples", design / "sim").stdout
        self.assertIn("16 samples, 0 differ", printed)

    def test_random_layers(self):
        for seed in range(12):
            with self.subTest(seed):
                net = Network(seed, opset=14)
                outputs = random_stack(net, 64)
                options, least_db = [([], 25), (["--bits", "16"], 50)][seed % 2]
                design = self.tool.compile(
                    net.save(self.model, *outputs), net.inputs, *SMALL, *options
                )
                results = self.tool.outputs("run", design, net.inputs)
                for output in outputs:
                    self.assertGreater(snr_db(output.value, results[output.name]), least_db)

    def test_the_emulator_runs_steps_within_frames(self):
        net = Network(opset=14)
        options = streaming_lstm(net, new_layer(net, "LSTM", 3, 4), 3, self.model)
        frames = {"input0": net.weights(40, 3, 3)}
        self.assert_emulator_agrees(self.tool.compile(self.model, frames, *SMALL, *options))

    def slow_layer(self, net, kind):
        """It keeps 99.9% of its memory in each step, and takes in a thousandth or so."""
        layer = new_layer(net, kind, 2, 4, layout=1)
        layer.weights[:, :-4] *= 0.3
        if kind == "LSTM":
            layer.biases[:, :4] -= 6
            layer.biases[:, 8:12] += 7
        else:
            layer.biases[:, :4] += 7
        return layer

    def drifting(self, net, count, steps):
        """Noise around a level that changes every 1,000 steps."""
        levels = net.weights(count, steps // 1000, 2).repeat(1000, 1)
        return levels + net.weights(count, steps, 2)

    def test_memory_does_not_drift_over_steps(self):
        for kind in ("LSTM", "GRU"):
            with self.subTest(kind):
                net = Network(opset=14)
                layer = self.slow_layer(net, kind)
                hidden = add_layer(net, layer, net.input(value=self.drifting(net, 8, 4000)))[0]
                design = self.tool.compile(
                    net.save(self.model, hidden), net.inputs, *SMALL, "--bits", "8"
                )
                x = self.drifting(net, 2, 4000)
                results = self.outputs(design, {"x": x})
                self.assertGreater(
                    snr_db(run_layer(layer, x)[0][:, -1000:], results[:, -1000:]), 25
                )

    def test_memory_does_not_drift_over_frames(self):
        net = Network(opset=14)
        layer = self.slow_layer(net, "LSTM")
        options = streaming_lstm(net, layer, 1, self.model)
        calibration = {"x": self.drifting(net, 1, 6000).reshape(-1, 1, 2)}
        design = self.tool.compile(self.model, calibration, *SMALL, *options, "--bits", "8")
        x = self.drifting(net, 1, 20000)
        results = self.outputs(design, {"x": x.reshape(-1, 1, 2)})
        self.assertGreater(snr_db(run_layer(layer, x)[0][0, -5000:], results[-5000:, 0]), 25)

    def test_repeated_frames_count_in_calibration(self):
        """The sum is largest at the end of a long run of equal frames."""
        net = Network()
        x, before = net.input(3), net.input(3)
        after = net.add("Add", [x, net.add("Mul", [before, 0.99], 0)], 0)
        net.save(self.model, net.add("Neg", [after], 0), after)
        frames = {
            "x": np.concatenate([net.weights(20, 3, gain=0.1), np.ones((200, 3), np.float32)])
        }
        options = ["--state", f"{after.name}={before.name}"]
        expected = self.outputs(self.model, frames, *options)
        self.assertLess(expected.min(), -80)
        design = self.tool.compile(self.model, frames, *SMALL, *options)
        self.assertGreater(snr_db(expected, self.outputs(design, frames)), 35)

    def test_without_samples(self):
        net = Network(opset=14)
        layer = new_layer(net, "LSTM", 3, 4)
        design = self.tool.compile(
            self.model, None, *SMALL, *streaming_lstm(net, layer, 1, self.model)
        )
        x = net.random.uniform(-1, 1, (300, 1, 3)).astype(np.float32)
        expected = run_layer(layer, x.reshape(1, -1, 3))[0][0]
        self.assertGreater(snr_db(expected, self.outputs(design, {"x": x})[:, 0]), 40)


if __name__ == "__main__":
    unittest.main()
